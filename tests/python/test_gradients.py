"""Gradients against finite differences, on the host in float64, and the GPU's against those."""

import re
from collections import namedtuple
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from gradient_cases import CASES, COMPLEX_FUNCTIONS, PRIMITIVES, PRIMITIVES_WITH_NO_GRADIENT, normal
from support import same

import wgtensor as xp

STEP = 1e-6
DERIVATIVES = Path(__file__).parents[2] / "src/autograd/derivatives.cpp"


@pytest.fixture
def on_the_host():
    xp.set_default_device("host")
    yield
    xp.set_default_device("gpu")


def weighted_total(outputs):
    """A real number to which each part of each element matters differently."""
    total = 0
    for seed, y in enumerate(outputs if isinstance(outputs, tuple | list) else [outputs]):
        weights = normal(*y.shape, seed=seed + 100, is_complex=y.dtype.kind == "c")
        total += xp.sum(xp.real(y * xp.asarray(weights.astype(y.dtype), device=y.device)))
    return total


def loss_of(function):
    # The sine keeps the second derivative of a linear function from vanishing.
    return lambda inputs: xp.sin(0.1 * weighted_total(function(*inputs)))


def of_gradient(loss):
    return lambda inputs: weighted_total(xp.grad(loss)(inputs))


def finite_differences(loss, inputs, which):
    def at(index, change):
        moved = [x.copy() for x in inputs]
        moved[which][index] += change
        return float(loss([xp.asarray(x) for x in moved]))

    slopes = np.zeros_like(inputs[which])
    for index in np.ndindex(slopes.shape):
        for unit in (1, 1j) if slopes.dtype.kind == "c" else (1,):
            slopes[index] += unit * (at(index, STEP * unit) - at(index, -STEP * unit)) / (2 * STEP)
    return slopes


def check(loss, inputs):
    for which, gradient in enumerate(xp.grad(loss)([xp.asarray(x) for x in inputs])):
        same(gradient, finite_differences(loss, inputs, which), rtol=1e-6, atol=1e-8)


@pytest.mark.parametrize("name", CASES)
def test_first_order(name, on_the_host):
    function, *inputs = CASES[name]
    check(loss_of(function), inputs)


@pytest.mark.parametrize("name", CASES)
def test_second_order(name, on_the_host):
    function, *inputs = CASES[name]
    check(of_gradient(loss_of(function)), inputs)


def test_every_primitive_has_a_case():
    rows = re.findall(r"\{Op::(\w+), +(zero, zero)?", DERIVATIVES.read_text())
    assert {name for name, is_zero in rows if not is_zero} == set(PRIMITIVES)
    assert set(PRIMITIVES_WITH_NO_GRADIENT) <= {name for name, is_zero in rows if is_zero}


@pytest.mark.parametrize("name", COMPLEX_FUNCTIONS)
def test_complex_functions_on_the_axes_and_diagonals(name, on_the_host):
    points = np.array([0.6, 0.7j, 0.5 + 0.5j, -0.4 + 0.4j])
    # Its branch cut covers the first point.
    check(loss_of(getattr(xp, name)), [points + (1 if name == "acosh" else 0)])


GPU_SAMPLE = [
    "pow",
    "prod with zeros",
    "cumulative_prod with zeros",
    "matmul with broadcast batches",
    "concat",
    "repeated indices",
    "sort",
    "mask",
    "stepped and flipped view",
    "overlapping write",
    "write through repeated indices",
    "complex product",
]


