// The functions of reduction.hpp that keep their axis.

#include "core/text.hpp"
#include "ops/movement.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt {

using namespace ops;

namespace {

Array with_size(const Array& item, const Array& x, int axis, int64_t size) {
  Shape shape = x.shape();
  shape[axis] = size;
  return broadcast_to(item, shape);
}

Array cumulative(std::string_view operation, Op op, const Array& x, std::optional<int64_t> axis,
                 std::optional<Dtype> dtype, bool include_initial) {
  if (!axis && x.ndim() > 1) {
    throw ValueError(text("{}: shape {} needs an axis", operation, x.shape()));
  }
  const Array terms = x.ndim() == 0 ? reshape(x, 1) : x;
  const int position = normalize_axis(operation, axis.value_or(0), terms.ndim());
  const Dtype result = dtype.value_or(dtype_of_sum(x.dtype()));
  check_arithmetic(operation, result, x.device());
  if (is_floating(result)) check_not_exact(operation);
  Array totals =
      as(scan(op, as(as(terms, result), graph::accumulator_of(result, false)), position), result);
  if (!include_initial) return totals;
  const Array initial = constant({}, op == Op::multiply, result, x.device());
  return concat({with_size(initial, totals, position, 1), totals}, position);
}

}  // namespace

Array cumulative_sum(const Array& x, std::optional<int64_t> axis, std::optional<Dtype> dtype,
                     bool include_initial) {
  return cumulative("cumulative_sum", Op::add, x, axis, dtype, include_initial);
}

Array cumulative_prod(const Array& x, std::optional<int64_t> axis, std::optional<Dtype> dtype,
                      bool include_initial) {
  return cumulative("cumulative_prod", Op::multiply, x, axis, dtype, include_initial);
}

Array diff(const Array& x, int64_t axis, int64_t n, const std::optional<Operand>& prepend,
           const std::optional<Operand>& append) {
  const int position = normalize_axis("diff", axis, x.ndim());
  if (n < 0) throw ValueError(text("diff: the order {} is negative", n));
  const auto end_piece = [&](const Operand& given) {
    const Array piece = as_array("diff", given, common_dtype("diff", {x, given}), x.device());
    return piece.ndim() == 0 ? with_size(piece, x, position, 1) : piece;
  };
  Array result = copy(x);
  if (prepend) result = concat({end_piece(*prepend), result}, position);
  if (append) result = concat({result, end_piece(*append)}, position);
  for (; n > 0 && result.shape()[position] > 0; --n) {
    const Array later = slice_along(result, position, {1});
    const Array earlier = slice_along(result, position, {0, -1});
    result = result.dtype() == bool_ ? later != earlier : later - earlier;
  }
  return result;
}

}  // namespace wgt
