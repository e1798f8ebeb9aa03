import numpy as np
import pytest
from support import numbers, same

import wgtensor as xp

pytestmark = pytest.mark.usefixtures("on_each_device")


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint32", "int64", "float16", "float32", "float64"]
)
def test_sorting_is_stable_in_both_directions(dtype):
    x = numbers((3, 5000), dtype)
    if x.dtype.kind == "f":
        x[0, ::7], x[1, ::5], x[2, ::9] = np.nan, -0.0, -np.inf
    same(xp.argsort(xp.asarray(x)), np.argsort(x, stable=True))
    same(xp.sort(xp.asarray(x), axis=0), np.sort(x, axis=0))
    descending = x.shape[1] - 1 - np.argsort(x[:, ::-1], stable=True)[:, ::-1]
    same(xp.argsort(xp.asarray(x), descending=True), descending)


@pytest.mark.parametrize("length", [0, 1, 2, 8, 9, 2047, 2048, 2049, 6145, 70001])
def test_sorts_and_scans_of_every_length(length):
    x = numbers(length, bound=100)
    same(xp.sort(xp.asarray(x)), np.sort(x))
    same(
        xp.cumulative_sum(xp.asarray(x), include_initial=True),
        np.cumulative_sum(x, include_initial=True),
    )


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float64", "complex64", "complex128"])
def test_totals_in_other_dtypes(dtype):
    x = numbers((300, 12), dtype, bound=2)
    for axis in (0, 1):
        same(xp.cumulative_sum(xp.asarray(x), axis), np.cumulative_sum(x, axis=axis))
        same(xp.sum(xp.asarray(x), axis), x.sum(axis))
    same(xp.cumulative_prod(xp.asarray(x[:6]), 0), np.cumulative_prod(x[:6], axis=0))
    same(xp.asarray(x).T @ xp.asarray(x), x.T @ x)


def test_statistics_keep_their_precision():
    x = np.random.default_rng(0).normal(1e6, 1, (40, 3000))
    same(xp.var(xp.asarray(x), 1, ddof=1), x.var(1, ddof=1), rtol=1e-12)
    same(xp.argmax(xp.asarray(x), 0), x.argmax(0))
    z = numbers(50, "complex64")
    same(xp.std(xp.asarray(z)), z.std(), rtol=1e-6)
    assert xp.var(xp.arange(10, dtype=xp.int32) + 10**9).item() == 8.25


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64", "complex64"])
def test_sets(dtype):
    x = numbers((50, 60), dtype, bound=9)
    expected = np.unique(x, return_index=True, return_inverse=True, return_counts=True)
    for ours, theirs in zip(xp.unique_all(xp.asarray(x)), expected, strict=True):
        same(ours, theirs)
    same(xp.isin(xp.asarray(x), xp.asarray(x[0, :5])), np.isin(x, x[0, :5]))


def test_each_nan_is_a_distinct_value():
    values, counts = xp.unique_counts(xp.asarray([xp.nan, 0.0, -0.0, xp.nan]))
    same(values, np.array([0, np.nan, np.nan], "float32"))
    assert counts.tolist() == [2, 1, 1]


def test_searching():
    x = numbers(3001)
    values = np.append(numbers(99, seed=1, bound=60), np.float32("nan"))
    order = np.argsort(x)
    for side in ("left", "right"):
        found = xp.searchsorted(
            xp.asarray(x), xp.asarray(values), side=side, sorter=xp.asarray(order)
        )
        same(found, np.searchsorted(x, values, side, order))
    mask = numbers((7, 30, 11), bool)
    for ours, theirs in zip(xp.nonzero(xp.asarray(mask)), np.nonzero(mask), strict=True):
        same(ours, theirs)
    assert (xp.nonzero(xp.zeros(3, xp.bool))[0] + 1).shape == (0,)


def test_integers_are_searched_for_plain_numbers_exactly():
    x = xp.asarray([16777216, 16777217, 16777218], xp.uint32)
    assert [xp.searchsorted(x, value).item() for value in (-1, 16777216.5, xp.nan)] == [0, 1, 3]
    assert xp.isin(x, 2**40).tolist() == [False] * 3


def test_top_k():
    x = xp.asarray([[3, 9, 9, 1], [5, 2, 8, 7]])
    values, indices = xp.top_k(x, 2)
    assert (values.tolist(), indices.tolist()) == ([[9, 9], [8, 7]], [[1, 2], [2, 3]])
    assert xp.top_k(x, 1, axis=0, largest=False).values.tolist() == [[3, 2, 8, 1]]
    with pytest.raises(ValueError, match="5 elements"):
        xp.top_k(x, 5)


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "symmetric", "wrap"])
def test_pad(mode):
    x = numbers((3, 4, 1))
    for width in (1, (2, 0), ((7, 1), (0, 9), (2, 2))):
        same(xp.pad(xp.asarray(x), width, mode), np.pad(x, width, mode))


def test_pad_with_a_constant_copies_once():
    x = xp.asarray(numbers((200, 300, 10)))
    xp.release_caches()
    before = xp.memory().live_bytes
    padded = xp.pad(x, 1)
    xp.eval(padded)
    assert xp.memory().peak_bytes - before < 1.5 * padded.nbytes
    for shape, dtype in (((0, 2), "int8"), ((1,) * 30 + (2, 3), "complex64")):
        widths = [(0, 0)] * (len(shape) - 2) + [(1, 1), (0, 2)]
        x = numbers(shape, dtype)
        same(xp.pad(xp.asarray(x), widths, constant_values=7), np.pad(x, widths, constant_values=7))


