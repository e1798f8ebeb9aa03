"""Continues a prompt with GPT-2, always taking the likeliest token."""

import argparse
import sys

import pretrained
from command_line import positive, program, require_text
from gpt2 import GPT2
from tokenizers import CompiledTokenizer

DEFAULT_MODEL = "openai-community/gpt2"


def load(source: str) -> tuple[GPT2, CompiledTokenizer, int]:
    """The model, its tokenizer, and the token that ends a text."""
    config, tokenizer, weights = pretrained.load(
        source, {"architectures": ["GPT2LMHeadModel"], "activation_function": "gelu_new"}
    )
    # Some files prefix every name, and some hold causal masks, which attention does not need.
    weights = {
        name.removeprefix("transformer."): x
        for name, x in weights.items()
        if not name.endswith(".attn.bias")
    }
    model = GPT2(weights, config["n_layer"], config["n_head"], config["layer_norm_epsilon"])
    return model, tokenizer, config["eos_token_id"]


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("prompt")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="a name or a folder (%(default)s)")
    parser.add_argument("--tokens", type=positive, default=64, help="the most to add (%(default)s)")
    return parser.parse_args()


@program()
def main() -> None:
    arguments = parse_arguments()
    require_text("prompt", arguments.prompt)
    model, tokenizer, end_token = load(arguments.model)
    prompt = tokenizer.encode(arguments.prompt).ids
    if len(prompt) > model.capacity:
        raise ValueError(f"the prompt has {len(prompt)} tokens; the model takes {model.capacity}")

    # A character may span tokens. The stream holds it back until it is whole.
    stream = tokenizer.decode_stream(prompt)
    print(arguments.prompt, end="", flush=True)
    for count, token in enumerate(model.generate(prompt), start=1):
        if token == end_token:
            break
        print(stream.step(token) or "", end="", flush=True)
        if count == arguments.tokens:
            break
    else:
        print(
            f"\n[The model's context of {model.capacity} tokens is full.]", end="", file=sys.stderr
        )
    print()


if __name__ == "__main__":
    main()
