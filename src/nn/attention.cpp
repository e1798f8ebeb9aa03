#include "nn/attention.hpp"

#include <cmath>
#include <tuple>

#include "core/element.hpp"
#include "device/tape.hpp"
#include "nn/floats.hpp"
#include "ops/promotion.hpp"
#include "ops/selection.hpp"

namespace wgt::nn {

using namespace ops;

namespace {

constexpr std::string_view operation = "scaled_dot_product_attention";
constexpr int sequence_axis = 3;

/// More scores than this are formed a block of queries at a time.
constexpr int64_t max_scores = 1 << 24;

/// Whether each query sees each key, or nothing if all do.
MaybeArray visible_keys(const Attention& a) {
  const Array keys = iota(a.keys(), int32, a.key.device());
  if (!a.is_causal) return a.key_length ? MaybeArray(keys < *a.key_length) : std::nullopt;
  const Array last = iota({a.queries(), 1}, int32, a.key.device()) + a.first_query;
  return keys <= (a.key_length ? last + (*a.key_length - a.all_queries) : last);
}

Array attend_at_once(const Attention& a) {
  // What lies past the length may be NaN, which not even a weight of 0 would hide.
  const auto existing = [&](const Array& x) {
    return a.key_length ? where(iota({a.keys(), 1}, int32, x.device()) < *a.key_length,
                                widened(operation, x), 0)
                        : widened(operation, x);
  };
  Array scores = matmul(widened(operation, a.query), existing(a.key).mT()) * a.scale;
  if (a.bias) scores = scores + as(*a.bias, scores.dtype());
  if (const MaybeArray is_visible = visible_keys(a)) {
    scores = where(*is_visible, scores, lowest_value(float32));
  }
  // Where no key is seen, the shift stays finite and the weights are all 0.
  const auto shift = [&] {
    const device::Tape::Scope untaped(nullptr);
    const Array greatest = max(scores, -1, true);
    return where(greatest == lowest_value(float32), 0, greatest);
  };
  const Array weights = exp(scores - shift());
  const Array total = sum(weights, -1, true);
  return as(matmul(weights * reciprocal(where(total == 0, 1, total)), existing(a.value)),
            a.query.dtype());
}

/// The runs of queries whose scores fit.
std::vector<Slice> blocks_of(const Attention& a) {
  const int64_t row = element_count(slice_of(a.query.shape(), 0, sequence_axis)) * a.keys();
  const int64_t step = std::max<int64_t>(max_scores / row, 1);
  std::vector<Slice> blocks;
  for (int64_t first = 0; first < a.queries(); first += step) {
    blocks.push_back({first, first + step});
  }
  return blocks;
}

/// `arrays` are the query, the key, the value and any bias.
Attention with_arrays(Attention a, const Arrays& arrays) {
  std::tie(a.query, a.key, a.value) = std::tie(arrays[0], arrays[1], arrays[2]);
  if (a.bias) a.bias = arrays[3];
  return a;
}

bool varies_by_query(const Arrays& arrays, size_t i) {
  return i == 0 || (i == 3 && arrays[3].shape()[sequence_axis] > 1);
}

Arrays block_of(Arrays arrays, const Slice& block) {
  for (size_t i = 0; i < arrays.size(); ++i) {
    if (varies_by_query(arrays, i)) arrays[i] = slice_along(arrays[i], sequence_axis, block);
  }
  return arrays;
}

Array attend_to_block(Attention a, const Arrays& arrays, const Slice& block) {
  a.first_query = block.start.value_or(0);
  return attend_at_once(with_arrays(std::move(a), arrays));
}

Array attend_in_blocks(const Attention& a, const Arrays& arrays) {
  Arrays parts;
  const std::vector<Slice> blocks = blocks_of(a);
  if (blocks.size() == 1) return attend_at_once(with_arrays(a, arrays));
  for (const Slice& block : blocks) {
    parts.push_back(attend_to_block(a, block_of(arrays, block), block));
    // Otherwise one plan would hold the scores of several blocks at once.
    eval(parts.back());
  }
  return concat(parts, sequence_axis);
}

/// Forms each block's scores again, so that none need be kept.
Arrays gradients_in_blocks(const Attention& a, const Arrays& arrays, const Array& cotangent) {
  std::vector<Arrays> parts(arrays.size());
  for (const Slice& block : blocks_of(a)) {
    const auto attend = [&](const Arrays& given) {
      return Arrays{attend_to_block(a, given, block)};
    };
    const Arrays found = vjp(attend, block_of(arrays, block))
                             .pull_back({slice_along(cotangent, sequence_axis, block)});
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (varies_by_query(arrays, i) || parts[i].empty()) {
        parts[i].push_back(found[i]);
      } else {
        parts[i][0] = parts[i][0] + found[i];
      }
    }
    // Otherwise the first gradient would keep the scores of all blocks for the others.
    eval(Arrays{parts[0].back(), parts[1][0], parts[2][0]});
  }
  Arrays gradients;
  for (const Arrays& list : parts) {
    gradients.push_back(list.size() == 1 ? list[0] : concat(list, sequence_axis));
  }
  return gradients;
}

Array attend(const Attention& a) {
  Arrays arrays{a.query, a.key, a.value};
  if (a.bias) arrays.push_back(*a.bias);
  // Scores that fit may as well be kept for the gradient.
  if (device::Tape::is_recording() && blocks_of(a).size() == 1) return attend_at_once(a);
  const auto forward = [&](const Arrays& given) {
    const MaybeArray fused = attend_in_kernel(with_arrays(a, given));
    return Arrays{fused ? *fused : attend_in_blocks(a, given)};
  };
  const auto backward = [a](const Arrays& given, const Arrays&, const Arrays& cotangents) {
    return gradients_in_blocks(a, given, cotangents[0]);
  };
  return with_gradient(forward, arrays, backward)[0];
}

/// The axes before the last three, which is no axis if there are fewer.
Shape batch_of(const Array& x) { return slice_of(x.shape(), 0, std::max(x.ndim() - 3, 0)); }
int64_t heads_of(const Array& x) { return x.ndim() < 3 ? 1 : x.shape()[x.ndim() - 3]; }

/// Broadcast, and with the axes of `Attention`.
Array arranged(const Array& x, const Shape& batch, int64_t heads, int64_t sharers) {
  const Shape matrix = slice_of(x.shape(), x.ndim() - 2, x.ndim());
  return reshape(broadcast_to(x, joined(joined(batch, heads * sharers), matrix)),
                 joined({element_count(batch), heads, sharers}, matrix));
}

/// It keeps the axes of size 1 that it can, so that nothing quadratic is stored.
Array bias_from(const Array& mask, const Shape& scores, const Shape& batch, int64_t heads,
                int64_t sharers) {
  if (!broadcasts_to(mask.shape(), scores)) {
    throw ShapeError(
        text("{}: a mask of shape {} does not broadcast to {}", operation, mask.shape(), scores));
  }
  if (mask.dtype() != bool_) require_floats(operation, mask);
  const Array floats = mask.dtype() == bool_ ? where(mask, 0.0, lowest_value(float32)) : mask;
  const Array whole =
      reshape(floats, joined(Shape::filled(batch.size() + 3 - mask.ndim(), 1), mask.shape()));
  const bool has_heads = heads_of(whole) > 1;
  return arranged(whole, element_count(batch_of(whole)) == 1 ? batch_of(whole) : batch,
                  has_heads ? heads : 1, has_heads ? sharers : 1);
}

Array checked_length(const Array& length, const Array& key) {
  check_same_device(operation, length, key);
  if (length.size() != 1) {
    throw ShapeError(
        text("{}: the key length has shape {}, not one element", operation, length.shape()));
  }
  const int64_t keys = key.shape()[key.ndim() - 2];
  return as(checked_integers(operation, reshape(length, {}), 0, keys,
                             text("the length of {} keys", keys)),
            int32);
}

}  // namespace

