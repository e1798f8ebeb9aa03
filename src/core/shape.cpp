#include "core/shape.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "wgtensor/error.hpp"

namespace wgt {

Dims::Dims(const int64_t* first, const int64_t* last) {
  for (; first != last; ++first) push_back(*first);
}

Dims Dims::filled(int size, int64_t value) {
  Dims dims;
  for (int i = 0; i < size; ++i) dims.push_back(value);
  return dims;
}

void Dims::push_back(int64_t value) {
  if (size_ < local_capacity) {
    local_[size_] = value;
  } else {
    if (size_ == local_capacity) spilled_.assign(local_.begin(), local_.end());
    spilled_.push_back(value);
  }
  ++size_;
}

bool operator==(const Dims& a, const Dims& b) { return std::ranges::equal(a, b); }

std::string to_string(const Dims& dims) {
  std::vector<std::string> items;
  for (const int64_t item : dims) items.push_back(std::to_string(item));
  return text(dims.size() == 1 ? "({},)" : "({})", join(items, ", "));
}

int64_t element_count(const Shape& shape) {
  int64_t count = 1;
  for (const int64_t size : shape) count *= size;
  return count;
}

void check_shape(std::string_view operation, const Shape& shape) {
  if (shape.size() > max_rank) {
    throw ShapeError(text("{}: {} axes are too many; an array has at most {}", operation,
                          shape.size(), max_rank));
  }
  int64_t count = 1;
  for (const int64_t size : shape) {
    if (size < 0) throw ShapeError(text("{}: the shape {} has a negative size", operation, shape));
    // Empty axes count as 1, since the strides of an empty array must not overflow either.
    if (__builtin_mul_overflow(count, std::max<int64_t>(size, 1), &count) || count > max_elements) {
      throw ShapeError(text("{}: the shape {} has more than 2^56 elements", operation, shape));
    }
  }
}

Dims slice_of(const Dims& dims, int first, int last) {
  return {dims.begin() + first, dims.begin() + last};
}

Dims joined(Dims a, const Dims& b) {
  for (const int64_t item : b) a.push_back(item);
  return a;
}

Dims spliced(const Dims& dims, int first, int last, const Dims& items) {
  return joined(joined(slice_of(dims, 0, first), items), slice_of(dims, last, dims.size()));
}

Shape broadcast_shapes(std::string_view operation, const Shape& a, const Shape& b) {
  const bool a_is_longer = a.size() >= b.size();
  const Shape& shorter = a_is_longer ? b : a;
  Shape result = a_is_longer ? a : b;
  for (int axis = 0; axis < shorter.size(); ++axis) {
    int64_t& size = result[result.size() - shorter.size() + axis];
    if (size == 1) {
      size = shorter[axis];
    } else if (shorter[axis] != 1 && shorter[axis] != size) {
      throw ShapeError(text("{}: cannot broadcast {} with {}: the sizes {} and {} differ",
                            operation, a, b, a_is_longer ? size : shorter[axis],
                            a_is_longer ? shorter[axis] : size));
    }
  }
  check_shape(operation, result);
  return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() &&
         std::equal(from.begin(), from.end(), to.end() - from.size(),
                    [](int64_t given, int64_t wanted) { return given == wanted || given == 1; });
}

int normalize_axis(std::string_view operation, int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    throw AxisError(text("{}: axis {} is out of range for {} dimensions", operation, axis, rank));
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Dims axes_between(int first, int last) {
  Dims axes;
  for (int axis = first; axis < last; ++axis) axes.push_back(axis);
  return axes;
}

Dims normalize_axes(std::string_view operation, const Axes& axes, int rank) {
  const std::optional<Dims>& listed = axes.listed();
  if (!listed) return axes_between(0, rank);
  Dims result;
  for (const int64_t given : *listed) {
    const int axis = normalize_axis(operation, given, rank);
    if (contains(result, axis)) {
      throw ShapeError(text("{}: the axes {} name axis {} twice", operation, *listed, axis));
    }
    result.push_back(axis);
  }
  return result;
}

bool contains(const Dims& dims, int64_t value) {
  return std::ranges::find(dims, value) != dims.end();
}

// Each use of `std::stable_sort` would add a kilobyte to the web build.
Dims sorted_by(Dims items, const std::function<int64_t(int64_t)>& key) {
  for (int next = 1; next < items.size(); ++next) {
    for (int i = next; i > 0 && key(items[i]) < key(items[i - 1]); --i) {
      std::swap(items[i], items[i - 1]);
    }
  }
  return items;
}

}  // namespace wgt
