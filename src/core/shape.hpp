#pragma once

#include <functional>
#include <string_view>

#include "wgtensor/axes.hpp"
#include "wgtensor/shape.hpp"

namespace wgt {

constexpr int64_t ceil_div(int64_t a, int64_t b) { return (a + b - 1) / b; }
constexpr int64_t round_up(int64_t a, int64_t multiple) { return ceil_div(a, multiple) * multiple; }

/// No array has more elements, so neither a byte count nor a sum of two can overflow.
inline constexpr int64_t max_elements = int64_t{1} << 56;

/// The product of the sizes, for a shape that has passed `check_shape`.
int64_t element_count(const Shape& shape);

/// Throws `ShapeError` for a negative size, too many axes or too many elements.
void check_shape(std::string_view operation, const Shape& shape);

/// The axes from `first` up to `last`.
Dims axes_between(int first, int last);

/// The items from `first` up to `last`.
Dims slice_of(const Dims& dims, int first, int last);
Dims joined(Dims a, const Dims& b);

/// `dims` with `items` in place of those from `first` up to `last`.
Dims spliced(const Dims& dims, int first, int last, const Dims& items);

/// The shape that `a` and `b` broadcast to. Throws `ShapeError` if there is none.
Shape broadcast_shapes(std::string_view operation, const Shape& a, const Shape& b);

/// Whether repeating the elements of `from` can fill `to`.
bool broadcasts_to(const Shape& from, const Shape& to);

/// `axis` counted from the front. Throws `AxisError` if it is out of range.
int normalize_axis(std::string_view operation, int64_t axis, int rank);

/// The axes counted from the front, in the order given. Throws `ShapeError` if one repeats.
Dims normalize_axes(std::string_view operation, const Axes& axes, int rank);

bool contains(const Dims& dims, int64_t value);

/// In ascending order of their keys, and stably. The time is quadratic in the worst case.
Dims sorted_by(Dims items, const std::function<int64_t(int64_t)>& key);

}  // namespace wgt
