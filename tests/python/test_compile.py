from dataclasses import dataclass

import numpy as np
import pytest
from support import numbers, same

import wgtensor as xp
from wgtensor import nn

pytestmark = pytest.mark.usefixtures("on_each_device")


def test_it_traces_once_for_each_signature():
    traced = []

    @xp.compile
    def scaled(x, factor):
        traced.append((x.shape, x.dtype, factor))
        return {"product": x * factor, "sums": [xp.sum(x, axis=0)]}

    for _ in range(2):
        for shape, dtype, factor in [
            ((2, 3), "float32", 2),
            ((4, 3), "float32", 2),
            ((2, 3), "int32", 2),
            ((2, 3), "float32", 3),
        ]:
            values = numbers(shape, dtype, seed=len(traced))
            found = scaled(xp.asarray(values), factor)
            same(found["product"], values * factor)
            np.testing.assert_array_equal(found["sums"][0], values.sum(0))
    assert len(traced) == 4


def test_equal_constants_of_different_types_or_signs_get_their_own_traces():
    scaled = xp.compile(lambda x, factor: x * factor)
    x = xp.asarray([1], dtype=xp.int32)
    assert [scaled(x, factor).dtype for factor in (1, 1.0)] == [xp.int32, xp.float32]
    assert [bool(xp.signbit(scaled(x, zero))) for zero in (0.0, -0.0)] == [False, True]


def test_captured_arrays_are_inputs_and_writes_are_replayed():
    scale, total = xp.ones(3), xp.zeros(3)

    @xp.compile
    def accumulate(x):
        total[...] += x * scale
        x[0] = -1
        return total

    x = xp.asarray([1.0, 2.0, 3.0])
    first = accumulate(x)
    scale[1] = 10
    second = accumulate(x)
    same(first, np.float32([1, 2, 3]))
    same(second, np.float32([0, 22, 6]))
    same(total, np.float32([0, 22, 6]))
    same(x, np.float32([-1, 2, 3]))


def test_a_write_reaches_the_base_of_a_view_and_spares_earlier_results():
    def double(x):
        x *= 2

    compiled, expected = xp.compile(double), numbers((4, 6))
    base = xp.asarray(expected)
    before, kept = base + 0, expected.copy()
    for index in (np.s_[::2, 1:4], np.s_[1:3, ::-2], np.s_[:]):
        compiled(base[index])
        double(expected[index])
    same(base, expected)
    same(before, kept)


def test_outputs_are_new_arrays():
    x = xp.ones(2)
    first, second, constant = xp.compile(lambda x: (x, x, xp.zeros(2)))(x)
    first[0], constant[0] = 5, 5
    same(x, np.float32([1, 1]))
    same(second, np.float32([1, 1]))


def test_arguments_may_share_data_with_each_other_and_with_captures():
    def program(module, prepare):
        x, y = module.asarray(numbers(4)), module.asarray(numbers(4, seed=1))

        @prepare
        def write_then_read(a, b, c):
            a[0] += 7
            x[1] *= 2
            return b + c

        calls = [(y, y, y), (y, x, y), (x, y, x), (y[:2], y[1::-1], x[2:]), (y[2:], y[:2], x[:2])]
        return module.concat([write_then_read(*given) for given in calls * 2] + [x, y])

    same(program(xp, xp.compile), program(np, lambda function: function))


@pytest.mark.parametrize(
    "read", [lambda x: bool(x[0]), lambda x: x[x > 0], np.asarray, xp.unique_values, str]
)
def test_a_read_is_an_error_and_the_writes_before_it_do_not_happen(read):
    total = xp.zeros(2)

    def step(x):
        total[...] = 1
        return read(x)

    with pytest.raises(ValueError, match="compile"):
        xp.compile(step)(xp.ones(2))
    same(total, np.float32([0, 0]))


def test_an_array_that_escapes_cannot_be_used():
    escaped = []
    xp.compile(lambda x: escaped.append(x + 1))(xp.ones(2))
    with pytest.raises(ValueError, match="compile"):
        np.asarray(escaped[0] * 2)


