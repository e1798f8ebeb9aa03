#include "nn/floats.hpp"
#include "ops/movement.hpp"
#include "ops/selection.hpp"

namespace wgt::nn {

using namespace ops;

Array linear(const Array& x, const Array& weight, const MaybeArray& bias) {
  if (weight.ndim() != 2 || x.ndim() == 0 || x.shape().back() != weight.shape()[1]) {
    throw ShapeError(
        text("linear: shape {} does not suit a weight of {}, which is (outputs, inputs)", x.shape(),
             weight.shape()));
  }
  require_shape("linear", "the bias", bias, weight.shape()[0]);
  const Array product = matmul(x, weight.T());
  return bias ? product + *bias : product;
}

Array embedding(const Array& indices, const Array& weight, std::optional<int64_t> padding_index) {
  if (weight.ndim() != 2 || weight.shape()[0] == 0) {
    throw ShapeError(
        text("embedding: a weight of shape {} is not a matrix with rows", weight.shape()));
  }
  check_same_device("embedding", indices, weight);
  const int64_t count = weight.shape()[0];
  if (padding_index && (*padding_index < -count || *padding_index >= count)) {
    throw IndexError(
        text("embedding: the padding index {} is not one of {} rows", *padding_index, count));
  }
  const Array rows = checked_integers("embedding", indices, 0, count - 1, text("{} rows", count));
  const auto look_up = [&](const Arrays& table) {
    return Arrays{reshape(pick(table[0], rows), joined(rows.shape(), weight.shape()[1]))};
  };
  // The general rule would sort every element, not every row.
  const auto add_rows = [=](const Arrays& table, const Arrays&, const Arrays& cotangents) {
    const Array total = zeros(table[0].shape(), table[0].dtype(), table[0].device());
    scatter_add(total, {rows}, cotangents[0]);
    if (padding_index) total[*padding_index] = 0;
    return Arrays{total};
  };
  return with_gradient(look_up, {weight}, add_rows)[0];
}

Array one_hot(const Array& indices, int64_t classes) {
  if (classes < 1) throw ValueError(text("one_hot: there cannot be {} classes", classes));
  const Array checked =
      checked_integers("one_hot", indices, 0, classes - 1, text("{} classes", classes));
  return astype(expand_dims(checked, -1) == arange(classes, int64, indices.device()), int64);
}

Array dropout(const Array& x, double p, random::Generator& generator) {
  require_fraction("dropout", "the probability", p);
  const Array w = widened("dropout", x);
  if (p == 0) return copy(x);
  const Array draws = generator.uniform(x.shape());
  check_same_device("dropout", x, draws);
  return as(where(draws < p, 0, w * (p == 1 ? 0 : 1 / (1 - p))), x.dtype());
}

Array rotary_embedding(const Array& x, const Array& positions, double base, bool interleaved) {
  const Array w = widened("rotary_embedding", x);
  const Shape others = slice_of(x.shape(), 0, std::max(x.ndim() - 1, 0));
  if (x.ndim() == 0 || x.shape().back() % 2 != 0 || !broadcasts_to(positions.shape(), others)) {
    throw ShapeError(
        text("rotary_embedding: shape {} needs an even last axis, and others that positions of {} "
             "broadcast to",
             x.shape(), positions.shape()));
  }
  if (!(base > 0)) throw ValueError("rotary_embedding: the base must be positive");
  const int64_t half = x.shape().back() / 2;
  const Shape pair_numbers = interleaved ? Shape{half, 1} : Shape{1, half};
  const Array steps = as(iota(pair_numbers, uint32, x.device()), w.dtype());
  const Array angles = expand_dims(as(positions, w.dtype()), {-2, -1}) *
                       pow(base, steps / -static_cast<double>(half));
  // The first of a pair loses a part of the second, and the second gains a part of the first.
  const Array signs =
      as(iota(interleaved ? Shape{1, 2} : Shape{2, 1}, uint32, x.device()), w.dtype()) * 2 - 1;
  const Array pairs = reshape(w, joined(others, interleaved ? Shape{half, 2} : Shape{2, half}));
  const Array turned =
      pairs * cos(angles) + flip(pairs, interleaved ? -1 : -2) * (sin(angles) * signs);
  return as(reshape(turned, x.shape()), x.dtype());
}

}  // namespace wgt::nn