Array scaled_dot_product_attention(const Array& query, const Array& key, const Array& value,
                                   const AttentionOptions& options) {
  const auto refuse = [&](std::string_view reason) {
    return ShapeError(text("{}: the query {}, key {} and value {} {}", operation, query.shape(),
                           key.shape(), value.shape(), reason));
  };
  if (std::min({query.ndim(), key.ndim(), value.ndim()}) < 2) throw refuse("each need two axes");
  const int64_t queries = query.shape()[query.ndim() - 2];
  const int64_t keys = key.shape()[key.ndim() - 2];
  if (query.shape().back() != key.shape().back() || keys != value.shape()[value.ndim() - 2]) {
    throw refuse("differ in features or in length");
  }
  if (std::max(queries, keys) > INT32_MAX) throw refuse("have a sequence of over 2^31 - 1");
  const int64_t heads = broadcast_shapes(operation, heads_of(key), heads_of(value))[0];
  const int64_t all_heads = heads_of(query) == 1 ? heads : heads_of(query);
  if (heads == 0 || all_heads % heads != 0 ||
      (all_heads != heads && heads > 1 && !options.enable_gqa)) {
    throw refuse("differ in heads; with enable_gqa, those of the query may be a multiple");
  }
  const Shape batch = broadcast_shapes(operation, batch_of(query),
                                       broadcast_shapes(operation, batch_of(key), batch_of(value)));
  const bool has_heads = std::max({query.ndim(), key.ndim(), value.ndim()}) > 2;
  const Shape rows = has_heads ? joined(batch, {all_heads, queries}) : queries;
  const Device device = common_device(operation, {query, key, value, options.mask.value_or(query)});
  const Dtype dtype = common_dtype(operation, {query, key, value});
  for (const Array* x : {&query, &key, &value}) require_floats(operation, *x);

  const int64_t sharers = all_heads / heads;
  Attention attention{
      .query = arranged(as(query, dtype), batch, heads, sharers),
      .key = arranged(as(key, dtype), batch, heads, 1),
      .value = arranged(as(value, dtype), batch, heads, 1),
      .is_causal = options.is_causal,
      .scale = options.scale.value_or(
          1 / std::sqrt(std::max<double>(static_cast<double>(query.shape().back()), 1))),
      .all_queries = queries};
  if (options.mask) {
    attention.bias = bias_from(*options.mask, joined(rows, keys), batch, heads, sharers);
  }
  if (options.key_length) attention.key_length = checked_length(*options.key_length, key);
  const Shape shape = joined(rows, value.shape().back());
  return keys == 0 || element_count(shape) == 0 ? zeros(shape, dtype, device)
                                                : reshape(attend(attention), shape);
}

}  // namespace wgt::nn
