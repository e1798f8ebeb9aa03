"""Writes inputs, and what NumPy makes of them, for numpy_test.cpp."""

import itertools
import shutil
import sys
from pathlib import Path

import numpy as np
import safetensors.numpy

ARITHMETIC = ["bool", "int8", "uint16", "int32", "uint32", "int64", "uint64", "float16", "float32"]
ALL = [*ARITHMETIC, "uint8", "int16", "float64", "complex64", "complex128"]
RNG = np.random.default_rng(0)

FLOATING = {
    "sqrt": np.sqrt,
    "exp": np.exp,
    "log": np.log,
    "sin": np.sin,
    "cos": np.cos,
    "tan": np.tan,
    "tanh": np.tanh,
    "reciprocal": np.reciprocal,
    "rsqrt": lambda x: 1 / np.sqrt(x),
    "sigmoid": lambda x: 1 / (1 + np.exp(-x)),
}
UNARY = ["negative", "abs", "floor", "ceil", "round", "isnan", "isinf", "isfinite", "logical_not"]
COMPARISONS = ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"]
BINARY = ["add", "subtract", "multiply", "floor_divide", "remainder", "pow", "minimum", "maximum"]
LOGIC = ["logical_and", "logical_or", "logical_xor"]
REDUCTIONS = ["sum", "prod", "min", "max", "argmin", "argmax", "any", "all"]


