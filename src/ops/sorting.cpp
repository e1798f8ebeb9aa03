#include "wgtensor/sorting.hpp"

#include <bit>
#include <utility>

#include "core/text.hpp"
#include "device/tape.hpp"
#include "ops/movement.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt {

using namespace ops;

namespace {

/// An unsigned integer that orders as a real number does. It needs no float64 arithmetic.
Array order_key(const Array& x) {
  if (itemsize(x.dtype()) <= 4) {
    const Array key = apply_as_is(Op::sort_key, uint32, {x});
    return is_floating(x.dtype()) ? key - 1 : key;  // NaN wraps from first to last.
  }
  constexpr uint64_t sign = uint64_t{1} << 63;
  if (x.dtype() == uint64) return x;
  const Array bits = reinterpret(x, uint64);
  if (x.dtype() == int64) return bits ^ sign;
  const Array size = bits & ~sign;
  return where(size > 0x7ff0000000000000U, UINT64_MAX,
               where(bits >= sign, sign - size, sign + size));
}

/// The uint32 words by which elements are ordered, the least significant first.
std::vector<Array> key_words(const Array& x) {
  std::vector<Array> words;
  for (const Array& part : is_complex(x.dtype()) ? std::vector{imag(x), real(x)} : std::vector{x}) {
    const Array key = order_key(part);
    words.push_back(as(key, uint32));
    if (key.dtype() == uint64) words.push_back(astype(key >> 32, uint32));
  }
  return words;
}

/// For a matrix that is a whole new node.
Array sorted_rows(const Array& items) {
  graph::NodePtr node = make_node(graph::NodeKind::sort, items.dtype(), items.shape());
  node->inputs = {device::edge_of(items)};
  return record(items.device(), std::move(node));
}

/// The stable order of each row of a matrix of words.
Array order_of_rows(const Array& words) {
  const Array positions = iota(words.shape()[1], uint32, words.device());
  return astype(sorted_rows(apply_as_is(Op::join_words, uint64, {words, positions})), uint32);
}

Array order_along(std::string_view operation, const Array& x, int axis, bool descending) {
  const int64_t length = x.shape()[axis];
  if (x.size() == 0 || length == 1) return constant(x.shape(), 0, uint32, x.device());
  if (!std::in_range<int32_t>(length)) {
    throw MemoryError(
        text("{}: a row of {} elements is too long; the limit is 2^31", operation, length));
  }
  const Array moved = moveaxis(x, axis, -1);
  std::optional<Array> order;
  for (const Array& word : key_words(reshape(moved, {-1, length}))) {
    const Array key = descending ? ~word : word;
    order = order ? pick_along(*order, order_of_rows(pick_along(key, *order, 1)), 1)
                  : order_of_rows(key);
  }
  return moveaxis(reshape(order.value_or(x), moved.shape()), -1, axis);
}

/// How many of `length` sorted items precede each value. `precedes` is given their positions.
Array count_preceding(int64_t length, const Array& values,
                      const std::function<Array(const Array&)>& precedes) {
  Array count =
      constant(values.shape(), 0, std::in_range<int32_t>(length) ? uint32 : int64, values.device());
  for (auto step = std::bit_floor(static_cast<uint64_t>(length)); step > 0; step /= 2) {
    const Array further = minimum(count + step, length);
    count = where(precedes(further - 1), further, count);
  }
  return count;
}

/// Whether `a` comes before `b`, given the words of their keys.
Array words_precede(const std::vector<Array>& a, const std::vector<Array>& b) {
  Array result = a[0] < b[0];
  for (size_t i = 1; i < a.size(); ++i) result = where(a[i] == b[i], result, a[i] < b[i]);
  return result;
}

Array search(const Array& sorted, const Array& values, Side side) {
  const std::vector<Array> wanted = key_words(values);
  return count_preceding(sorted.size(), values, [&](const Array& positions) {
    const std::vector<Array> found = key_words(reshape(pick(sorted, positions), positions.shape()));
    return side == Side::left ? words_precede(found, wanted) : !words_precede(wanted, found);
  });
}

}  // namespace

