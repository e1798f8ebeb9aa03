// Functions of tensors in nests of lists and plain objects. Each runs its function in a `scope`.

import { Callback } from "./callbacks.js";
import { failure } from "./errors.js";
import { disposeSymbol, Handle, keep, scope } from "./handle.js";
import {
  flatten,
  rebuild,
  rebuildGradients,
  signatureOf,
  type Structure,
  tensorsLike,
} from "./nests.js";
import { call, currentCore, record } from "./runtime.js";
import { Tensor } from "./tensor.js";

/** A function that holds memory. The garbage collector frees that too. */
export type Owning<Call> = Call & Disposable & { dispose(): void };

export function owning<Call extends object>(run: Call, dispose: () => void): Owning<Call> {
  return Object.assign(run, { dispose, [disposeSymbol]: dispose });
}

/** A handle that no scope frees, since only a function refers to it. */
export function keptObject(address: unknown): Handle {
  return keep(new Handle(currentCore(), address as number));
}

/** The same values, through which no gradient flows. */
export function stopGradient(x: Tensor): Tensor {
  return record("stop_gradient", x);
}

function differentiable(caller: string, input: unknown): [Tensor[], Structure] {
  const flat = flatten(input);
  if (flat[0].length > 0) return flat;
  throw failure(
    "DtypeError",
    `${caller}: the input must be a tensor, or lists and plain objects that hold some`,
  );
}

/** The result, and a function from its cotangent to that of the input. */
export function vjp<Input, Output>(
  run: (input: Input) => Output,
  input: Input,
): [Output, Owning<(cotangent: Output) => Input>] {
  const [tensors, structure] = differentiable("vjp", input);
  let resultStructure: Structure = { holes: undefined };
  const onTensors = new Callback((given) => {
    const [outputs, result] = flatten(run(rebuild(structure, given) as Input));
    resultStructure = result;
    return outputs;
  });
  const [outputs, address] = scope(() => call("vjp", tensors, onTensors)) as [Tensor[], number];
  const tape = keptObject(address);
  const pullBack = (cotangent: Output): Input =>
    scope(
      () =>
        rebuildGradients(
          structure,
          call("pull_back", tape, tensorsLike("vjp", resultStructure, cotangent)) as Tensor[],
        ) as Input,
    );
  return [
    rebuild(resultStructure, outputs) as Output,
    owning(pullBack, () => {
      tape.dispose();
    }),
  ];
}

/** A tensor with one element, alone or at the head of a list. */
export type Loss = Tensor | readonly [Tensor, ...unknown[]];

/** A function that gives the result, and the gradient for the first argument. */
export function valueAndGrad<Input, Rest extends unknown[], Result extends Loss>(
  run: (input: Input, ...rest: Rest) => Result,
): (input: Input, ...rest: Rest) => [Result, Input] {
  return (input, ...rest) =>
    scope(() => {
      const [tensors, structure] = differentiable("grad", input);
      const results: Result[] = [];
      const loss = new Callback((given) => {
        results.push(run(rebuild(structure, given) as Input, ...rest));
        const value: unknown = Array.isArray(results[0]) ? results[0][0] : results[0];
        if (value instanceof Tensor) return [value];
        throw failure(
          "DtypeError",
          "grad: the function must give a tensor, or a list that starts with one",
        );
      });
      const gradients = call("grad", tensors, loss) as Tensor[];
      return [results[0], rebuildGradients(structure, gradients) as Input];
    });
}

/** A function that gives the gradient for the first argument. */
export function grad<Input, Rest extends unknown[]>(
  run: (input: Input, ...rest: Rest) => Loss,
): (input: Input, ...rest: Rest) => Input {
  const both = valueAndGrad(run);
  return (input, ...rest) => scope(() => both(input, ...rest)[1]);
}

const mostSignatures = 64;

interface Traced {
  traces: Handle;
  result: Structure;
}

/**
 * Traces a function once for each signature, and then only replays the plan.
 *
 * The signature is the tensors' shapes and dtypes, and the values of all other arguments. Captured
 * tensors are inputs too, and writes are replayed. Anything else is fixed by the trace.
 */
export function compile<Arguments extends unknown[], Result>(
  run: (...given: Arguments) => Result,
): Owning<(...given: Arguments) => Result> {
  // The least recently used comes first.
  const known = new Map<string, Traced>();
  function tracedFor(signature: string): Traced {
    const traced = known.get(signature) ?? {
      traces: keptObject(call("new_traces")),
      result: { holes: undefined },
    };
    known.delete(signature);
    known.set(signature, traced);
    for (const [oldest, { traces }] of known) {
      if (known.size <= mostSignatures) break;
      traces.dispose();
      known.delete(oldest);
    }
    return traced;
  }

  function compiled(...given: Arguments): Result {
    const [tensors, structure] = flatten(given);
    const traced = tracedFor(signatureOf(given));
    const onTensors = new Callback((standIns) => {
      const copies = rebuild(structure, standIns) as Arguments;
      const [outputs, result] = flatten(run(...copies));
      const [after] = flatten(copies);
      if (after.length !== standIns.length || after.some((x, i) => x !== standIns[i])) {
        throw failure(
          "ValueError",
          "compile: the function changes a copy of a list or object; assign to the tensor in it",
        );
      }
      traced.result = result;
      return outputs;
    });
    const outputs = scope(() => call("compile", traced.traces, tensors, onTensors)) as Tensor[];
    return rebuild(traced.result, outputs) as Result;
  }

  return owning(compiled, () => {
    for (const { traces } of known.values()) traces.dispose();
    known.clear();
  });
}