def test_random_numbers_are_those_of_plain_calls():
    def draws(prepare):
        generator = xp.random.Generator(3)
        draw = prepare(lambda: generator.uniform((4,)))
        return np.asarray(xp.stack([draw(), draw(), generator.uniform((4,)), draw()]))

    found = draws(xp.compile)
    np.testing.assert_array_equal(found, draws(lambda draw: draw))
    assert len(np.unique(found)) == found.size


def test_indices_are_checked_in_every_call():
    table = xp.arange(4.0)
    take = xp.compile(lambda indices: table[indices])
    same(take(xp.asarray([3, 0])), np.float32([3, 0]))
    with pytest.raises(IndexError):
        np.asarray(take(xp.asarray([4, 0])))
    same(take(xp.asarray([1, 2])), np.float32([1, 2]))


def test_gradients_pass_into_and_through_it():
    def cubes(x):
        return xp.sum(x * x * x)

    for gradient in (xp.grad(xp.compile(cubes)), xp.compile(xp.grad(cubes))):
        for values in (np.float32([1, 2]), np.float32([3, -1])):
            same(gradient(xp.asarray(values)), 3 * values**2)


@pytest.mark.parametrize("prepare", [xp.compile, lambda function: function])
def test_dynamic_slices(prepare):
    expected = numbers((3, 8))
    x = xp.asarray(expected)

    @prepare
    def shift(start):
        part = xp.dynamic_slice(x, start, 2, axis=1)
        xp.dynamic_update(x, start + 1, part * 2, axis=1)
        return part

    for start in (0, 5, 2):
        part = expected[:, start : start + 2].copy()
        expected[:, start + 1 : start + 3] = part * 2
        same(shift(xp.asarray(start)), part)
    same(x, expected)


@pytest.mark.parametrize("start", [-1, 3])
def test_a_write_out_of_range_is_skipped_and_reported_once(start):
    x = xp.zeros(4)
    xp.compile(lambda start: xp.dynamic_update(x, start, xp.ones(2)))(xp.asarray(start))
    with pytest.raises(IndexError, match="dynamic_update"):
        np.asarray(x)
    same(x, np.zeros(4, "float32"))


def test_a_cache_of_keys_serves_as_the_whole_sequence_would():
    generator = xp.random.Generator(0)
    query, key, value = (generator.normal((2, 9, 8)) for _ in range(3))
    keys, values, length = xp.full(key.shape, np.nan), xp.full(key.shape, np.nan), xp.asarray(0)

    @xp.compile
    def decode():
        xp.dynamic_update(keys, length, xp.dynamic_slice(key, length, 1, axis=1), axis=1)
        xp.dynamic_update(values, length, xp.dynamic_slice(value, length, 1, axis=1), axis=1)
        own = xp.dynamic_slice(query, length, 1, axis=1)
        length[...] += 1
        return nn.scaled_dot_product_attention(own, keys, values, key_length=length)

    found = xp.concat([decode() for _ in range(9)], axis=1)
    same(found, nn.scaled_dot_product_attention(query, key, value, is_causal=True), atol=2e-6)


def test_state_that_it_makes_and_keeps_is_refused_before_it_is_lost():
    state = {}

    @xp.compile
    def count():
        total = state.setdefault("total", xp.zeros(1))
        total += 1
        return total

    same(count(), np.float32([1]))
    with pytest.raises(ValueError, match="make that outside"):
        count()


def test_changing_a_container_is_refused():
    with pytest.raises(ValueError, match="changes a container"):
        xp.compile(lambda state: state.update(w=state["w"] + 1))({"w": xp.ones(1)})


def test_a_pull_back_from_outside_is_refused():
    _, pull_back = xp.vjp(lambda x: x * 3, xp.ones(1))
    with pytest.raises(ValueError, match="pull-back"):
        xp.compile(pull_back)(xp.ones(1))


def test_a_dataclass_keeps_attributes_that_are_not_fields():
    @dataclass
    class Layer:
        weight: xp.Array
        scale = 2

    layer = Layer(xp.ones(1))
    layer.scale = 3
    same(xp.compile(lambda layer: layer.weight * layer.scale)(layer), np.float32([3]))
