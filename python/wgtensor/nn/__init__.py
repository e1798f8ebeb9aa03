"""The operations of neural networks, with the arguments of PyTorch's functional API."""

from .._core import (
    erf as erf,
    log_softmax as log_softmax,
    relu as relu,
    sigmoid as sigmoid,
    softmax as softmax,
)
from ._layers import (
    batch_norm as batch_norm,
    cross_entropy as cross_entropy,
    dropout as dropout,
    elu as elu,
    embedding as embedding,
    gelu as gelu,
    group_norm as group_norm,
    hardswish as hardswish,
    layer_norm as layer_norm,
    leaky_relu as leaky_relu,
    linear as linear,
    mish as mish,
    one_hot as one_hot,
    rms_norm as rms_norm,
    rotary_embedding as rotary_embedding,
    scaled_dot_product_attention as scaled_dot_product_attention,
    silu as silu,
    softplus as softplus,
)
from ._optimizers import (
    SGD as SGD,
    AdamW as AdamW,
    Optimizer as Optimizer,
)
from ._windows import (
    adaptive_avg_pool1d as adaptive_avg_pool1d,
    adaptive_avg_pool2d as adaptive_avg_pool2d,
    adaptive_avg_pool3d as adaptive_avg_pool3d,
    adaptive_max_pool1d as adaptive_max_pool1d,
    adaptive_max_pool2d as adaptive_max_pool2d,
    adaptive_max_pool3d as adaptive_max_pool3d,
    avg_pool1d as avg_pool1d,
    avg_pool2d as avg_pool2d,
    avg_pool3d as avg_pool3d,
    conv1d as conv1d,
    conv2d as conv2d,
    conv3d as conv3d,
    conv_transpose1d as conv_transpose1d,
    conv_transpose2d as conv_transpose2d,
    conv_transpose3d as conv_transpose3d,
    max_pool1d as max_pool1d,
    max_pool2d as max_pool2d,
    max_pool3d as max_pool3d,
)
