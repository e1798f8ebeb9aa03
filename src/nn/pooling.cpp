#include <numeric>
#include <utility>

#include "core/element.hpp"
#include "nn/floats.hpp"
#include "nn/windows.hpp"
#include "ops/movement.hpp"

namespace wgt::nn {

using namespace ops;

namespace {

/// The last axes, one for each size.
Dims pooled_axes(std::string_view operation, const Array& x, const Dims& size) {
  const int first = x.ndim() - size.size();
  if (size.empty() || first < 0 || contains(slice_of(x.shape(), first, x.ndim()), 0)) {
    throw ShapeError(text("{}: shape {} does not end with {} axes that have elements", operation,
                          x.shape(), size.size()));
  }
  per_axis(operation, "size", size, size.size(), 1);
  return axes_between(first, x.ndim());
}

Window window_for(std::string_view operation, const Array& x, const Dims& size,
                  const PoolOptions& options) {
  const Dims axes = pooled_axes(operation, x, size);
  const Dims padding = per_axis(operation, "padding", options.padding, size.size(), 0);
  Window window{size, per_axis(operation, "stride", options.stride.value_or(size), size.size(), 1),
                per_axis(operation, "dilation", options.dilation, size.size(), 1), padding,
                padding};
  for (int i = 0; i < size.size(); ++i) {
    if (2 * padding[i] > size[i]) {
      throw ValueError(
          text("{}: the padding {} is over half the window {}", operation, padding, size));
    }
    if (!options.ceil_mode) continue;
    // A last window may hang over the end, if it starts before the padding does.
    const int64_t length = x.shape()[axes[i]];
    const int64_t room = length + 2 * padding[i] - window.span(i);
    if (room <= -window.stride[i]) continue;
    const int64_t last = round_up(room, window.stride[i]);
    if (last < length + padding[i]) window.after[i] += last - room;
  }
  return window;
}

Dims offset_axes(const Dims& size) {
  Dims axes = size;
  std::iota(axes.begin(), axes.end(), -size.size());
  return axes;
}

/// Along one axis, which becomes `count` windows that cover it and may overlap.
Array adapt(const Array& x, int axis, int64_t count, bool averages) {
  const int64_t length = x.shape()[axis];
  const Array numbers = iota({count, 1}, int64, x.device());
  const Array starts = floor_divide(numbers * length, count);
  const Array ends = floor_divide((numbers + 1) * length + (count - 1), count);
  const int64_t widest = std::min(ceil_div(length - std::gcd(length, count), count) + 1, length);
  const Array places = starts + iota(widest, int64, x.device());
  const Array rows = moveaxis(x, axis, -1);
  const Array windows = reshape(pick(rows, minimum(places, length - 1), x.ndim() - 1),
                                spliced(rows.shape(), x.ndim() - 1, x.ndim(), places.shape()));
  const Array pooled =
      averages ? sum(where(places < ends, windows, 0), -1) / reshape(ends - starts, count)
               : max(where(places < ends, windows, lowest_value(x.dtype())), -1);
  return moveaxis(pooled, -1, axis);
}

/// Returns nothing unless each axis divides into equal windows.
std::optional<Dims> even_window(const Array& x, const Dims& axes, const Dims& size) {
  Dims window;
  for (int i = 0; i < size.size(); ++i) {
    if (x.shape()[axes[i]] % size[i] != 0) return std::nullopt;
    window.push_back(x.shape()[axes[i]] / size[i]);
  }
  return window;
}

}  // namespace

Array max_pool(const Array& x, const Dims& size, const PoolOptions& options) {
  check_real("max_pool", x);
  return max(
      windows_of("max_pool", x, window_for("max_pool", x, size, options), lowest_value(x.dtype())),
      offset_axes(size));
}

Array avg_pool(const Array& x, const Dims& size, const PoolOptions& options) {
  Window window = window_for("avg_pool", x, size, options);
  const Array w = widened("avg_pool", x);
  const auto totals = [&](const Array& terms) {
    return sum(windows_of("avg_pool", terms, window, 0), offset_axes(size));
  };
  const Array sums = totals(w);
  // What hangs over the padding never counts.
  Shape counted = slice_of(x.shape(), x.ndim() - size.size(), x.ndim());
  for (int i = 0; options.count_include_pad && i < size.size(); ++i) {
    const int64_t padding = std::exchange(window.before[i], 0);
    counted[i] += 2 * padding;
    window.after[i] -= padding;
  }
  const bool is_uniform =
      window.before == window.after && window.before == Dims::filled(size.size(), 0);
  return as(
      is_uniform ? sums / element_count(size) : sums / totals(ones(counted, w.dtype(), x.device())),
      x.dtype());
}

Array adaptive_max_pool(const Array& x, const Dims& size) {
  check_real("adaptive_max_pool", x);
  const Dims axes = pooled_axes("adaptive_max_pool", x, size);
  if (const auto window = even_window(x, axes, size)) return max_pool(x, *window);
  Array pooled = x;
  for (int i = 0; i < size.size(); ++i) {
    pooled = adapt(pooled, static_cast<int>(axes[i]), size[i], false);
  }
  return pooled;
}

Array adaptive_avg_pool(const Array& x, const Dims& size) {
  const Dims axes = pooled_axes("adaptive_avg_pool", x, size);
  if (const auto window = even_window(x, axes, size)) return avg_pool(x, *window);
  Array pooled = widened("adaptive_avg_pool", x);
  for (int i = 0; i < size.size(); ++i) {
    pooled = adapt(pooled, static_cast<int>(axes[i]), size[i], true);
  }
  return as(pooled, x.dtype());
}

}  // namespace wgt::nn
