"""Functions to differentiate, each followed by inputs near which it is smooth."""

import numpy as np

import wgtensor as xp
from wgtensor import nn


def normal(*shape, seed=0, is_complex=False):
    real, imaginary = np.random.default_rng([seed, *shape]).normal(size=(2, *shape))
    return np.asarray(real + 1j * imaginary if is_complex else real)


def beside(x, values):
    return xp.asarray(values, device=x.device)


def written(index):
    """Uses the array both before the write and after it."""

    def function(x, values):
        y = x * x
        before = xp.sin(y)
        y[beside(x, index) if isinstance(index, list) else index] = values
        return before, y * x

    return function


def overlapping_write(x):
    x[1:] = x[:-1] * x[1:]
    x[:, ::-1] = x
    return x


def writes_through_views(x, values):
    column = x.T[1]
    column *= values
    x[::-1][0, ::2] += values[:2]
    return x, column


def recurrence(x):
    y = xp.zeros_like(x)
    for i in range(1, len(x)):
        y[i] = xp.tanh(y[i - 1] * x[i] + x[i - 1])
    return y


def indexed_write_to_a_view(x, values):
    x[1:, ::-1][beside(x, [1, 0]), beside(x, [3, 1])] = values
    return x


def masked_write(x, value):
    x[x > 0] = value
    x[x < -0.5] *= x[x < -0.5]
    return x


def scatter_add(x, values):
    xp.scatter_add(x, beside(x, [2, 0, 2, 2]), values)
    return x


def dynamic_update(x, values):
    xp.dynamic_update(x, beside(x, 1), values)
    return x, xp.dynamic_slice(x, beside(x, 2), 2, axis=1)


def write_to_parts(z, x):
    z[0] = x
    return z * z


A, B = normal(3, 4), normal(3, 4, seed=1)
U, V = normal(4), normal(4, seed=1)
CUBE = normal(2, 3, 2)
POSITIVE = np.abs(U) + 0.5
INSIDE_ONE = np.tanh(U) * 0.9
Z, W = normal(2, 2, is_complex=True), normal(2, 2, seed=1, is_complex=True)
WITH_ZEROS = np.array([[2, 0, 3, 0.5], [0, 1.5, 0, 2], [1, 2, -1, 0.5]])

# By the rows of src/autograd/derivatives.cpp.
PRIMITIVES = {
    **{
        name: (getattr(xp, name), U)
        for name in (
            *("negative", "abs", "exp", "expm1", "erf", "sigmoid"),
            *("sin", "cos", "tan", "sinh", "cosh", "tanh", "asinh"),
        )
    },
    **{
        name: (getattr(xp, name), POSITIVE)
        for name in ("sqrt", "rsqrt", "log", "log1p", "log2", "log10")
    },
    **{name: (getattr(xp, name), INSIDE_ONE) for name in ("asin", "acos", "atanh")},
    **{
        name: (getattr(xp, name), A, V)
        for name in (
            *("add", "subtract", "multiply", "divide", "remainder", "minimum", "maximum"),
            *("atan2", "hypot", "logaddexp", "copysign"),
        )
    },
    "acosh": (xp.acosh, POSITIVE + 1),
    "pow": (xp.pow, POSITIVE, V),
    "select": (lambda a, b: xp.where(a > b, a * a, b), A, V),
    "cast": (lambda x, z: (xp.astype(x, xp.complex128), xp.real(z)), U, Z),
    "imag": (xp.imag, Z),
    "make_complex": (xp.conj, Z),
}

