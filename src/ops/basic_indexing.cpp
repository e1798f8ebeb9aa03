#include <algorithm>

#include "core/text.hpp"
#include "ops/record.hpp"
#include "wgtensor/error.hpp"

namespace wgt {
namespace {

/// Builds a view from left to right, as the items of an index consume the source's axes.
class Indexer {
 public:
  Indexer(const Layout& source, int axes_for_ellipsis)
      : source_(source), axes_for_ellipsis_(axes_for_ellipsis), result_{.offset = source.offset} {}

  void operator()(int64_t position) {
    const int64_t size = source_.shape[axis_];
    if (position < -size || position >= size) {
      throw IndexError(
          text("index {} is out of range for axis {} of shape {}", position, axis_, source_.shape));
    }
    result_.offset += (position < 0 ? position + size : position) * source_.strides[axis_++];
  }

  void operator()(const Slice& slice) {
    if (slice.step == 0) throw ValueError("a slice's step cannot be 0");
    const int64_t size = source_.shape[axis_];
    const int64_t step = std::clamp(slice.step, -size - 1, size + 1);
    const int64_t lowest = step > 0 ? 0 : -1;
    const int64_t highest = lowest + size;
    const auto bound = [&](std::optional<int64_t> given, int64_t absent) {
      return given ? std::clamp(*given < 0 ? *given + size : *given, lowest, highest) : absent;
    };
    const int64_t start = bound(slice.start, step > 0 ? lowest : highest);
    const int64_t stop = bound(slice.stop, step > 0 ? highest : lowest);
    const int64_t distance = std::max<int64_t>(step > 0 ? stop - start : start - stop, 0);
    const int64_t count = ceil_div(distance, std::abs(step));
    const int64_t stride = source_.strides[axis_++];
    if (count > 0) result_.offset += start * stride;
    append(count, count > 1 ? stride * step : stride);
  }

  void operator()(NewAxis /*marker*/) { append(1, 0); }

  void operator()(Ellipsis /*marker*/) {
    for (; axes_for_ellipsis_ > 0; --axes_for_ellipsis_) (*this)(Slice{});
  }

  Layout finish() && {
    (*this)(ellipsis);
    return std::move(result_);
  }

 private:
  void append(int64_t size, int64_t stride) {
    result_.shape.push_back(size);
    result_.strides.push_back(stride);
  }

  const Layout& source_;
  int axes_for_ellipsis_;
  int axis_ = 0;
  Layout result_;
};

template <class Item>
int count_of(std::span<const Index> indices) {
  return static_cast<int>(std::ranges::count_if(
      indices, [](const Index& index) { return std::holds_alternative<Item>(index.item); }));
}

}  // namespace

Array Array::at(std::span<const Index> indices) const {
  const int consumed = count_of<int64_t>(indices) + count_of<Slice>(indices);
  if (consumed > ndim()) {
    throw IndexError(text("{} indices are too many for shape {}", consumed, shape()));
  }
  if (count_of<Ellipsis>(indices) > 1) throw IndexError("an index can have only one ellipsis");
  Indexer indexer(layout_, ndim() - consumed);
  for (const Index& index : indices) std::visit(indexer, index.item);
  Layout layout = std::move(indexer).finish();
  check_shape("index", layout.shape);
  return {cell_, std::move(layout)};
}

}  // namespace wgt