@pytest.mark.parametrize("name", GPU_SAMPLE)
def test_the_gpu_agrees_with_the_host(name):
    function, *inputs = CASES[name]
    narrow = [x.astype("complex64" if x.dtype.kind == "c" else "float32") for x in inputs]
    gradient = xp.grad(lambda arrays: weighted_total(function(*arrays)))
    found = gradient([xp.asarray(x) for x in narrow])
    expected = gradient([xp.asarray(x, device="host") for x in narrow])
    for ours, reference in zip(found, expected, strict=True):
        assert ours.device == xp.default_device()
        same(ours, np.asarray(reference), rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", CASES)
def test_compiling_keeps_the_gradient(name, on_the_host):
    function, *inputs = CASES[name]
    arrays = [xp.asarray(x) for x in inputs]
    gradient = xp.grad(loss_of(function))
    if name in ("mask", "write through a mask"):
        with pytest.raises(ValueError, match="compile"):
            xp.compile(gradient)(arrays)
        return
    for found, expected in zip(xp.compile(gradient)(arrays), gradient(arrays), strict=True):
        same(found, np.asarray(expected), rtol=1e-12, atol=1e-14)


def test_gradients_cross_devices():
    def loss(x):
        return xp.sum((x * x).to_device("host")[::-1] ** 2).to_device(x.device)

    x = xp.asarray([1.0, 2.0, 3.0], dtype=xp.float32)
    same(xp.grad(loss)(x), np.float32([4, 32, 108]))
    second = xp.grad(lambda x: xp.sum(xp.grad(loss)(x)))(x)
    assert second.device == x.device
    same(second, np.float32([12, 48, 108]))


@pytest.mark.parametrize(
    ("function", "x", "expected"),
    [
        (xp.max, [1, 3, 3, 2], [0, 0.5, 0.5, 0]),
        (xp.min, [1, 1, 1, 1], [0.25] * 4),
        (lambda x: xp.maximum(x, x[::-1]), [1, 2, 3], [0, 1, 2]),
        (lambda x: xp.minimum(x[0], x[1]), [2, 2], [0.5, 0.5]),
        (lambda x: xp.maximum(x, xp.zeros(1)), [0], [0.5]),
        (lambda x: xp.maximum(x, xp.zeros((), xp.float64)), [0], [0.5]),
        (lambda x: xp.sort(x)[0], [2, 1, 1], [0, 1, 0]),
        (xp.relu, [-1, 0, 1], [0, 0, 1]),
        (xp.abs, [-1, 0, 1], [-1, 0, 1]),
        (lambda x: xp.clip(x, 0, 2), [0, 1, 2], [0, 1, 0]),
        (lambda x: xp.hypot(x[0], x[1]), [0, 0], [0, 0]),
        (lambda x: xp.atan2(x[0], x[1]), [0, 0], [0, 0]),
        (lambda x: x[0] ** x[1], [0, 2], [0, 0]),
        (lambda x: x**0.0, [0, 1e-320, 2], [0, 0, 0]),
        (xp.sqrt, [0, 4], [np.inf, 0.25]),
    ],
)
def test_conventions_where_there_is_no_derivative(function, x, expected, on_the_host):
    gradient = xp.grad(lambda x: xp.sum(function(x)))(xp.asarray(x, dtype=xp.float64))
    same(gradient, np.float64(expected))


@pytest.mark.parametrize("dtype", [xp.float16, xp.bfloat16, xp.float32])
def test_a_gradient_has_the_dtype_of_its_input(dtype, on_each_device):
    # A running total of halves would stop growing long before 4096.
    wide = xp.ones((4096, 2), dtype=xp.float32)
    gradient = xp.grad(lambda x: xp.sum(x * wide))(xp.ones(2, dtype=dtype))
    assert gradient.dtype == dtype
    assert gradient.tolist() == [4096, 4096]


def test_more_halves_than_a_half_can_count_share_a_maximum(on_the_host):
    gradient = xp.grad(xp.max)(xp.ones(2**17, dtype=xp.float16))
    same(gradient, np.full(2**17, 2.0**-17, "float16"))


def test_long_scans(on_the_host):
    x, g = 1 + normal(5000) / 100, normal(5000, seed=1)
    sums_after = np.cumsum((g * np.cumprod(x))[::-1])[::-1]
    same(xp.vjp(xp.cumulative_prod, xp.asarray(x))[1](xp.asarray(g))[0], sums_after / x, 1e-9, 1e-9)
    found = xp.vjp(xp.cumulative_sum, xp.asarray(x))[1](xp.asarray(g))[0]
    same(found, np.cumsum(g[::-1])[::-1], 1e-9, 1e-9)


@pytest.mark.usefixtures("on_the_host")
class TestTransforms:
    @pytest.mark.parametrize("prepare", [lambda f: f, xp.compile])
    def test_stop_gradient(self, prepare):
        x = xp.asarray([2.0, 3.0])
        gradient = xp.grad(lambda x: xp.sum(xp.copy(x) * xp.stop_gradient(x) * x))
        assert prepare(gradient)(x).tolist() == [8, 18]
        assert prepare(xp.grad(lambda x: xp.sum(gradient(x))))(x).tolist() == [4, 6]
        assert xp.stop_gradient(x).tolist() == [2, 3]

    @pytest.mark.parametrize("prepare", [lambda f: f, xp.compile])
    def test_uses_of_one_array_are_told_apart(self, prepare):
        x = xp.asarray(2.0)
        gradients = prepare(xp.grad(lambda a, b: a * a * b * x, (0, 1)))(x, x)
        assert [float(g) for g in gradients] == [16, 8]

    @pytest.mark.parametrize("prepare", [lambda f: f, xp.compile])
    def test_nested_gradients_keep_their_variables_apart(self, prepare):
        outer = xp.grad(lambda x: x * xp.grad(lambda y: x * x * y + y)(x))
        assert float(prepare(outer)(xp.asarray(2.0))) == 13

    def test_third_order(self):
        assert float(xp.grad(xp.grad(xp.grad(lambda x: x**4)))(xp.asarray(2.0))) == 48

    def test_a_compiled_function_has_a_gradient(self):
        cube = xp.compile(lambda x: xp.sum(x * x * x))
        x = xp.asarray([1.0, 2.0])
        assert float(cube(x)) == 9
        assert xp.grad(cube)(x).tolist() == [3, 12]

    def test_reads_and_evaluations_do_not_cut_the_gradient(self):
        def loss(x):
            y = x * x
            xp.eval(y)
            return xp.sum(y * x) if float(y[0]) > 0 else xp.sum(y)

        assert xp.grad(loss)(xp.asarray([1.0, 2.0])).tolist() == [3, 12]

    def test_writes_reach_neither_the_input_nor_the_pull_back(self):
        def function(x):
            x *= scale
            return xp.exp(x - x) * x

        x, scale = xp.asarray([1.0, 2.0]), xp.asarray([3.0, 4.0])
        y, pull_back = xp.vjp(function, x)
        assert x.tolist() == [1, 2]
        x[:] = y[:] = scale[:] = 0
        for _ in range(2):
            cotangent = xp.ones_like(x)
            (gradient,) = pull_back(cotangent)
            cotangent[:] = 0
            assert gradient.tolist() == [3, 4]
            gradient[:] = 0

    def test_gradients_are_separate_arrays(self):
        a, b = xp.grad(lambda a, b: xp.sum(a + b), (0, 1))(xp.ones(2), xp.ones(2))
        a[0] = 5
        assert (a.tolist(), b.tolist()) == ([5, 1], [1, 1])

    def test_unused_and_empty_inputs_get_zeros(self):
        inputs = [xp.ones(2), xp.ones((0, 3)), xp.ones(1)]
        gradients = xp.grad(lambda x: xp.sum(xp.concat([x[1].ravel(), x[2]])))(inputs)
        assert [g.shape for g in gradients] == [(2,), (0, 3), (1,)]
        assert [g.tolist() for g in gradients] == [[0, 0], [], [1]]

    def test_nests(self):
        @dataclass(frozen=True)
        class Layer:
            weight: xp.Array
            name: str

        Pair = namedtuple("Pair", "first second")
        a, b, c = (xp.asarray(value) for value in (2.0, 3.0, 5.0))

        def loss(nest):
            assert nest["layers"][0].name == "dense"
            return nest["layers"][0].weight * nest["pair"].first * nest["pair"].second[0]

        nest = {"layers": [Layer(a, "dense")], "pair": Pair(b, (c, None))}
        value, gradient = xp.value_and_grad(loss)(nest)
        assert float(value) == 30
        assert gradient == {"layers": [Layer(15, "dense")], "pair": Pair(10, (6, None))}
        assert type(gradient["pair"]) is Pair

    def test_argnums_keywords_and_aux(self):
        def loss(a, count, b, *, scale):
            return a * b * count * scale, {"sum": a + b}

        a, b = xp.asarray(2.0), xp.asarray(3.0)
        assert xp.grad(loss, (-1, 0), has_aux=True)(a, 2, b, scale=10) == ((40, 60), {"sum": 5})
        assert xp.value_and_grad(loss, 2, has_aux=True)(a, 1, b, scale=1) == ((6, {"sum": 5}), 2)

    def test_vjp_takes_cotangents_in_the_nest_of_the_result(self):
        x, one = xp.asarray(3.0), xp.asarray(1.0)
        result, pull_back = xp.vjp(lambda x: {"square": x * x, "twice": [x, x], "sign": x > 0}, x)
        assert result == {"square": 9, "twice": [3, 3], "sign": True}
        assert pull_back({"sign": one, "twice": [one, one], "square": 10 * one}) == (62,)

    def test_an_error_in_the_function_ends_the_recording(self):
        with pytest.raises(ZeroDivisionError):
            xp.grad(lambda x: 1 / 0)(xp.ones(1))
        assert xp.grad(xp.sum)(xp.ones(1)).tolist() == [1]


def pull_back_of_two():
    return xp.vjp(lambda x: [x, -x], xp.ones(2))[1]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: xp.grad(xp.sum)(xp.arange(3)), TypeError, "int64 has no gradient"),
        (lambda: xp.grad(xp.sum)(1.0), TypeError, "not float"),
        (lambda: xp.grad(xp.sum)(np.ones(2)), TypeError, "ndarray"),
        (lambda: xp.grad(lambda p: xp.sum(p[0] * p[1]))([xp.ones(2), np.ones(2)]), TypeError, "nd"),
        (lambda: xp.grad(xp.exp)(xp.ones(2)), ValueError, "not one number"),
        (lambda: xp.grad(xp.argmax)(xp.ones(2)), TypeError, "not a real float"),
        (lambda: xp.grad(lambda x: x * 1j)(xp.ones(())), TypeError, "not a real float"),
        (lambda: xp.grad(float)(xp.ones(())), TypeError, "must give an array"),
        (lambda: xp.grad(lambda x: (x, x))(xp.ones(())), TypeError, "has_aux"),
        (lambda: xp.grad(xp.sum, has_aux=True)(xp.ones(())), TypeError, "has_aux"),
        (lambda: xp.grad(xp.sum, (0, -1))(xp.ones(())), ValueError, "twice"),
        (lambda: xp.grad(xp.sum, 1)(xp.ones(())), IndexError, "out of range"),
        (lambda: pull_back_of_two()([xp.ones(2)]), ValueError, "expected a list"),
        (lambda: pull_back_of_two()([xp.ones(2), 1.0]), TypeError, "expected an array"),
        (lambda: pull_back_of_two()([xp.ones(2), xp.ones(1)]), ValueError, "has shape"),
        (lambda: pull_back_of_two()([xp.ones(2, device="host")] * 2), xp.DeviceError, "devices"),
        (lambda: pull_back_of_two()([xp.ones(2) * 1j] * 2), TypeError, "complex"),
        (lambda: xp.grad(lambda x: x[xp.asarray([2])])(xp.ones(2)).tolist(), IndexError, "2"),
    ],
)
def test_bad_input(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_a_constant_in_a_nest_has_no_gradient():
    found = xp.grad(lambda nest: xp.sum(nest["w"] * nest["b"]))({"w": xp.ones(2), "b": 0.5})
    assert found["b"] is None
    assert found["w"].tolist() == [0.5, 0.5]


def test_an_array_is_never_taken_for_a_number_that_has_no_gradient():
    def filled(x):
        y = xp.zeros(3)
        y.fill(x)
        return xp.sum(y)

    assert float(xp.grad(filled)(xp.asarray(2.0))) == 3
    assert float(xp.grad(lambda x: xp.sum(xp.asarray([x, 2 * x])))(xp.asarray(2.0))) == 3
    for make in (lambda x: xp.full(3, x), lambda x: xp.linspace(0, x, 3)):
        with pytest.raises(TypeError):
            xp.grad(lambda x, make=make: xp.sum(make(x)))(xp.asarray(2.0))
