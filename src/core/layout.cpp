#include "core/layout.hpp"

#include <algorithm>
#include <cstdlib>

namespace wgt {

Layout dense_layout(const Shape& shape, Order order) {
  Layout layout{shape, shape};
  int64_t stride = 1;
  for (int i = 0; i < shape.size(); ++i) {
    const int axis = order == Order::row_major ? shape.size() - 1 - i : i;
    layout.strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return layout;
}

bool is_row_major(const Layout& layout) {
  int64_t expected = 1;
  for (int axis = layout.shape.size() - 1; axis >= 0; --axis) {
    if (layout.shape[axis] > 1 && layout.strides[axis] != expected) return false;
    expected *= layout.shape[axis];
  }
  return true;
}

bool is_broadcast(const Layout& layout) {
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1 && layout.strides[axis] == 0) return true;
  }
  return false;
}

bool may_overlap(const Layout& layout) {
  Dims axes;
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] == 0) return false;
    if (layout.shape[axis] > 1) axes.push_back(axis);
  }
  const auto stride = [&](int64_t axis) { return std::abs(layout.strides[axis]); };
  int64_t reach = 0;
  for (const int64_t axis : sorted_by(axes, stride)) {
    if (stride(axis) <= reach) return true;
    reach += stride(axis) * (layout.shape[axis] - 1);
  }
  return false;
}

Extent extent_of(const Shape& shape, const Strides& strides, int64_t offset) {
  Extent extent{offset, offset};
  for (int axis = 0; axis < shape.size(); ++axis) {
    (strides[axis] < 0 ? extent.lowest : extent.highest) += strides[axis] * (shape[axis] - 1);
  }
  return extent;
}

bool is_addressable(const Layout& layout) {
  const auto is_small = [](int64_t value) {
    return -max_elements <= value && value <= max_elements;
  };
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    int64_t reach = 0;
    if (!is_small(layout.strides[axis]) ||
        __builtin_mul_overflow(layout.strides[axis], layout.shape[axis] - 1, &reach) ||
        !is_small(reach)) {
      return false;
    }
  }
  return is_small(layout.offset);
}

Layout select_axes(const Layout& layout, const Dims& axes) {
  Layout result{.offset = layout.offset};
  for (const int64_t axis : axes) {
    result.shape.push_back(layout.shape[axis]);
    result.strides.push_back(layout.strides[axis]);
  }
  return result;
}

Layout axis_range(const Layout& layout, int first, int last) {
  return {slice_of(layout.shape, first, last), slice_of(layout.strides, first, last),
          layout.offset};
}

Layout stretch(const Layout& layout, const Shape& shape) {
  if (layout.shape == shape) return layout;
  const int added = shape.size() - layout.shape.size();
  Layout result{shape, Strides::filled(shape.size(), 0), layout.offset};
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] == shape[added + axis]) {
      result.strides[added + axis] = layout.strides[axis];
    }
  }
  return result;
}

Layout merge_axes(const Layout& layout) {
  Layout result{.offset = layout.offset};
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    const int64_t size = layout.shape[axis];
    const int64_t stride = layout.strides[axis];
    if (size == 1) continue;
    if (!result.shape.empty() && result.strides.back() == stride * size) {
      result.shape.back() *= size;
      result.strides.back() = stride;
    } else {
      result.shape.push_back(size);
      result.strides.push_back(stride);
    }
  }
  return result;
}

std::optional<Layout> compose(const Layout& outer, const Layout& inner) {
  const Layout target = merge_axes(inner);
  const int rank = target.shape.size();
  const Strides place_values = dense_layout(target.shape).strides;
  Layout result{outer.shape, Strides::filled(outer.shape.size(), 0), target.offset};

  // Positions are numbers with one digit per target axis. Strides survive if no digit carries.
  Dims lowest;
  for (int digit = 0; digit < rank; ++digit) {
    lowest.push_back(outer.offset / place_values[digit] % target.shape[digit]);
    result.offset += lowest[digit] * target.strides[digit];
  }
  Dims highest = lowest;
  for (int axis = 0; axis < outer.shape.size(); ++axis) {
    const int64_t stride = outer.strides[axis];
    if (outer.shape[axis] == 1 || stride == 0) continue;
    int digit = 0;
    while (digit < rank && place_values[digit] > std::abs(stride)) ++digit;
    if (digit == rank || stride % place_values[digit] != 0) return std::nullopt;
    const int64_t step = stride / place_values[digit];
    (step < 0 ? lowest : highest)[digit] += step * (outer.shape[axis] - 1);
    if (lowest[digit] < 0 || highest[digit] >= target.shape[digit]) return std::nullopt;
    result.strides[axis] = step * target.strides[digit];
  }
  return result;
}

}  // namespace wgt
