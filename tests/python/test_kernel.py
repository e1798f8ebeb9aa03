import numpy as np
import pytest
from support import numbers, same

import wgtensor as xp


def square(**options):
    return xp.Kernel("y[index] = x[index] * x[index];", {"x": "f4"}, {"y": "f4"}, **options)


def test_it_takes_views_and_fits_between_other_operations():
    values = numbers((300, 7))
    (found,) = square()((xp.asarray(values) + 1).T[::-2])
    same(found - 1, (values + 1).T[::-2] ** 2 - 1)


def test_outputs_have_their_own_shapes_and_dtypes_and_start_as_zeros():
    kernel = xp.Kernel(
        "if (x[index] > 0) { marks[index] = 1u; }\n"
        "if (index == 0u) { width[0] = f32(x_shape(1)); }",
        {"x": xp.int32},
        {"marks": xp.uint32, "width": xp.float32},
    )
    for seed in range(3):
        values = numbers((5, 21), "int32", seed)
        marks, width = kernel(xp.asarray(values), shapes=[(5, 21), (1,)])
        same(marks, (values > 0).astype("uint32"))
        same(width, np.float32([21]))


def test_workgroups_share_memory():
    kernel = xp.Kernel(
        "tile[thread] = x[index];\nworkgroupBarrier();\ny[index] = tile[31u - thread];",
        {"x": "f4"},
        {"y": "f4"},
        helpers="var<workgroup> tile: array<f32, 32>;",
        workgroup_size=32,
    )
    values = numbers((5, 32))
    same(kernel(xp.asarray(values))[0], values[:, ::-1])


def test_a_compile_error_names_the_line_of_the_body_and_the_device_goes_on():
    kernel = xp.Kernel("let a = 1.0;\n\ny[index] = a + missing;", {"x": "f4"}, {"y": "f4"})
    with pytest.raises(xp.DeviceError, match=r"(?s)missing.*:3:16"):
        kernel(xp.ones(2))
    same(square()(xp.full(2, 3.0))[0], np.float32([9, 9]))


def test_gradients_need_a_rule():
    def gradient_of(kernel):
        return xp.grad(lambda x: xp.sum(kernel(x)[0] * 3))

    x = xp.asarray([1.0, -2.0])
    gradient = gradient_of(square(gradient=lambda given, _, back: [2 * given[0] * back[0]]))
    same(gradient(x), np.float32([6, -12]))
    same(xp.compile(gradient)(x), np.float32([6, -12]))
    with pytest.raises(ValueError, match="no gradient rule"):
        gradient_of(square())(x)
    with pytest.raises(ValueError, match="shape"):
        gradient_of(square(gradient=lambda *_: [xp.ones(3)]))(x)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: xp.Kernel("", {"x; y": "f4"}, {"y": "f4"}), ValueError, "not a WGSL name"),
        (lambda: xp.Kernel("", {"x": "f4"}, {"x": "f4"}), ValueError, "is taken"),
        (lambda: xp.Kernel("", {"x": "f8"}, {"y": "f4"}), TypeError, "float64"),
        (lambda: xp.Kernel("", {"x": "f4"}, {}), ValueError, "needs an output"),
        (lambda: square()(xp.arange(2)), TypeError, "declared as float32"),
        (lambda: square()(), ValueError, "takes 1 inputs"),
        (lambda: square()(xp.ones(0)), ValueError, "must have elements"),
        (lambda: square()(xp.ones(2), threads=0), ValueError, "threads"),
        (lambda: square(workgroup_size=1 << 20)(xp.ones(2)), ValueError, "this device allows"),
        (lambda: square()(xp.ones(2, device="host")), xp.DeviceError, "the host cannot"),
    ],
)
def test_bad_input(call, error, words):
    with pytest.raises(error, match=words):
        call()