Array sort(const Array& x, int64_t axis, bool descending) {
  const int position = normalize_axis("sort", axis, x.ndim());
  const int64_t length = x.shape()[position];
  if (itemsize(x.dtype()) > 4 || x.size() == 0 || length == 1 || !std::in_range<int32_t>(length) ||
      device::Tape::is_recording()) {
    return pick_along(x, order_along("sort", x, position, descending), position);
  }
  // Words are sorted with no positions. Reversed before and after, equal ones keep their order.
  const auto turned = [&](const Array& rows) { return descending ? flip(rows, -1) : rows; };
  const Array moved = turned(moveaxis(x, position, -1));
  const Dtype word = is_floating(x.dtype()) ? float32 : x.dtype() == uint32 ? uint32 : int32;
  const Array sorted = sorted_rows(apply_as_is(Op::cast, word, {reshape(moved, {-1, length})}));
  const Array result = moveaxis(turned(reshape(sorted, moved.shape())), -1, position);
  return is_row_major(result.layout()) ? as(result, x.dtype()) : copy(as(result, x.dtype()));
}

Array argsort(const Array& x, int64_t axis, bool descending) {
  return astype(order_along("argsort", x, normalize_axis("argsort", axis, x.ndim()), descending),
                int64);
}

TopK top_k(const Array& x, int64_t k, int64_t axis, bool largest) {
  const int position = normalize_axis("top_k", axis, x.ndim());
  if (k < 0 || k > x.shape()[position]) {
    throw ValueError(
        text("top_k: axis {} of shape {} does not have {} elements", position, x.shape(), k));
  }
  const Array best = slice_along(order_along("top_k", x, position, largest), position, {0, k});
  return {pick_along(x, best, position), astype(best, int64)};
}

Array searchsorted(const Array& sorted, const Operand& values, Side side,
                   const std::optional<Array>& sorter) {
  if (sorted.ndim() != 1 || (sorter && sorter->shape() != sorted.shape())) {
    throw ShapeError(
        text("searchsorted: it needs a vector, and any sorter of the same shape, not {}",
             sorted.shape()));
  }
  // Comparing integers with a plain number is exact, where converting either might not be.
  if (values.array() == nullptr && is_integer(kind_of(sorted.dtype()))) {
    return sorted.size() - count_nonzero(side == Side::left ? sorted >= values : sorted > values);
  }
  const Device device = common_device("searchsorted", {sorted, values});
  const Dtype dtype = common_dtype("searchsorted", {sorted, values});
  const Array table = as(sorter ? take(sorted, *sorter) : sorted, dtype);
  return astype(search(table, as_array("searchsorted", values, dtype, device), side), int64);
}

Unique unique_all(const Array& x) {
  const Array flat = reshape(x, -1);
  const Array order = order_along("unique", flat, 0, false);
  const Array sorted = pick(flat, order);
  const Array first = ones(std::min<int64_t>(x.size(), 1), bool_, x.device());
  const Array is_new = concat({first, sorted[Slice{1}] != sorted[Slice{0, -1}]});
  const Array starts = compress(is_new, iota(x.size(), int64, x.device()));
  const Array ends = concat({starts, full(1, x.size(), int64, x.device())})[Slice{1}];
  // Sorting the order inverts it, and unlike a write it waits until it is needed.
  const Array groups =
      pick(scan(Op::add, astype(is_new, int64), 0) - 1, order_along("unique", order, 0, false));
  return {pick(sorted, starts), astype(pick(order, starts), int64), reshape(groups, x.shape()),
          ends - starts};
}

Array isin(const Operand& elements, const Operand& candidates, bool invert) {
  if (elements.array() == nullptr || candidates.array() == nullptr) {
    const Array matches =
        candidates.array() == nullptr ? elements == candidates : any(candidates == elements);
    return invert ? !matches : matches;
  }
  const Device device = common_device("isin", {elements, candidates});
  const Dtype dtype = common_dtype("isin", {elements, candidates});
  const Array x = as_array("isin", elements, dtype, device);
  const Array sorted = sort(reshape(as_array("isin", candidates, dtype, device), -1));
  if (sorted.size() == 0) return full(x.shape(), invert, bool_, device);
  const Array nearest =
      reshape(pick(sorted, minimum(search(sorted, x, Side::left), sorted.size() - 1)), x.shape());
  return invert ? nearest != x : nearest == x;
}

}  // namespace wgt
