"""Random calls of network operations, in PyTorch's words."""

from typing import NamedTuple

import numpy as np


class Call(NamedTuple):
    name: str
    variables: dict  # The arguments that get gradients
    options: dict

    def __str__(self):
        arguments = self.variables | self.options
        return f"{self.name} { ({k: getattr(x, 'shape', x) for k, x in arguments.items()}) }"


class Draw:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def number(self, low, high):
        return int(self.rng.integers(low, high + 1))

    def numbers(self, count, low, high):
        return tuple(self.number(low, high) for _ in range(count))

    def sizes(self, axes, low, high):
        return self.choice(self.number(low, high), self.numbers(axes, low, high))

    def choice(self, *items):
        return items[self.number(0, len(items) - 1)]

    def some(self, **items):
        return {key: item for key, item in items.items() if self.choice(False, True)}

    def floats(self, *shape):
        return np.asarray(self.rng.normal(size=shape))

    def image(self, channels, axes, least=1):
        batch = self.numbers(self.choice(0, 1, 1), 1, 3)
        return self.floats(*batch, channels, *self.numbers(axes, least, (20, 11, 7)[axes - 1]))


ACTIVATIONS = [
    *[(name, {}) for name in ("gelu", "silu", "elu", "leaky_relu", "hardswish", "mish")],
    *[(name, {}) for name in ("softplus", "erf", "relu", "sigmoid")],
    ("gelu", {"approximate": "tanh"}),
    ("elu", {"alpha": 0.5}),
    ("leaky_relu", {"negative_slope": -2.0}),
    ("softplus", {"beta": 2.0, "threshold": 6.0}),
    ("softplus", {"beta": -0.5}),
]


def linear(draw):
    outputs, inputs = draw.numbers(2, 1, 6)
    variables = {
        "input": draw.floats(*draw.numbers(draw.number(0, 3), 1, 3), inputs),
        "weight": draw.floats(outputs, inputs),
    }
    return Call("linear", variables | draw.some(bias=draw.floats(outputs)), {})


def trailing_norm(draw):
    name = draw.choice("layer_norm", "rms_norm")
    shape = draw.numbers(draw.number(1, 3), 1, 5)
    variables = {"input": draw.floats(*draw.numbers(draw.number(0, 2), 1, 3), *shape) + 2}
    variables |= draw.some(weight=draw.floats(*shape))
    variables |= draw.some(bias=draw.floats(*shape)) if name == "layer_norm" else {}
    return Call(name, variables, {"normalized_shape": shape} | draw.some(eps=0.1))


def channel_variables(draw, channels):
    x = draw.floats(draw.number(2, 3), channels, *draw.numbers(draw.number(0, 3), 1, 4))
    affine = {"weight": draw.floats(channels)} | draw.some(bias=draw.floats(channels))
    return {"input": x + 2} | draw.choice(affine, affine, {})


def group_norm(draw):
    groups = draw.number(1, 3)
    options = {"num_groups": groups} | draw.some(eps=0.1)
    return Call("group_norm", channel_variables(draw, groups * draw.number(1, 3)), options)


def batch_norm(draw):
    channels = draw.number(1, 4)
    running = {"running_mean": draw.floats(channels), "running_var": np.exp(draw.floats(channels))}
    options = draw.choice(running, running, dict.fromkeys(running))
    options |= draw.some(training=True, momentum=0.3, eps=0.1)
    return Call("batch_norm", channel_variables(draw, channels), options)


def embedding(draw):
    rows = draw.number(1, 6)
    indices = draw.rng.integers(0, rows, draw.numbers(draw.number(0, 3), 1, 4))
    options = {"input": np.asarray(indices, draw.choice("int32", "int64"))}
    options |= draw.some(padding_idx=draw.number(-rows, rows - 1))
    return Call("embedding", {"weight": draw.floats(rows, draw.number(1, 5))}, options)