PRIMITIVES_WITH_NO_GRADIENT = {
    **{
        name: (lambda x, name=name: getattr(xp, name)(x) * x, 3 * U)
        for name in ("trunc", "floor", "ceil", "round")
    },
    "floor_divide": (lambda a, b: a // b * a, U, V),
    "less": (lambda a, b: (a < b) * a, U, V),
}

ELEMENTWISE = {
    "atan, square, reciprocal": (lambda x: (xp.atan(x), xp.square(x), xp.reciprocal(x)), U),
    "sign, relu, positive": (lambda x: (xp.sign(x), xp.relu(x), +x), U),
    "clip": (lambda x, low: xp.clip(x, low, 0.8), A, V - 1),
    "prelu": (xp.prelu, A, V),
    "whole powers": (lambda x: (x**2, x**3, x**-2, x**1, x**0, 2**x), U),
    "powers of zero": (lambda x: (x**1, x**2, x**3.0, x**4), np.zeros(1)),
    "an exponent of zero": (xp.pow, POSITIVE, np.zeros(4)),
    "no axes": (lambda a, b: a * xp.sin(b), normal(), normal(seed=1)),
}

REDUCTIONS = {
    "sum": (lambda x: (xp.sum(x), xp.sum(x, (0, 2)), xp.sum(x, 1, keepdims=True)), CUBE),
    "sum over nothing": (lambda x: (xp.sum(x, ()), xp.sum(x[:0], 0), xp.prod(x[:1], 0)), A),
    "mean, var, std": (lambda x: (xp.mean(x, 0), xp.var(x, 1), xp.std(x, correction=1)), A),
    "prod": (lambda x: (xp.prod(x, (0, 2)), xp.prod(x)), CUBE),
    "prod with zeros": (lambda x: (xp.prod(x, 1), xp.prod(x, 0)), WITH_ZEROS),
    "max, min": (lambda x: (xp.max(x, 1), xp.min(x, (0, 2)), xp.max(x)), CUBE),
    "max of repeats": (lambda x: xp.max(xp.broadcast_to(x, (3, 4))), U),
    "vector_norm": (lambda x: [xp.vector_norm(x, 1, ord=p) for p in (1, 2, 3, -1, xp.inf)], A),
    "softmax": (lambda x: (xp.softmax(x, 0), xp.log_softmax(x, 1)), A),
    "cumulative_sum": (lambda x: (x.cumsum(0), xp.cumulative_sum(x, 1, include_initial=True)), A),
    "cumulative_prod": (lambda x: (x.cumprod(1), x[:1].cumprod(0), x[::-1].cumprod()), CUBE),
    "cumulative_prod with zeros": (lambda x: (x.cumprod(1), x.cumprod(0)), WITH_ZEROS),
    "diff": (lambda x: xp.diff(x, n=2), A),
}

PRODUCTS = {
    "matmul": (xp.matmul, A, B.T),
    "matmul of vectors": (lambda a, v: (a @ v, v @ a.T, v @ v), A, V),
    "matmul with itself": (lambda x: x @ x.T @ x, A),
    "matmul with broadcast batches": (xp.matmul, normal(2, 1, 2, 3), normal(3, 3, 2)),
    "matmul of views": (lambda a, b: a[::-1, ::2] @ b[1:, ::-1], A, B),
    "matmul of repeats": (
        lambda u, v: xp.broadcast_to(u, (2, 4)) @ xp.broadcast_to(v, (4, 4)),
        U,
        V,
    ),
    "matmul of two repeats": (
        lambda u: xp.broadcast_to(u[0], (2, 3)) @ xp.broadcast_to(u[1], 3),
        U,
    ),
    "matmul with axes of one": (lambda u, v: (u[:, None] @ v[None], u[:1] @ v[:1]), U, V),
    "einsum": (lambda a, c, u: xp.einsum("ij,kil,j->lk", a, c, u), A, CUBE, U),
    "einsum of diagonals": (lambda x: (xp.einsum("iji->ij", x), xp.einsum("iji,kjk", x, x)), CUBE),
    "tensordot, vecdot": (lambda a, b: (xp.tensordot(a, b), xp.vecdot(a, b, axis=0)), A, B),
}

MOVEMENTS = {
    "identity": (lambda x: x, A),
    "transposition": (lambda x: xp.permute_dims(x, (1, 2, 0)), CUBE),
    "reshape": (lambda x: (x.reshape(2, 6), x.T.reshape(2, 6), x[::-1].ravel()), A),
    "flip": (lambda x: (xp.flip(x), xp.flip(x.T, 0), x.reshape(2, 3, 2)[:, ::-1].mT), A),
    "stepped and flipped view": (lambda x: (x[::2, ::-3], x[1], x[2, 1], x[:, None, 1:]), A),
    "broadcast view": (lambda x: xp.broadcast_to(x[::-1, None, 1:3], (2, 3, 2, 2)), A),
    "concat": (lambda a, b: xp.concat([a, b[:, ::-2], a[:, :0], a], axis=1), A, B),
    "stack, unstack": (lambda a, b: xp.unstack(xp.stack([a, b], axis=1)), A, B),
    "roll, tile": (lambda x: (xp.roll(x, (1, -1), axis=(0, 1)), xp.tile(x, (2, 2))), A),
    "repeat": (lambda x: xp.repeat(x, 2, axis=0), A),
    "tril, triu": (lambda x: (xp.tril(x), xp.triu(x, k=1)), A),
    "meshgrid": (xp.meshgrid, U, V),
    "pad": (lambda x: [xp.pad(x, 2, m) for m in ("constant", "edge", "reflect", "wrap")], A),
    "asarray": (lambda x: (xp.asarray(x, copy=True), xp.asarray(x, dtype=xp.complex128)), U),
}

GATHERS = {
    "repeated indices": (lambda x: x[beside(x, [2, 0, 2, -1])], A),
    "indices of a view": (lambda x: x[::-1, 1:].T[beside(x, [[0], [2]]), beside(x, [1, 1])], A),
    "indices of repeats": (lambda x: xp.broadcast_to(x, (3, 4))[beside(x, [0, 2])], U),
    "take": (lambda x: xp.take(x * x, beside(x, [3, 3, 0]), axis=1), A),
    "take_along_axis": (lambda x: xp.take_along_axis(x, xp.argsort(-x)[:, :2], axis=1), A),
    "sort": (lambda x: (xp.sort(x), xp.sort(x, 0, descending=True)), A),
    "top_k": (lambda x: xp.top_k(x, 2).values, A),
    "mask": (lambda x: (x[x > 0], x[x[:, 0] > x[:, 0].min()], x[x > 100]), A),
}

WRITES = {
    "write to a row": (written(1), A, U),
    "write to an element": (written((1, 2)), A, normal()),
    "write to all": (written(np.s_[::-1]), A, B),
    "broadcast write to steps": (written(np.s_[::2, ::-2]), A, U[:2]),
    "overlapping write": (overlapping_write, A),
    "writes through views": (writes_through_views, A, U[:3]),
    "recurrence": (recurrence, A),
    "write through indices": (written([2, 0]), A, B[:2]),
    "write through repeated indices": (written([1, 2, 1]), A, B),
    "broadcast write through indices": (written([0, 2]), A, U),
    "indexed write to a view": (indexed_write_to_a_view, A, U[:2]),
    "write through a mask": (masked_write, A, normal()),
    "scatter_add": (scatter_add, A, normal(4, 4)),
    "dynamic_update": (dynamic_update, A, B[:2]),
}

COMPLEX_FUNCTIONS = (
    *("sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "reciprocal", "square"),
    *("sin", "cos", "tan", "sinh", "cosh", "tanh", "abs", "sign"),
    *("asin", "acos", "atan", "asinh", "acosh", "atanh"),
)

COMPLEX = {
    **{f"complex {name}": (getattr(xp, name), Z) for name in COMPLEX_FUNCTIONS},
    "complex product": (lambda z, w: z * w - z + w, Z, W),
    "complex quotient and power": (lambda z, w: (z / w, z**w, z**2), Z, W),
    "complex with real": (lambda z, x: (z * x, x / z, xp.where(x > 0, z, x)), Z, U[:2]),
    "complex matmul": (lambda z, w: (z @ w, xp.vecdot(z, w)), Z, W),
    "complex reductions": (lambda z: (xp.sum(z, 0), xp.prod(z), xp.mean(z), xp.var(z)), Z),
    "complex scans": (lambda z: (z.cumsum(), z.cumprod()), Z),
    "complex gather": (lambda z: xp.concat([z, z[beside(z, [1, 1])]]), Z),
    "complex write": (write_to_parts, Z, U[:2]),
}

# test_nn.py compares their first derivatives with PyTorch's.
NETWORKS = {
    "activations": (lambda x: [f(x) for f in (nn.gelu, nn.silu, nn.elu, nn.mish, nn.softplus)], U),
    "layer_norm": (lambda x, weight: nn.layer_norm(x, 4, weight), A, U),
    "embedding": (lambda x: nn.embedding(beside(x, [[2, 0], [2, 2]]), x), A),
    "cross_entropy": (lambda x: nn.cross_entropy(x, beside(x, [3, -100, 0])), A),
    "conv": (lambda x, w: nn.conv2d(x, w, padding=1), normal(1, 3, 4), normal(2, 1, 2, 3)),
    "conv_transpose": (lambda x, w: nn.conv_transpose1d(x, w, stride=2), A, CUBE.reshape(3, 1, 4)),
    "pools": (lambda x: (nn.max_pool1d(x, 3, 1, 1), nn.adaptive_avg_pool1d(x, 3)), A),
    "attention": (lambda q, k: nn.scaled_dot_product_attention(q, k, k, is_causal=True), A, B),
}

CASES = (
    PRIMITIVES
    | PRIMITIVES_WITH_NO_GRADIENT
    | ELEMENTWISE
    | REDUCTIONS
    | PRODUCTS
    | MOVEMENTS
    | GATHERS
    | WRITES
    | COMPLEX
    | NETWORKS
)
