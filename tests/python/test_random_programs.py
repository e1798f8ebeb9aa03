"""Random programs, run step by step on wgtensor and on NumPy.

The values stay small whole numbers, so both must agree exactly, in any dtype and order of sums.
`--hypothesis-profile thorough` tries many other programs.
"""

import numpy as np
from hypothesis import given, note, settings, strategies as st
from hypothesis.extra import numpy as npst
from support import numbers, same

import wgtensor as xp

DTYPES = ["float32", "float32", "int32", "int64", "int16", "float64"]
# Either side of a vector, a workgroup, a scan's block and a sort's tile.
SHAPES = [
    (7,),
    (2049,),
    (9001,),
    (3, 4100),
    (260, 33),
    (130, 64),
    (5, 1, 6),
    (12, 35, 20),
    (2, 3, 4, 50),
]


def axis_of(draw, x):
    return draw(st.integers(-x.ndim, x.ndim - 1))


def fresh(draw, shape, dtype, bound=50):
    return numbers(shape, dtype, draw(st.integers(0, 99)), bound)


def basic_index(draw, x):
    def item(size):
        start = st.sampled_from([None, 1, -2, size // 3])
        return st.builds(
            slice, start, st.sampled_from([None, -1]), st.sampled_from([1, 1, -1, 2, -3])
        )

    index = [draw(item(size) if size > 3 else st.just(slice(None))) for size in x.shape]
    if x.ndim > 1 and draw(st.booleans()):
        index[axis_of(draw, x)] = 0
    return tuple(index)


def advanced_index(draw, x):
    rng = np.random.default_rng(draw(st.integers(0, 99)))
    axis = axis_of(draw, x) % x.ndim
    index = [slice(None)] * x.ndim
    kind = draw(st.sampled_from(["integers", "two", "mask", "whole mask"]))
    if kind == "whole mask":
        return (rng.random(x.shape) < 0.6,)
    if kind == "mask":
        index[axis] = rng.random(x.shape[axis]) < 0.6
    else:
        for chosen in {axis, 0 if kind == "two" else axis}:
            index[chosen] = rng.integers(-x.shape[chosen], x.shape[chosen], x.shape[axis] + 1)
    return tuple(index)


# Each step draws its choices, and returns a function of a namespace and an array.


def view(draw, x):
    order = draw(st.permutations(range(x.ndim)))
    index = basic_index(draw, x.transpose(order))
    return lambda _, a: a.transpose(order)[index]


def arithmetic(draw, x):
    other = fresh(draw, [draw(st.sampled_from([1, size])) for size in x.shape], x.dtype)
    name = draw(st.sampled_from(["add", "subtract", "multiply", "maximum"]))
    return lambda lib, a: lib.clip(getattr(lib, name)(a, lib.asarray(other)), -60, 60)


def reduce_and_combine(draw, x):
    axes = draw(npst.valid_tuple_axes(x.ndim, min_size=1))
    axis = axis_of(draw, x)
    return draw(
        st.sampled_from(
            [
                lambda _, a: (a.sum(axes, keepdims=True) - a).astype(a.dtype) % 37,
                lambda _, a: (
                    (a == a.max(axes, keepdims=True)).sum(axes, keepdims=True).astype(a.dtype) % 37
                    + a // 2
                ),
                lambda _, a: (
                    a.argmin(axis, keepdims=True).astype(a.dtype) % 9 + a.min(axis, keepdims=True)
                ),
            ]
        )
    )


def along_an_axis(draw, x):
    axis = axis_of(draw, x)
    return draw(
        st.sampled_from(
            [
                lambda lib, a: lib.cumulative_sum(a, axis=axis, dtype=a.dtype) % 41,
                lambda lib, a: lib.sort(a, axis=axis),
                lambda lib, a: lib.argsort(a, axis=axis, stable=True).astype(a.dtype) % 43,
                lambda lib, a: lib.roll(a, 5, axis),
                lambda lib, a: lib.concat([a, -a], axis=axis),
            ]
        )
    )


def product(draw, x):
    other = fresh(draw, (x.shape[-1], draw(st.sampled_from([1, 9, 40]))), x.dtype, bound=3)
    return lambda lib, a: a @ lib.asarray(other) % 47


def gather(draw, x):
    index = advanced_index(draw, x)
    return lambda _, a: a[index]


def write(draw, x):
    index = draw(st.sampled_from([basic_index, advanced_index]))(draw, x)
    values = fresh(draw, x[index].shape[draw(st.integers(0, 1)) :], x.dtype, bound=5)
    kind = draw(st.sampled_from(["assign", "add", "add at", "from itself"]))

    def step(lib, a):
        if kind == "assign":
            a[index] = lib.asarray(values)
        elif kind == "add":
            a[index] += lib.asarray(values)
        elif kind == "add at":
            np.add.at(a, index, lib.asarray(np.broadcast_to(values, x[index].shape)))
        else:
            a[index] = lib.flip(a[index])
        return a

    return step


STEPS = [view, view, arithmetic, reduce_and_combine, along_an_axis, product, gather, write, write]


@settings(max_examples=settings().max_examples * 2)
@given(st.data())
def test_programs_agree_with_numpy(data):
    start = fresh(data.draw, data.draw(st.sampled_from(SHAPES)), data.draw(st.sampled_from(DTYPES)))
    pairs = [(xp.asarray(start), start)]
    for _ in range(6):
        usable = [pair for pair in pairs if pair[1].ndim > 0 and 0 < pair[1].size < 100_000]
        ours, theirs = data.draw(st.sampled_from(usable[::-1]))
        step = data.draw(st.sampled_from(STEPS))(data.draw, theirs)
        note(f"{step.__qualname__} on {theirs.shape}")
        pairs.append((step(xp, ours), step(np, theirs)))
    # Views of what was written must have changed, and results must not.
    for ours, theirs in reversed(pairs):
        same(ours, theirs)


@given(st.data())
def test_any_index_selects_what_numpy_does(data):
    shape = data.draw(npst.array_shapes(min_dims=1, max_dims=4, min_side=1, max_side=4))
    x = np.arange(np.prod(shape)).reshape(shape)
    index = []
    for size in shape[: data.draw(st.integers(1, len(shape)))]:
        positions = st.integers(-size, size - 1)
        arrays = npst.arrays("int8", st.sampled_from([(), (2,), (3, 1), (1,)]), elements=positions)
        index.append(data.draw(positions | st.slices(size) | arrays | st.just([True] * size)))
    for extra in data.draw(st.lists(st.sampled_from([None, ..., True]), max_size=3, unique=True)):
        index.insert(len(index) if extra is ... else data.draw(st.integers(0, len(index))), extra)

    def outcome(array):
        try:
            return array[tuple(index)]
        except IndexError:
            return None

    if outcome(x) is None:
        assert outcome(xp.asarray(x)) is None
    else:
        same(outcome(xp.asarray(x)), outcome(x))