def cross_entropy(draw):
    classes, samples = draw.number(1, 6), draw.numbers(draw.number(0, 3), 2, 4)
    variables = {"input": 5 * draw.floats(*samples[:1], classes, *samples[1:])}
    options = {"reduction": draw.choice("none", "mean", "sum")}
    options |= draw.some(weight=np.exp(draw.floats(classes)), label_smoothing=0.2)
    if draw.choice(True, False, False):
        variables["target"] = draw.rng.random(variables["input"].shape)
    else:
        options |= draw.some(ignore_index=draw.number(-1, classes))
        is_ignored = draw.rng.random(samples) < 0.2
        labels = draw.rng.integers(0, classes, samples)
        options["target"] = np.where(is_ignored, options.get("ignore_index", -100), labels)
    return Call("cross_entropy", variables, options)


def rotary_embedding(draw):
    batch, heads, length, pairs = draw.numbers(4, 1, 4)
    positions = draw.rng.integers(0, 50, draw.choice((length,), (batch, 1, length), ()))
    options = {"positions": np.asarray(positions)} | draw.some(base=500.0, interleaved=True)
    x = draw.floats(batch, heads, length, 2 * pairs)
    return Call("rotary_embedding", {"input": x}, options)


def convolution(draw, name, weight_shape, options):
    axes = len(weight_shape) - 2
    groups = draw.number(1, 3)
    counts = weight_shape[0] * groups, weight_shape[1] * groups
    outputs, channels = counts if name == "conv" else reversed(counts)
    variables = {
        "input": draw.image(channels, axes),
        "weight": draw.floats(counts[0], *weight_shape[1:]),
    }
    options |= draw.some(stride=draw.sizes(axes, 1, 3), dilation=draw.sizes(axes, 1, 3))
    variables |= draw.some(bias=draw.floats(outputs))
    return Call(f"{name}{axes}d", variables, options | {"groups": groups})


def conv(draw):
    axes = draw.number(1, 3)
    padding = draw.choice("same", "valid", *[draw.sizes(axes, 0, 3)] * 3)
    return convolution(draw, "conv", draw.numbers(2 + axes, 1, 3), {"padding": padding})


def conv_transpose(draw):
    axes = draw.choice(1, 1, 2, 2, 3)
    options = draw.some(padding=draw.sizes(axes, 0, 3), output_padding=draw.sizes(axes, 0, 1))
    return convolution(draw, "conv_transpose", draw.numbers(2 + axes, 1, 3), options)


def pool(draw, name, axes, options):
    options |= {"kernel_size": draw.sizes(axes, 1, 4)}
    options |= draw.some(stride=draw.sizes(axes, 1, 4), padding=draw.sizes(axes, 0, 1))
    # Only this one of PyTorch's refuses a window that needs the padding to fit.
    x = draw.image(draw.number(1, 2), axes, 4 if (name, axes) == ("avg_pool", 3) else 1)
    return Call(f"{name}{axes}d", {"input": x}, options | draw.some(ceil_mode=True))


def max_pool(draw):
    axes = draw.number(1, 3)
    return pool(draw, "max_pool", axes, draw.some(dilation=draw.sizes(axes, 1, 2)))


def avg_pool(draw):
    return pool(draw, "avg_pool", draw.number(1, 3), draw.some(count_include_pad=False))


def adaptive_pool(draw):
    axes = draw.number(1, 3)
    name = f"adaptive_{draw.choice('max', 'avg')}_pool{axes}d"
    size = draw.sizes(axes, 1, 6)
    if axes > 1:
        size = draw.choice(size, size, (None, *draw.numbers(axes - 1, 1, 6)))
    return Call(name, {"input": draw.image(draw.number(1, 2), axes)}, {"output_size": size})


def attention_of(draw, query, key, value_features=None, **options):
    """`query` and `key` are shapes. A mask of floats gets a gradient."""
    variables = {
        "query": draw.floats(*query),
        "key": draw.floats(*key),
        "value": draw.floats(*key[:-1], value_features or key[-1]),
    }
    if "attn_mask" in options and options["attn_mask"].dtype != bool:
        variables["attn_mask"] = options.pop("attn_mask")
    return Call("scaled_dot_product_attention", variables, options)


