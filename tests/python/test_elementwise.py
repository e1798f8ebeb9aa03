import numpy as np
import pytest
from support import numbers, same

import wgtensor as xp

pytestmark = [
    pytest.mark.usefixtures("on_each_device"),
    pytest.mark.filterwarnings("ignore::RuntimeWarning"),
]

C_FUNCTIONS = ["acos", "acosh", "asin", "asinh", "atan", "atanh", "cosh", "exp", "log", "sinh"]
C_FUNCTIONS += ["sqrt", "tanh"]
COMPLEX_FUNCTIONS = [*C_FUNCTIONS, "abs", "conj", "cos", "expm1", "log10", "log1p", "log2"]
COMPLEX_FUNCTIONS += ["reciprocal", "round", "sign", "sin", "square", "tan"]


def complex_grid(dtype, sizes):
    parts = np.array([*sizes, *(-size for size in sizes)], np.finfo(dtype).dtype)
    return np.stack(np.meshgrid(parts, parts), -1).view(dtype).ravel()


def assert_close_in_norm(found, truth, ulps):
    info = np.finfo(found.dtype)
    usable = np.isfinite(truth) & (abs(truth) < info.max / 2)
    assert usable.sum() > 100
    error = abs(np.asarray(found) - truth) / (abs(truth) + info.tiny / info.eps)
    assert np.all(error[usable] <= ulps * info.eps), np.nanmax(error[usable]) / info.eps


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
@pytest.mark.parametrize("name", COMPLEX_FUNCTIONS)
def test_complex_functions_are_accurate_and_keep_their_branch_cuts(name, dtype):
    largest = float(np.finfo(dtype).max)
    z = complex_grid(
        dtype, [0.0, 1e-30, 1e-6, 0.3, 0.7, 1.0, 1.0001, 2.5, 17, 89, 1e5, 1e15, largest / 1.5]
    )
    wide = z.astype(np.clongdouble)
    truth = getattr(np, name)(wide)
    if name == "log1p":  # NumPy's cancels near zero.
        truth = np.where(abs(wide) < 1e-5, wide - wide**2 / 2 + wide**3 / 3, truth)
    assert_close_in_norm(getattr(xp, name)(xp.asarray(z)), truth, 6)


@pytest.mark.parametrize("name", C_FUNCTIONS)
def test_complex_special_values_are_those_of_c(name):
    z = complex_grid("complex64", [0.0, 2.0, np.inf, np.nan])
    found, expected = np.asarray(getattr(xp, name)(xp.asarray(z))), getattr(np, name)(z)
    # Beside an infinity or a NaN, C leaves many signs open.
    for part in (np.real, np.imag):
        np.testing.assert_allclose(abs(part(found)), abs(part(expected)), rtol=1e-6)


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_complex_arithmetic(dtype):
    a = complex_grid(dtype, [0.0, 1e-10, 0.3, 2.5, 1e10])[:, None]
    b = complex_grid(dtype, [1e-9, 0.7, 3.0])
    for name in ("add", "subtract", "multiply", "divide"):
        truth = getattr(np, name)(a.astype(np.clongdouble), b)
        assert_close_in_norm(getattr(xp, name)(xp.asarray(a), xp.asarray(b)), truth, 3)
    z = numbers((9, 8), dtype, bound=4)
    same(xp.asarray(z) ** 3, z * z * z)
    same(xp.asarray(z) ** (0.5 + 1j), z ** (0.5 + 1j), rtol=1e-5)
    same(xp.asarray(z) == xp.asarray(z[0]), z == z[0])
    with pytest.raises(TypeError, match=r"less.*complex"):
        xp.less(xp.asarray(z), 1)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "uint32", "int64", "uint64"])
def test_bit_operations(dtype):
    info = np.iinfo(dtype)
    a = np.array([0, 1, 5, info.max, info.min, info.max // 3], dtype)[:, None]
    b = np.array([0, 1, 7, 8, 31, 32, 33, 63, 64, 100, info.max], dtype)
    for name in ("and", "or", "xor", "left_shift", "right_shift"):
        function = f"bitwise_{name}"
        same(getattr(xp, function)(xp.asarray(a), xp.asarray(b)), getattr(np, function)(a, b))
    same(~xp.asarray(a), ~a)
    same(xp.sign(xp.asarray(a)), np.sign(a))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_functions_of_signs_and_bits(dtype):
    info = np.finfo(dtype)
    sizes = [0.0, info.smallest_subnormal, info.tiny, 0.5, 1.5, 2.5, info.max, np.inf]
    x = np.array([*sizes, *(-size for size in sizes), np.nan], dtype)
    for name in ("sign", "signbit", "trunc", "floor", "ceil", "round", "abs", "isinf"):
        same(getattr(xp, name)(xp.asarray(x)), getattr(np, name)(x))
    for name in ("nextafter", "copysign", "less", "equal", "minimum", "maximum"):
        same(
            getattr(xp, name)(xp.asarray(x[:, None]), xp.asarray(x)),
            getattr(np, name)(x[:, None], x),
        )
    tame = np.array([-np.inf, -900, -1, 0, 0.25, 3, 900, np.inf, np.nan], dtype)
    found = xp.logaddexp(xp.asarray(tame[:, None]), xp.asarray(tame))
    same(found, np.logaddexp(tame[:, None], tame), rtol=4 * info.eps, atol=info.eps)


def test_whole_results_are_exact():
    for dtype in (xp.float32, xp.float64):
        assert xp.log2(xp.asarray([8, 2**40], dtype)).tolist() == [3, 40]
        assert xp.log10(xp.asarray([1000, 1e10], dtype)).tolist() == [3, 10]
        assert xp.hypot(xp.asarray([3, 5], dtype), xp.asarray([4, 12], dtype)).tolist() == [5, 13]


def test_operators_in_place_keep_the_object_and_reach_its_views():
    x = xp.arange(6).reshape(2, 3)
    row = original = x[1]
    row <<= 2
    row //= 3
    row **= 2
    assert row is original
    assert x.tolist() == [[0, 1, 2], [16, 25, 36]]
    with pytest.raises(TypeError, match="float32"):
        row /= 2


def test_plain_numbers_of_any_size():
    assert (xp.ones(1) * 10**30).item() == pytest.approx(1e30)
    assert (xp.asarray([2**63 - 1]) < 10**30).item()
    assert (xp.asarray([999_999_999], xp.int32) < 1e9).item()
    assert not (xp.asarray([1_000_000_001]) == 1e9).item()
    with pytest.raises(ValueError, match="int64"):
        xp.asarray([1]) + 10**30
