import array
import copy
import inspect
import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from support import numbers, same

import wgtensor as xp

DTYPES = [
    *xp.__array_namespace_info__().dtypes(device=xp.Device("host")).values(),
    xp.float16,
    xp.bfloat16,
]


def test_plain_data_gets_the_default_dtypes():
    samples = [True, [1, True], [[1, 2.5]], 1j, [], range(2), 2**63]
    expected = ["bool", "int64", "float32", "complex64", "float32", "int64", "uint64"]
    assert [xp.asarray(sample).dtype for sample in samples] == expected
    assert xp.asarray([0.1], xp.float64).item() == 0.1


def test_data_with_a_dtype_keeps_it():
    assert xp.asarray([np.ones(2), np.zeros(2)]).dtype == xp.float64
    assert xp.asarray(np.float16(1)).dtype == xp.float16
    same(xp.asarray(array.array("h", [1, -2])), np.array([1, -2], "int16"))
    same(xp.asarray([xp.ones(2), [2, 3]]), np.array([[1, 1], [2, 3]], "float32"))


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_numpy_arrays_of_any_layout_come_and_go(dtype):
    x = numbers((6, 5), dtype)
    record = np.zeros((6, 5), [("pad", "u1"), ("x", dtype)])
    record["x"] = x
    layouts = [x, x.T, x[::-2, 1:], x[0, 0], x[:0], np.broadcast_to(x[1], (2, 5)), record["x"]]
    if dtype != xp.bfloat16:
        layouts.append(x.astype(dtype.newbyteorder(">")))
    for data in layouts:
        same(xp.asarray(data), np.asarray(data, dtype))
    same(pickle.loads(pickle.dumps(xp.asarray(x).T)), x.T)


def test_what_is_not_numbers_is_refused():
    for data in ("1", [1, None], np.array(["a"]), {1: 2}, np.ma.array([1], mask=[1])):
        with pytest.raises(TypeError):
            xp.asarray(data, xp.float32)
    for data in ([[1], [1, 2]], [-1, 2**63]):
        with pytest.raises(ValueError, match=r"inhomogeneous|integer"):
            xp.asarray(data)
    with pytest.raises(OverflowError):
        xp.asarray([300], xp.int8)


def test_copies_are_made_only_as_asked():
    x = xp.ones(2)
    assert xp.asarray(x) is x
    for duplicate in (
        xp.asarray(x, copy=True),
        x.copy(),
        copy.deepcopy(x),
        x.astype(float),
        x.flatten(),
    ):
        duplicate[0] = 5
    assert x.tolist() == [1, 1]
    with pytest.raises(ValueError, match="copy"):
        xp.asarray(x, xp.int8, copy=False)
    with pytest.raises(ValueError, match="copy"):
        xp.reshape(xp.ones((2, 3)).T, -1, copy=False)
    with pytest.raises(ValueError, match="copied"):
        np.asarray(x, copy=False)


def test_a_download_can_fill_a_kept_array():
    x = xp.asarray(numbers((3, 2))).T
    out = np.zeros((2, 3), np.float32)
    assert x.download(out) is out
    same(x, out)
    frozen = np.frombuffer(bytes(24), np.float32).reshape(2, 3)
    for unfit in (out.T, out.astype(">f4"), np.asfortranarray(out), out.astype(np.int32), frozen):
        with pytest.raises(ValueError, match="row-major float32 array of shape"):
            x.download(unfit)


def test_dlpack_goes_both_ways():
    class Producer:
        def __init__(self, data):
            self.data = data

        def __dlpack__(self, **keywords):
            return self.data.__dlpack__(**keywords)

        def __dlpack_device__(self):
            return self.data.__dlpack_device__()

    x = numbers((3, 4), "int16").T[::2]
    same(xp.from_dlpack(Producer(x)), x)
    same(xp.asarray(Producer(x), xp.float32), x.astype("float32"))
    np.testing.assert_array_equal(np.from_dlpack(xp.asarray(x) + 1), x + 1)


def test_one_element_does_not_follow_later_writes():
    x = xp.asarray([1, 2])
    x[0], x[1] = x[1], x[0]
    assert x.tolist() == [2, 1]


def test_the_methods_that_numpy_users_type():
    data = numbers((4, 6))
    x = xp.asarray(data)
    for call in [
        lambda a: a.sum(0),
        lambda a: a.mean(),
        lambda a: a.max(axis=1),
        lambda a: a.argmin(),
        lambda a: a.any(),
        lambda a: a.cumsum(),
        lambda a: a.reshape(3, -1),
        lambda a: a.reshape((24,)),
        lambda a: a.transpose(1, 0),
        lambda a: a.ravel(),
        lambda a: a.dot(a.swapaxes(0, 1)),
        lambda a: (a / 7).round(2),
        lambda a: a.argsort(kind="stable"),
        lambda a: divmod(a, 7)[1],
        lambda a: a.clip(-3, 3),
    ]:
        same(call(x), call(data), rtol=1e-6)
    assert (len(x), x.nbytes, x[0, 0].item()) == (4, 96, data[0, 0])
    assert [row.tolist() for row in x] == data.tolist()
    assert data[1, 1] in x
    assert f"{x[0, 0]:.1f}" == f"{data[0, 0]:.1f}"
    assert [10, 20][xp.asarray(1)] == 20
    assert repr(xp.eye(2, dtype=xp.int8)) == "Array([[1 0]\n       [0 1]], dtype=int8)"


def test_numpy_functions_run_on_the_device_or_not_at_all():
    x = xp.asarray([1.0, 4.0])
    same(np.sqrt(x), np.array([1, 2], "float32"))
    same(np.ones(2, "float32") - x, np.array([0, -3], "float32"))
    same(np.concatenate([x, x]), np.array([1, 4, 1, 4], "float32"))
    with pytest.raises(TypeError):
        np.median(x)


