#pragma once

#include "wgtensor/random.hpp"

// The operations of neural networks. Arguments and layouts are those of PyTorch's functional API.
// Half types are computed in float32. They round once, and again where a bias is added to a
// product.
namespace wgt::nn {

using MaybeArray = std::optional<Array>;

Array gelu(const Array& x, bool approximate_by_tanh = false);
Array silu(const Array& x);
Array elu(const Array& x, double alpha = 1);
Array leaky_relu(const Array& x, double negative_slope = 0.01);
Array hardswish(const Array& x);
Array mish(const Array& x);
Array softplus(const Array& x, double beta = 1, double threshold = 20);

/// `x @ weight.T + bias`.
Array linear(const Array& x, const Array& weight, const MaybeArray& bias = {});

/// Over the last axes, which have `normalized_shape`.
Array layer_norm(const Array& x, const Shape& normalized_shape, const MaybeArray& weight = {},
                 const MaybeArray& bias = {}, double eps = 1e-5);
/// Unless it is given, `eps` is the epsilon of the dtype in which the sum is formed.
Array rms_norm(const Array& x, const Shape& normalized_shape, const MaybeArray& weight = {},
               std::optional<double> eps = {});
/// `x` is (batch, channels, ...), here and below.
Array group_norm(const Array& x, int64_t groups, const MaybeArray& weight = {},
                 const MaybeArray& bias = {}, double eps = 1e-5);
/// In training it uses the batch's statistics, and writes their averages to the running ones.
Array batch_norm(const Array& x, const MaybeArray& running_mean, const MaybeArray& running_var,
                 const MaybeArray& weight = {}, const MaybeArray& bias = {}, bool training = false,
                 double momentum = 0.1, double eps = 1e-5);

/// Rows of a matrix. A negative index is out of range. The row `padding_index` gets no gradient.
Array embedding(const Array& indices, const Array& weight,
                std::optional<int64_t> padding_index = {});
/// int64, with a new last axis.
Array one_hot(const Array& indices, int64_t classes);

enum class LossReduction : uint8_t { none, mean, sum };

struct CrossEntropyOptions {
  MaybeArray weight;  ///< For each class
  int64_t ignore_index = -100;
  LossReduction reduction = LossReduction::mean;
  double label_smoothing = 0;
};

/// The classes are axis 1 of `logits`, or its only one. `target` holds classes, or probabilities.
Array cross_entropy(const Array& logits, const Array& target,
                    const CrossEntropyOptions& options = {});

/// Zeroes each element with probability `p`, and scales the others by `1 / (1 - p)`.
Array dropout(const Array& x, double p, random::Generator& generator);

/// Turns pairs of features in the last axis by angles of `position / base^(2 pair / features)`.
/// `positions` broadcasts to the other axes. A pair has one of each half, or else two neighbours.
Array rotary_embedding(const Array& x, const Array& positions, double base = 10000,
                       bool interleaved = false);

/// Each list has one number for every spatial axis, or one for all.
struct ConvOptions {
  Dims stride = 1;
  Dims padding = 0;
  Dims dilation = 1;
  int64_t groups = 1;
  bool pads_to_same = false;  ///< In place of `padding`, for a stride of 1
  Dims output_padding = 0;    ///< Only for the transpose
};

/// `x` is ([batch,] channels, spatial...), and `weight` (outputs, channels / groups, spatial...).
Array conv(const Array& x, const Array& weight, const MaybeArray& bias = {},
           const ConvOptions& options = {});
/// `weight` is (channels, outputs / groups, spatial...).
Array conv_transpose(const Array& x, const Array& weight, const MaybeArray& bias = {},
                     const ConvOptions& options = {});

/// The pools work on the last axes of `x`, one for each number in `size`.
struct PoolOptions {
  std::optional<Dims> stride;  ///< The size, unless it is given
  Dims padding = 0;
  Dims dilation = 1;
  bool ceil_mode = false;
  bool count_include_pad = true;
};

Array max_pool(const Array& x, const Dims& size, const PoolOptions& options = {});
Array avg_pool(const Array& x, const Dims& size, const PoolOptions& options = {});
/// Here `size` is that of the result.
Array adaptive_max_pool(const Array& x, const Dims& size);
Array adaptive_avg_pool(const Array& x, const Dims& size);

struct AttentionOptions {
  /// Broadcasts to (..., queries, keys): true where a key takes part, or floats to add.
  MaybeArray mask;
  /// Query `i` sees the keys up to `i`. With `key_length`, the last query sees the last key.
  bool is_causal = false;
  std::optional<double> scale;
  /// Whether runs of query heads may share a head of keys and values.
  bool enable_gqa = false;
  /// One integer: how many of the keys exist, as in a cache. The rest may hold anything.
  MaybeArray key_length;
};

/// `softmax(query @ key.mT * scale + mask) @ value`, for (..., heads, sequence, features). A query
/// that sees no key gives zeros. It and its gradient take memory linear in the sequence's length.
Array scaled_dot_product_attention(const Array& query, const Array& key, const Array& value,
                                   const AttentionOptions& options = {});

}  // namespace wgt::nn