def hard_values(dtype, subnormals=False):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        small = [0, 1, 2, 3, 7, 100, -1, -2, -5, 768, 2**24 + 1, 2**32 + 5, 2**53 + 2**29 + 1]
        edges = [info.min, info.min + 1, info.max, info.max - 1, info.max // 2 + 1]
        listed = np.array([v for v in small + edges if info.min <= v <= info.max], dtype)
        return np.concatenate([listed, RNG.integers(info.min, info.max, 8, dtype)])
    if dtype.kind == "c":
        real = hard_values(np.finfo(dtype).dtype, subnormals)
        return np.stack([real, np.roll(real, 3)], -1).view(dtype).ravel()
    info = np.finfo(dtype)
    sizes = [0, 0.1, 0.5, 1, 1.5, 2, 2.5, 3, 3.9, 44, 255.5, 1000, info.max, np.inf]
    if subnormals:
        sizes += [info.smallest_subnormal, info.tiny * 0.75, info.tiny, 6e-8, 2.0**-25, 2.0**-150]
        sizes += [65519.9, 65520, 2147483520, 2.0**31, 2.0**32, 2.0**63, 2.0**64, 1e20, 3e-40]
        sizes += [1 + 2.0**-11, 1 + 2.0**-11 + 2.0**-40, 1 + 2.0**-24, 1 + 3 * 2.0**-24]
    return np.array([*sizes, *(-float(s) for s in sizes), np.nan]).astype(dtype)


def in_double(function, *arguments):
    """Integers give float32 in this library, and the true value is the reference."""
    dtype = arguments[0].dtype if arguments[0].dtype.kind == "f" else np.float32
    return function(*(a.astype(dtype).astype(np.float64) for a in arguments)).astype(dtype)


def floor_divide(a, b):
    """The Array API standard differs from NumPy at the infinities."""
    return np.where(np.isinf(a) | np.isinf(b), a / b, a // b)


def saturating_cast(x, dtype):
    """NumPy leaves a float outside an integer's range undefined."""
    if np.dtype(dtype).kind != "c" and dtype != "bool":
        x = x.real
    if x.dtype.kind != "f" or np.dtype(dtype).kind not in "iu":
        return x.astype(dtype)
    info = np.iinfo(dtype)
    values = np.nan_to_num(x.astype(np.float64))
    return np.array([min(max(int(v), info.min), info.max) for v in values], dtype)


def elementwise_cases(dtype):
    x = hard_values(dtype)
    wide = hard_values(dtype, subnormals=True)
    for name in UNARY:
        if dtype != "bool" or name not in ("negative", "round"):
            yield name, "exactly", [wide], getattr(np, name)(wide)
    for name in COMPARISONS + LOGIC:
        yield name, "exactly", [wide[:, None], wide], getattr(np, name)(wide[:, None], wide)
    if dtype in ("int32", "float16", "float32"):
        for name, function in FLOATING.items():
            yield name, "closely", [x], in_double(function, x)
    yield "divide", "closely", [x[:, None], x], in_double(np.divide, x[:, None], x)
    for name in BINARY:
        function = getattr(np, name)
        if x.dtype.kind == "f":
            function = floor_divide if name == "floor_divide" else function
            operand = wide if name in ("minimum", "maximum") else x
            pair = [operand[:, None], operand]
            yield name, "closely", pair, in_double(function, *pair)
        elif (dtype, name) != ("bool", "subtract"):
            pair = [x[:, None], x[x >= 0] if name == "pow" else x]
            yield name, "exactly", pair, function(*pair)


def reduction_cases(dtype):
    x = RNG.choice(hard_values(dtype, subnormals=True), (40, 5))
    tame = (RNG.random((6, 37)) * 3 + 0.5).astype(dtype)
    for name in REDUCTIONS:
        if x.dtype.kind == "f" and name in ("sum", "prod"):
            rows = tame[:, :7]
            yield name, "closely", [rows], in_double(lambda a, n=name: getattr(a, n)(-1), rows)
        else:
            yield name, "equally", [x], getattr(x, name)(-1)
    if dtype in ("int32", "float16", "float32"):
        functions = {
            "mean": lambda a: a.mean(-1),
            "var": lambda a: a.var(-1),
            "std": lambda a: a.std(-1),
            "vector_norm": lambda a: np.linalg.vector_norm(a, axis=-1),
            "softmax": lambda a: np.exp(a) / np.exp(a).sum(-1, keepdims=True),
            "log_softmax": lambda a: a - np.log(np.exp(a).sum(-1, keepdims=True)),
        }
        for name, function in functions.items():
            yield name, "closely", [tame], in_double(function, tame)


def matmul_cases(dtype):
    shapes = [((13, 9), (9, 11)), ((9,), (2, 9, 3))]
    if dtype == "float32":
        shapes += [((9,), (9,)), ((4, 9), (9,)), ((2, 1, 10, 3), (3, 3, 12)), ((3, 0), (0, 2))]
    for pair in shapes:
        pool = np.arange(-4, 5).astype(dtype) if dtype[0] == "f" else hard_values(dtype)
        a, b = (RNG.choice(pool, shape) for shape in pair)
        yield "matmul", "equally", [a, b], a @ b


def write_operations(folder):
    groups = [(f"elementwise {d}", elementwise_cases(d)) for d in ARITHMETIC]
    groups += [(f"reduction {d}", reduction_cases(d)) for d in ARITHMETIC]
    groups += [(f"matmul {d}", matmul_cases(d)) for d in ARITHMETIC]
    for source, target in itertools.product(ALL, ALL):
        x = hard_values(source, subnormals=True)
        groups.append((f"cast {source}", [("astype", "exactly", [x], saturating_cast(x, target))]))
    lines = []
    for group, cases in groups:
        for name, comparison, inputs, expected in cases:
            for index, array in enumerate([expected, *inputs]):
                np.save(folder / f"{len(lines)}_{index}.npy", array)
            lines.append(f"{group} {name} {comparison} {len(inputs)}\n")
    (folder / "operations.txt").write_text("".join(lines))


def printed_arrays():
    for dtype in ALL:
        values = hard_values(dtype)
        yield values
        yield from (np.array(value) for value in values[::3])
        for scale in (1, 1e-5, 300, 1e7):
            yield saturating_cast(RNG.normal(size=23) * scale, dtype)
            yield saturating_cast(RNG.integers(1, 9, 6) * scale / 4, dtype).reshape(2, 3)
    yield np.array([1 + 2j, np.inf - 0.125j, complex(np.nan, np.nan)], np.complex64)
    yield np.array([1e-200, 5.5])
    yield np.array([np.nan, -np.inf])
    for shape in [(0,), (2, 0), (1000,), (1001,), (50, 50), (2, 3, 4), (7, 2, 80), (2, 1, 2, 30)]:
        yield np.arange(np.prod(shape)).reshape(shape)
        yield RNG.random(shape, np.float32)


def write_printed(folder):
    folder.mkdir()
    for index, array in enumerate(printed_arrays()):
        np.save(folder / f"{index}.npy", array)
        (folder / f"{index}.txt").write_text(str(array))


def write_formats(folder):
    folder.mkdir()
    for dtype in ALL:
        plain = np.resize(hard_values(dtype), (2, 3, 5))
        np.save(folder / f"{dtype}.npy", plain)
        for version, byte_order, order in itertools.product((1, 2, 3), "<>", "CF"):
            variant = plain.astype(plain.dtype.newbyteorder(byte_order), order=order)
            name = f"{dtype}.{version}{'big' if byte_order == '>' else 'little'}{order}.npy"
            with (folder / name).open("wb") as file:
                np.lib.format.write_array(file, variant, (version, 0))


def write_archives(folder):
    folder.mkdir()
    names = [dtype for dtype in ALL if dtype != "complex128"]
    arrays = {name: np.load(folder.parent / f"formats/{name}.npy") for name in names}
    np.savez(folder / "stored.npz", **arrays)
    np.savez_compressed(folder / "compressed.npz", **arrays)
    safetensors.numpy.save_file(arrays, folder / "model.safetensors", {"format": "np"})


def write_foreign(folder):
    folder.mkdir()
    np.save(folder / "objects.npy", np.array([{}, None]))
    np.save(folder / "text.npy", np.array(["a", "b"]))
    np.save(folder / "dates.npy", np.array(["2020-01-01"], "datetime64[D]"))
    np.save(folder / "records.npy", np.zeros(2, [("x", "f4")]))
    np.savez(folder / "objects.npz", x=np.array([{}]))
    np.savez(folder / "archive.npz", x=np.ones(2))


def main():
    folder = Path(sys.argv[1])
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    with np.errstate(all="ignore"):
        write_printed(folder / "printed")
        write_formats(folder / "formats")
        write_archives(folder / "archives")
        write_foreign(folder / "foreign")
        write_operations(folder)


if __name__ == "__main__":
    main()