def test_lists_and_numpy_data_suit_the_arrays_that_they_meet():
    doubles = xp.asarray(np.array([0.1, 0.2]), device="host")
    assert (doubles == [0.1, 0.2]).tolist() == [True, True]
    assert xp.where([True, False], doubles, [0.0, 1e300]).tolist() == [0.1, 1e300]
    assert xp.asarray([doubles[0], 1e300]).tolist() == [0.1, 1e300]
    assert (np.float32(2) * doubles * np.int8(2)).device == doubles.device
    assert xp.take(doubles, [1]).item() == 0.2
    doubles[:] = [1e300, 16777217.0]
    assert doubles.tolist() == [1e300, 16777217]
    assert xp.asarray([np.uint64(2**63 + 1), 1], xp.uint64)[0].item() == 2**63 + 1
    with pytest.raises(OverflowError):
        xp.zeros(2, xp.uint8)[:] = [1, 300]
    with pytest.raises(ValueError, match="inhomogeneous"):
        xp.equal(doubles, [[1], [1, 2]])


def test_the_dtype_of_a_ufunc_is_that_of_its_result():
    same(np.equal(xp.asarray([3, 2]), 2, dtype=bool), [False, True])
    same(np.add(xp.asarray([100], xp.int8), 100, dtype="int16"), np.array([200], "int16"))


def test_an_operator_in_place_keeps_the_shape():
    x = xp.ones(4)
    with pytest.raises(ValueError, match="shape"):
        x @= x
    with pytest.raises(ValueError, match="shape"):
        x += xp.ones((1, 4))


def test_a_pickled_generator_goes_on_where_it_was():
    generator = xp.random.Generator(5)
    generator.uniform(7)
    same(pickle.loads(pickle.dumps(generator)).normal(3), generator.normal(3))


def test_errors_have_the_usual_types():
    x = xp.ones((2, 3))
    failures = [
        (ValueError, lambda: x + x.T),
        (ValueError, lambda: bool(x)),
        (TypeError, lambda: x & x),
        (TypeError, lambda: x + "1"),
        (TypeError, lambda: len(x[0, 0])),
        (TypeError, lambda: hash(x)),
        (IndexError, lambda: x[2]),
        (IndexError, lambda: x["a"]),
        (xp.AxisError, lambda: x.sum(2)),
        (MemoryError, lambda: xp.eval(xp.zeros(2**42))),
        (xp.DeviceError, lambda: x + x.to_device("host")),
    ]
    for error, action in failures:
        with pytest.raises(error):
            action()


def test_without_doubles_float64_names_the_remedy():
    device = xp.Device(default_limits=True)
    x = xp.asarray(np.array([2.5, -1.0]), device=device)
    assert xp.sort(x).tolist() == [-1, 2.5]
    assert "float64" not in xp.__array_namespace_info__().dtypes(device=device)
    with pytest.raises(TypeError, match=r"astype\(float32\)"):
        x + 1


def test_exact_mode_is_a_scope():
    x = xp.asarray([2048, 1, 1], xp.float16)
    with xp.exact():
        rounded_each_time = x.sum()
        with pytest.raises(ValueError, match="no exact form"):
            xp.cumulative_sum(x)
    assert (rounded_each_time.item(), x.sum().item()) == (2048, 2050)


def test_the_runtime_calls_mirror_cpp():
    assert xp.devices()[-1].type == "host"
    before = xp.memory()
    x = xp.random.Generator(0).uniform((256, 256), xp.float64)
    xp.eval(x)
    xp.synchronize()
    assert xp.memory().dispatches == before.dispatches + 1
    assert xp.memory().peak_bytes >= x.nbytes
    assert len(xp.unique_values(x)) == x.size
    same(x, np.asarray(xp.random.Generator(0, "host").uniform((256, 256), xp.float64)))


def test_an_estimate_has_three_times():
    times = xp.estimate("add", (20, 20), xp.int32, device="gpu")
    assert 0 < times.gpu < times.gpu_with_transfers
    assert times.host > 0
    with pytest.raises(ValueError, match="set_memory_budget"):
        xp.set_memory_budget(0)


def test_functions_can_be_inspected_and_pickled():
    assert pickle.loads(pickle.dumps(xp.tanh)) is xp.tanh
    assert str(inspect.signature(xp.sum)) == "(arg0, /, axis=None, dtype=None, *, keepdims=False)"
    for function in filter(callable, map(xp.__dict__.get, dir(xp))):
        assert isinstance(function, type) or inspect.signature(function) is not None


def test_every_function_has_a_docstring_and_a_type():
    stub = Path(xp.__file__).with_name("_core.pyi").read_text()
    assert "def cumulative_sum(" in stub
    for owner in (xp, xp.Array):
        for name in dir(owner):
            member = getattr(owner, name)
            if callable(member) and not name.startswith("_"):
                lines = (member.__doc__ or "").splitlines()
                assert any(line.endswith(".") for line in lines), name


def test_a_profile_has_a_table_and_a_trace():
    x = xp.asarray(np.ones((64, 64), np.float32))
    with xp.profile() as profile:
        xp.eval(xp.exp(x) + 1)
    (kernel,) = profile.kernels
    assert (kernel.kernel, kernel.operations, kernel.bytes) == ("map", "exp add", 2 * x.nbytes)
    assert "map (4096,) exp add" in str(profile)
    (event,) = json.loads(profile.chrome_trace())["traceEvents"]
    assert event["dur"] == pytest.approx(kernel.seconds * 1e6, abs=1e-3)