def test_rearrangements():
    x = numbers((3, 4, 5), "int8")
    calls = {
        "tile": [(2, 1, 1, 3)],
        "repeat": [np.array([2, 0, 1, 3]), 1],
        "roll": [(1, -7), (0, 2)],
        "moveaxis": [(0, 1), (-1, 0)],
        "diff": [2, 1],
        "tril": [-1],
        "triu": [2],
        "take": [np.array([[0, -1], [2, 2]]), 1],
        "take_along_axis": [np.argsort(x, 1)[:1], 1],
    }
    for name, arguments in calls.items():
        same(getattr(np, name)(xp.asarray(x), *arguments), getattr(np, name)(x, *arguments))
    same(xp.linspace(-3e38, 3e38, 5), np.linspace(-3e38, 3e38, 5, dtype="float32"), rtol=1e-7)
    same(xp.linspace(0, 1j, 4, endpoint=False), np.array([0, 0.25j, 0.5j, 0.75j], "complex64"))


@pytest.mark.parametrize(
    ("subscripts", "shapes"),
    [
        ("ij,jk", [(9, 4), (4, 10)]),
        ("ba", [(2, 3)]),
        ("ii", [(4, 4)]),
        ("iij->ji", [(3, 3, 2)]),
        ("i,j->ij", [(3,), (4,)]),
        ("...ij, ...jk -> ...ki", [(5, 1, 2, 3), (4, 3, 2)]),
        ("bhqd,bhkd,bhkv->bqv", [(2, 3, 4, 5), (2, 3, 6, 5), (2, 3, 6, 2)]),
        ("ij,ij,j,->i", [(3, 1), (3, 4), (4,), ()]),
    ],
)
def test_einsum(subscripts, shapes):
    operands = [numbers(shape, "int32", seed, 5) for seed, shape in enumerate(shapes)]
    same(xp.einsum(subscripts, *map(xp.asarray, operands)), np.einsum(subscripts, *operands))


def test_einsum_avoids_a_large_intermediate():
    tall = xp.asarray(np.ones((200_000, 2), "float32"))
    assert xp.einsum("ij,kj,kl->il", tall, tall, tall)[-1].tolist() == [400_000] * 2


def test_einsum_names_what_is_wrong():
    x = xp.ones((2, 3))
    for subscripts, message in [
        ("ij,jk", "size 3"),
        ("ij", "2 operands"),
        ("i,jk", "shape"),
        ("ij,ij->q", "output"),
        ("i1,ij", "letters"),
    ]:
        with pytest.raises(ValueError, match=message):
            xp.einsum(subscripts, x, x)


def test_products_of_complex_numbers():
    a, b = numbers((4, 3, 5), "complex64", 1, 5), numbers((5, 3), "complex64", 2, 5)
    same(xp.vecdot(xp.asarray(a), xp.asarray(b.T)), np.vecdot(a, b.T))
    same(
        xp.tensordot(xp.asarray(a), xp.asarray(b), ([1, 2], [1, 0])),
        np.tensordot(a, b, ([1, 2], [1, 0])),
    )
    same(xp.asarray(a) @ xp.asarray(b.real), a @ b.real)


def test_scatter_add_is_accurate_and_repeatable():
    rng = np.random.default_rng(0)
    index, values = rng.integers(0, 5, 20000), rng.random(20000, "float32")

    def histogram():
        bins = xp.ones(6)
        xp.scatter_add(bins, index, values)
        return bins

    same(histogram(), (np.bincount(index, values, 6) + 1).astype("float32"), rtol=3e-7)
    same(histogram(), histogram())


@pytest.mark.parametrize("mask", [[True, False, True], [False] * 3, [[True, False]] * 3])
def test_scatter_add_under_a_mask(mask):
    expected, mask = np.arange(6).reshape(3, 2), np.array(mask)
    x, values = xp.asarray(expected), expected[mask] + 10
    xp.scatter_add(x, mask, values)
    np.add.at(expected, mask, values)
    same(x, expected)


def test_an_index_out_of_range_fails_what_depends_on_it():
    x = xp.arange(3.0)
    bad = xp.take(x, xp.asarray([0, 7]))
    unrelated = x + 1
    for result in (bad, bad[0], xp.sum(bad) + unrelated, bad.to_device(x.device)):
        with pytest.raises(IndexError, match=r"index 7 is out of range for axis 0 of shape \(3,\)"):
            result.tolist()
    assert unrelated.tolist() == [1, 2, 3]
    with pytest.raises(IndexError, match="out of range"):
        x[xp.asarray([2**64 - 1], xp.uint64)].item()


def test_a_write_with_a_bad_index_changes_nothing():
    x = xp.arange(3.0)
    with pytest.raises(IndexError, match="-4"):
        x[[0, -4]] = 9
    with pytest.raises(IndexError, match="mask"):
        x[[True, False]] = 9
    with pytest.raises(IndexError, match="integers"):
        x[[0.5]] = 9
    with pytest.raises(ValueError, match="shape"):
        x[[0, 1]] = xp.ones(3)
    with pytest.raises(IndexError, match="7"):
        x[:1] = x[[7]]
    with pytest.raises(IndexError, match="7"):
        x[x > x[[7]]] = 9
    assert x.tolist() == [0, 1, 2]


def test_a_long_loop_of_lookups_still_reports_its_one_bad_index():
    table, total = xp.arange(10), xp.zeros((), xp.int64)
    for step in range(200):
        total = total + table[xp.full((), 99 if step == 3 else 1)]
    with pytest.raises(IndexError, match="99"):
        total.item()