def attention(draw):
    batch = draw.numbers(draw.number(0, 2), 1, 3)
    heads, sharers = draw.numbers(2, 1, 3)
    queries, keys, features, value_features = draw.numbers(4, 1, 6)
    scores = (*batch, heads * sharers, queries, keys)
    mask = draw.floats(*[draw.choice(1, n, n) for n in scores[draw.number(0, len(batch) + 1) :]])
    options = draw.choice({}, {"is_causal": True}, {"attn_mask": mask}, {"attn_mask": mask > -0.5})
    options |= draw.some(scale=0.7) | {"enable_gqa": sharers > 1}
    key = (*[draw.choice(1, n, n) for n in batch], heads, keys, features)
    return attention_of(draw, (*scores[:-1], features), key, value_features, **options)


FAMILIES = [
    linear,
    trailing_norm,
    group_norm,
    batch_norm,
    embedding,
    cross_entropy,
    rotary_embedding,
    conv,
    conv_transpose,
    max_pool,
    avg_pool,
    adaptive_pool,
    attention,
]


def calls_for_kernels():
    """Sizes that reach the GPU's different kernels."""
    draw = Draw(0)

    def call(name, shapes, **options):
        arrays = [draw.floats(*shape) for shape in shapes]
        return Call(name, dict(zip(("input", "weight", "bias"), arrays, strict=False)), options)

    image = (2, 3, 9, 10)
    tiled = ((2, 16, 24, 24), (32, 16, 3, 3), (32,))
    many = ((2, 128, 70, 8), (2, 32, 45, 8))
    decoding = ((2, 6, 1, 64), (2, 2, 300, 64))
    return {
        "small conv": call("conv2d", [image, (4, 3, 2, 2), (4,)], stride=2, padding=1),
        "tiled conv": call("conv2d", tiled, padding=1),
        "depthwise conv": call("conv1d", [(2, 6, 40), (6, 1, 3)], groups=6, dilation=2),
        "conv3d": call("conv3d", [(1, 2, 4, 4, 4), (3, 2, 2, 2, 2)], stride=2),
        "conv_transpose": call("conv_transpose2d", [image, (3, 5, 2, 2)], stride=2),
        "max_pool": call("max_pool2d", [image], kernel_size=3, stride=2, ceil_mode=True),
        "avg_pool": call("avg_pool2d", [image], kernel_size=2, padding=1, count_include_pad=False),
        "adaptive pool": call("adaptive_avg_pool2d", [image], output_size=(4, 3)),
        "layer_norm": call("layer_norm", [(5, 768), (768,), (768,)], normalized_shape=(768,)),
        "long rms_norm": call("rms_norm", [(2, 20000)], normalized_shape=(20000,), eps=1e-6),
        "group_norm": call("group_norm", [(2, 4, 5), (4,), (4,)], num_groups=2),
        "cross_entropy": call("cross_entropy", [(4, 1000)], target=np.array([3, 999, -100, 0])),
        **{f.__name__: f(Draw(1)) for f in (batch_norm, embedding, rotary_embedding)},
        "decoding": attention_of(draw, *decoding, enable_gqa=True),
        "masked decoding": attention_of(
            draw, *decoding, 32, enable_gqa=True, attn_mask=draw.floats(2, 1, 1, 300) > 0
        ),
        "few queries": attention_of(draw, (3, 7, 8), (3, 7, 8), is_causal=True),
        "stored scores": attention_of(draw, (2, 520, 4), (2, 20, 4), is_causal=True),
        "many queries": attention_of(draw, *many, enable_gqa=True, is_causal=True),
        "many biased queries": attention_of(
            draw, *many, 4, enable_gqa=True, attn_mask=draw.floats(128, 1, 45)
        ),
        "wide heads": attention_of(draw, (128, 129, 72), (128, 9, 72), 36),
        "odd features": attention_of(draw, (2, 5, 3), (2, 6, 3)),
    }
