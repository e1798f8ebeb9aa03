"""Network operations against PyTorch: a wide sweep on the host, and each kernel on the GPU."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import pytest
from nn_cases import ACTIVATIONS, FAMILIES, Call, Draw, attention_of, calls_for_kernels
from support import same

import wgtensor as xp
from wgtensor import nn

ORACLE = Path(__file__).parents[2] / ".web-tools/oracle/bin/python"
SWEEP = 150
KERNEL_CALLS = calls_for_kernels()
attend = nn.scaled_dot_product_attention


@pytest.fixture(scope="module")
def torch():
    """Calls a function of torch_oracle.py."""
    assert ORACLE.exists(), "PyTorch is missing; run `make .web-tools/installed`"
    command = [ORACLE, "-I", "-Wignore", Path(__file__).with_name("torch_oracle.py")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as oracle:

        def ask(*request):
            pickle.dump(request, oracle.stdin)
            oracle.stdin.flush()
            return pickle.load(oracle.stdout)

        yield ask


def placed(x, device):
    """Floats are float64 on the host, and float32 on the GPU."""
    if not isinstance(x, np.ndarray):
        return x
    is_narrowed = device == "gpu" and x.dtype.kind == "f"
    return xp.asarray(x.astype("float32") if is_narrowed else x, device=device)


def close(found, expected, device):
    """Rounding errors grow with the terms of a sum, for which the greatest result stands."""
    tolerance, dtype = (1e-5, "float32") if device == "gpu" else (1e-10, "float64")
    scale = np.abs(expected[np.isfinite(expected)]).max(initial=1)
    same(found, expected.astype(dtype), atol=tolerance * scale)


def compare(call, torch, device):
    """Returns whether PyTorch takes the call. What it refuses must be refused here too."""
    print(call)

    def arguments(given):
        return {key: placed(x, device) for key, x in given.items()}

    def function(variables, options):
        named = variables | options
        return getattr(nn, call.name)(*[named.pop("input")] if "input" in named else [], **named)

    variables, options = arguments(call.variables), arguments(call.options)
    expected = torch("differentiate", *call)
    if expected is None:
        with pytest.raises(ValueError, match=r"\w+: "):
            function(variables, options)
        return False
    # An operation may take another path when no gradient is wanted.
    close(function(variables, arguments(call.options)), expected["result"], device)
    result, pull_back = xp.vjp(lambda given: function(given, options), variables)
    close(result, expected["result"], device)
    (gradients,) = pull_back(placed(expected["cotangent"], device))
    for key, gradient in expected["gradients"].items():
        close(gradients[key], gradient, device)
    for key in {"running_mean", "running_var"} & expected["options"].keys():
        close(options[key], expected["options"][key], device)
    return True


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_random_calls(family, torch):
    taken = sum(compare(family(Draw(seed)), torch, "host") for seed in range(SWEEP))
    assert taken > SWEEP / 3


@pytest.mark.parametrize("name", KERNEL_CALLS)
def test_each_kernel(name, torch):
    assert compare(KERNEL_CALLS[name], torch, "gpu")


@pytest.mark.parametrize("device", ["host", "gpu"])
@pytest.mark.parametrize(("name", "options"), ACTIVATIONS)
def test_activations(name, options, device, torch):
    near = np.concatenate([3 * Draw(0).floats(61), [-3, 0, 3]])
    assert compare(Call(name, {"input": near}, options), torch, device)
    for far in (20.0, 45.0, 1e3, 1e12):
        assert compare(Call(name, {"input": np.repeat([-far, far], 32)}, options), torch, device)


def test_gelu_is_exact_far_from_zero(on_each_device):
    found = nn.gelu(xp.asarray([-20, 20], dtype=xp.float32), "tanh")
    same(found, np.float32([0, 20]))
    same(xp.signbit(found), [True, False])


def test_layer_norm_squares_halves_without_overflow(on_each_device):
    same(nn.layer_norm(xp.asarray([-800, 800], dtype=xp.float16), 2), np.float16([-1, 1]))


@pytest.mark.parametrize(("channels", "expected"), [(5, 55), (7, 140)])
def test_conv_transpose_sums_leftover_channels(channels, expected, on_each_device):
    x = xp.arange(1, channels + 1, dtype=xp.float32)
    found = nn.conv_transpose2d(x.reshape(1, -1, 1, 1), x.reshape(-1, 1, 1, 1))
    same(found, np.float32([[[[expected]]]]))


@pytest.mark.parametrize(("queries", "features"), [(1, 4), (200, 4), (2, 1)])
def test_neighbouring_query_heads_share_their_keys(queries, features, on_each_device):
    query = xp.zeros((1, 6, queries, features), dtype=xp.float32)
    key = xp.zeros((1, 2, 4, features), dtype=xp.float32)
    value = key + xp.asarray([1, 2], dtype=xp.float32)[:, None, None]
    expected = np.broadcast_to(np.float32([1, 1, 1, 2, 2, 2])[:, None, None], query.shape)
    same(attend(query, key, value, enable_gqa=True), expected)


@pytest.mark.parametrize("dtype", [xp.float16, xp.bfloat16])
@pytest.mark.parametrize(
    "function",
    [
        nn.gelu,
        lambda x: nn.rms_norm(x, 8, x[0, 0], eps=1e-6),
        lambda x: nn.avg_pool1d(x, 3),
        lambda x: nn.cross_entropy(x, xp.abs(x)),
        lambda x: nn.linear(x, x[0]),
        lambda x: nn.conv1d(x, x[..., :3]),
        lambda x: attend(x, x, x),
    ],
)
def test_halves_round_once(function, dtype):
    x = xp.astype(placed(Draw(0).floats(2, 8, 8), "host"), dtype)
    found = function(x)
    assert found.dtype == dtype
    assert found.tolist() == xp.astype(function(xp.astype(x, xp.float32)), dtype).tolist()


def test_empty_batches(on_each_device):
    x, weight = xp.ones((0, 2, 4)), xp.ones((2, 2, 3))
    layers = (nn.conv1d, nn.conv_transpose1d, lambda x, w: nn.max_pool1d(nn.group_norm(x, 2), 2))
    for layer, length in zip(layers, (2, 6, 2), strict=True):
        result, pull_back = xp.vjp(layer, x, weight)
        assert result.shape == (0, 2, length)
        same(pull_back(result)[1], np.zeros_like(weight))


def test_equal_maxima_share_the_gradient_of_a_pool():
    x = xp.asarray([[-2.0, -1.0, -1.0]], device="host")
    gradient = xp.grad(lambda x: xp.sum(nn.max_pool1d(x, 2, padding=1)))(x)
    assert gradient.tolist() == [[1, 0.5, 0.5]]


def test_one_hot(on_each_device):
    indices = np.uint8([[2, 0], [1, 2]])
    same(nn.one_hot(xp.asarray(indices), 4), np.eye(4, dtype="int64")[indices])
    same(nn.one_hot(xp.asarray(indices)), np.eye(3, dtype="int64")[indices])


def test_cross_entropy_takes_bytes_and_masked_classes(on_each_device):
    logits = xp.asarray([[0, -np.inf, 0]], dtype=xp.float32)
    loss, gradient = xp.value_and_grad(nn.cross_entropy)(logits, xp.asarray([2], dtype=xp.uint8))
    same(loss, np.float32(np.log(2)), rtol=1e-6)
    same(gradient, np.float32([[0.5, 0, -0.5]]), rtol=1e-6)


def test_dropout():
    def dropped(x, p=0.25, training=True):
        return nn.dropout(x, p, training, generator=xp.random.Generator(7, x.device))

    x = xp.ones(10000, dtype=xp.float32)
    found = np.asarray(dropped(x))
    assert set(found) == {0, np.float32(4 / 3)}
    assert np.mean(found == 0) == pytest.approx(0.25, abs=0.015)
    same(dropped(x.to_device("host")), found)
    same(xp.grad(lambda x: xp.sum(dropped(x)))(x), found)
    same(dropped(x, 0), np.ones_like(found))
    same(dropped(x, 1), np.zeros_like(found))
    same(dropped(x, training=False), np.ones_like(found))
    generator = xp.random.Generator(7)
    assert xp.any(nn.dropout(x, generator=generator) != nn.dropout(x, generator=generator))


@pytest.mark.parametrize(
    ("device", "heads", "queries"),
    [("host", 4, 3), ("gpu", 4, 1), ("gpu", 4, 3), ("gpu", 40, 30), ("gpu", 420, 40)],
)
def test_attention_ignores_a_cache_past_its_length(device, heads, queries, torch):
    length = 45
    call = attention_of(Draw(0), (heads, queries, 8), (heads, length, 8))
    visible = np.tri(queries, length, length - queries, dtype=bool)
    expected = torch("differentiate", call.name, call.variables, {"attn_mask": visible})["result"]
    query, *cached = [placed(x, device) for x in call.variables.values()]
    caches = [xp.pad(x, [(0, 0), (0, 30), (0, 0)], constant_values=np.nan) for x in cached]
    close(attend(query, *caches, is_causal=True, key_length=length), expected, device)


def test_attention_in_blocks(torch):
    """Over 2^24 scores are formed a block of queries at a time."""
    assert compare(attention_of(Draw(0), (2, 2950, 1), (1, 2900, 1), is_causal=True), torch, "gpu")


def peak_bytes_of(work):
    xp.synchronize()
    xp.release_caches()
    before = xp.memory().live_bytes
    xp.eval(work())
    xp.synchronize()
    return xp.memory().peak_bytes - before


def causal_total(arrays):
    return xp.sum(attend(*arrays, is_causal=True))


@pytest.mark.parametrize(
    ("function", "heads", "features", "short", "long"),
    [
        (causal_total, 1, 4, 256, 512),
        (causal_total, 256, 4, 64, 128),
        (causal_total, 1, 1, 4100, 5800),
        (xp.grad(causal_total), 1, 1, 4100, 5800),
    ],
    ids=["in rows", "in tiles", "in blocks", "backward"],
)
def test_attention_takes_linear_memory(function, heads, features, short, long):
    def peak(length):
        arrays = [placed(Draw(seed).floats(heads, length, features), "gpu") for seed in range(3)]
        return peak_bytes_of(lambda: function(arrays))

    assert peak(long) / peak(short) <= long / short


def dispatches_of(function, *shapes):
    arrays = [placed(Draw(0).floats(*shape), "gpu") for shape in shapes]
    before = xp.memory().dispatches
    xp.eval(function(*arrays))
    return xp.memory().dispatches - before


@pytest.mark.parametrize(
    ("function", "shapes"),
    [
        (lambda x, w, b, r: nn.gelu(nn.linear(x, w, b)) + r, [(2, 64, 96), (80, 96), 80, 80]),
        (lambda x, w, b: nn.silu(nn.linear(x, w, b)) + x, [(1, 96), (96, 96), 96]),
        (
            lambda x, w, b, r: nn.relu(nn.conv2d(x, w, b) + r),
            [(2, 8, 18, 18), (16, 8, 3, 3), 16, (2, 16, 16, 16)],
        ),
        (
            lambda x, w, b: nn.hardswish(nn.conv2d(x, w, b, groups=2)) + x,
            [(2, 8, 16, 16), (8, 4, 1, 1), 8],
        ),
        (
            lambda x, w, b: nn.relu(nn.conv1d(x, w, b, groups=8)),
            [(2, 8, 64), (8, 1, 3), 8],
        ),
        (
            lambda x, w, m: nn.relu(nn.batch_norm(nn.conv1d(x, w), m, m * m)),
            [(2, 8, 64), (16, 8, 3), 16],
        ),
        (lambda x, w, b: nn.layer_norm(x, 256, w, b), [(8, 256), 256, 256]),
        (lambda x, w: nn.rms_norm(x, 256, w), [(8, 256), 256]),
        (lambda q, k: attend(q, k, k, enable_gqa=True), [(2, 6, 1, 64), (2, 2, 300, 64)]),
    ],
    ids=[
        "linear",
        "one row",
        "conv",
        "groups",
        "depthwise",
        "batch_norm",
        "layer",
        "rms",
        "decoding",
    ],
)
def test_fusion_leaves_one_dispatch(function, shapes):
    assert dispatches_of(function, *[np.atleast_1d(shape) for shape in shapes]) == 1


def test_padding_costs_a_convolution_a_copy_and_a_fill_for_each_axis():
    def block(x, weight, bias):
        return nn.relu(nn.conv2d(x, weight, bias, padding=1)) + x

    assert dispatches_of(block, (2, 8, 16, 16), (8, 8, 3, 3), (8,)) <= 4


@pytest.mark.parametrize(("device", "prepare"), [("host", lambda f: f), ("gpu", xp.compile)])
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("SGD", {}),
        ("SGD", {"momentum": 0.9, "weight_decay": 0.1}),
        ("SGD", {"momentum": 0.8, "nesterov": True}),
        ("AdamW", {}),
        ("AdamW", {"betas": (0.5, 0.9), "eps": 0.01, "weight_decay": 0.3}),
    ],
)
def test_optimizers(name, options, device, prepare, torch):
    start, rates = [Draw(0).floats(3, 4), Draw(1).floats()], [0.1] * 5 + [0.03] * 5
    parameters = {"weight": placed(start[0], device), "others": [placed(start[1], device)]}
    optimizer = getattr(nn, name)(parameters, **options)
    gradient = xp.grad(lambda p: xp.sum(xp.cos(p["weight"])) + xp.cos(p["others"][0]))
    step = prepare(lambda: optimizer.step(gradient(parameters)))
    for rate in rates:
        optimizer.set_learning_rate(rate)
        step()
    expected = torch("optimize", name, start, rates, options)
    close(parameters["weight"], expected[0], device)
    close(parameters["others"][0], expected[1], device)


def test_a_step_uses_the_gradients_as_they_were_given():
    a, b = xp.asarray([1.0], device="host"), xp.asarray([2.0], device="host")
    nn.SGD([a, b], lr=1).step([b, a])
    assert (a.tolist(), b.tolist()) == ([-1], [1])


@pytest.mark.parametrize("device", ["host", "gpu"])
def test_a_step_that_has_no_room_changes_nothing(device):
    parameters = [placed(np.zeros(size, np.float32), device) for size in (4, 1 << 18)]
    gradients = [placed(np.ones(size, np.float32), device) for size in (4, 1 << 18)]
    optimizer = nn.AdamW(parameters, 0.5, eps=0, weight_decay=0)
    start = xp.memory(device).live_bytes
    failures = 0
    try:
        for room in range(1 << 18, 1 << 24, 1 << 18):
            xp.set_memory_budget(start + room, device)
            try:
                optimizer.step(gradients)
                break
            except MemoryError:
                failures += 1
    finally:
        xp.set_memory_budget(1 << 62, device)
    assert failures > 4
    for parameter in parameters:
        same(parameter, np.full(parameter.shape, -0.5, np.float32))


def test_parameters_may_be_halves_and_views():
    packed = xp.ones((2, 2), dtype=xp.float16, device="host")
    # The square of this gradient is 0 in float16.
    nn.AdamW(list(packed.T), 0.25, eps=1e-12, weight_decay=0).step([packed[0] * 1e-5, -packed[0]])
    same(packed, np.float16([[0.75, 1.25]] * 2))


def ones(*shape):
    return xp.ones(shape, dtype=xp.float32)


def labels(*values):
    return xp.asarray(values)


def step_with(gradients):
    nn.SGD({"weight": ones(2)}).step(gradients)


BAD_CALLS = {
    TypeError: [
        (lambda: nn.gelu(labels(1)), "real floats"),
        (lambda: nn.layer_norm(ones(2) * 1j, 2), "real floats"),
        (lambda: nn.layer_norm(ones(2), 2, ones(2) * 1j), "real floats"),
        (lambda: nn.cross_entropy(ones(1, 2), labels(0), ones(2) * 1j), "real floats"),
        (lambda: nn.avg_pool1d(labels([1, 2]), 2), "real floats"),
        (lambda: nn.batch_norm(ones(2, 1), labels(0), labels(1), training=True), "real floats"),
        (lambda: attend(ones(2, 4), ones(2, 4), ones(2, 4), labels(1, 0)), "real floats"),
        (lambda: nn.SGD([labels(1)]), "real floats"),
        (lambda: nn.SGD([ones(2), np.ones(2)]), "ndarray"),
        (lambda: step_with({"weight": None}), "expected an array"),
    ],
    ValueError: [
        (lambda: nn.gelu(ones(1), "fast"), "approximate"),
        (lambda: nn.softplus(ones(1), 0), "beta"),
        (lambda: nn.linear(ones(2, 3), ones(3, 2)), "does not suit"),
        (lambda: nn.linear(ones(2, 3), ones(2, 3), ones(3)), "the bias"),
        (lambda: nn.layer_norm(ones(2, 3), 2), "does not end with"),
        (lambda: nn.rms_norm(ones(2, 3), 3, ones(1)), "the weight"),
        (lambda: nn.group_norm(ones(2, 3), 2), "2 groups"),
        (lambda: nn.group_norm(ones(2, 3), 0), "0 groups"),
        (lambda: nn.batch_norm(ones(2), None, None), "channels"),
        (lambda: nn.batch_norm(ones(1, 3), None, None, training=True), "two values"),
        (lambda: nn.embedding(labels(0), ones(2)), "not a matrix"),
        (lambda: nn.one_hot(labels(0), 0), "0 classes"),
        (lambda: nn.cross_entropy(ones(2, 3), labels(0)), "target"),
        (lambda: nn.cross_entropy(ones(1, 3), labels(0), reduction="max"), "reduction"),
        (lambda: nn.cross_entropy(ones(1, 3), labels(0), label_smoothing=2), "smoothing"),
        (lambda: nn.dropout(ones(1), 1.5, generator=xp.random.Generator(0)), "probability"),
        (lambda: nn.rotary_embedding(ones(2, 3), labels(0, 1)), "even"),
        (lambda: nn.rotary_embedding(ones(2, 4), labels(0, 1, 2)), "positions"),
        (lambda: nn.conv2d(ones(1, 2, 4), ones(1, 2, 2)), "axes"),
        (lambda: nn.conv1d(ones(1, 3, 4), ones(1, 2, 2)), "channels"),
        (lambda: nn.conv1d(ones(1, 4, 4), ones(3, 2, 2), groups=2), "groups"),
        (lambda: nn.conv1d(ones(1, 4), ones(1, 1, 2), stride=0), "stride"),
        (lambda: nn.conv1d(ones(1, 4), ones(1, 1, 2), padding=-1), "padding"),
        (lambda: nn.conv1d(ones(1, 4), ones(1, 1, 2), padding="full"), "padding"),
        (lambda: nn.conv1d(ones(1, 4), ones(1, 1, 2), dilation=2**40), "dilation"),
        (lambda: nn.max_pool2d(ones(1, 4, 4), (2, 2, 2)), "size"),
        (lambda: nn.adaptive_avg_pool1d(ones(1, 4), 0), "size"),
        (lambda: attend(ones(2, 4), ones(2, 3), ones(2, 4)), "features"),
        (lambda: attend(ones(4, 1, 4), ones(2, 1, 4), ones(2, 1, 4)), "enable_gqa"),
        (lambda: attend(ones(2, 4), ones(2, 4), ones(2, 4), ones(3, 2)), "mask"),
        (lambda: nn.SGD([]), "no parameters"),
        (lambda: nn.SGD([ones(1)], lr=-1), "learning rate"),
        (lambda: nn.SGD([ones(1)], nesterov=True), "momentum"),
        (lambda: nn.SGD([ones(1)] * 2), "twice"),
        (lambda: nn.SGD([tied := ones(2, 3), tied.T]), "twice"),
        (lambda: nn.SGD([xp.broadcast_to(ones(1), 2)]), "overlaps"),
        (lambda: nn.AdamW([ones(1)], betas=(0.9, 1)), "beta2"),
        (lambda: step_with({"bias": ones(2)}), "weight"),
        (lambda: step_with({"weight": ones(3)}), "gradient 0"),
    ],
    IndexError: [
        (lambda: nn.embedding(ones(2), ones(2, 2)), "must be integers"),
        (lambda: nn.one_hot(ones(2)), "must be integers"),
        (lambda: nn.embedding(labels(2), ones(2, 2)).tolist(), "2 rows"),
        (lambda: nn.embedding(labels(-1), ones(2, 2)).tolist(), "2 rows"),
        (lambda: nn.embedding(labels(0), ones(2, 2), 2), "padding index"),
        (lambda: nn.one_hot(labels(2), 2).tolist(), "2 classes"),
        (lambda: nn.cross_entropy(ones(1, 2), labels(2)).tolist(), "2 classes"),
        (lambda: xp.grad(nn.cross_entropy)(ones(1, 2), labels(2)).tolist(), "2 classes"),
        (lambda: attend(*[ones(2, 4)] * 3, key_length=3).tolist(), "2 keys"),
    ],
    xp.DeviceError: [
        (lambda: nn.conv1d(ones(1, 4), ones(1, 1, 2).to_device("host")), "two devices"),
        (lambda: nn.embedding(labels(0).to_device("host"), ones(2, 2)), "two devices"),
        (lambda: step_with({"weight": ones(2).to_device("host")}), "two devices"),
    ],
}


@pytest.mark.parametrize(
    ("error", "call", "message"),
    [(error, *row) for error, rows in BAD_CALLS.items() for row in rows],
)
def test_bad_input(error, call, message):
    with pytest.raises(error, match=message):
        call()


@pytest.mark.usefixtures("on_each_device")
def test_an_infinite_score_gives_nan_and_not_zeros():
    key = xp.ones((3, 4))
    key[-1] = 3e38
    assert xp.all(xp.isnan(nn.scaled_dot_product_attention(xp.ones((1, 4)), key, xp.ones((3, 4)))))
