#include "nn/windows.hpp"

#include <algorithm>

#include "nn/floats.hpp"

namespace wgt::nn {

Dims per_axis(std::string_view operation, std::string_view name, const Dims& given, int count,
              int64_t least) {
  const auto is_wrong = [&](int64_t number) { return number < least || number > INT32_MAX; };
  if ((given.size() != 1 && given.size() != count) || std::ranges::any_of(given, is_wrong)) {
    throw ValueError(text("{}: the {} is {}, but must be one number or {}, from {} to 2^31 - 1",
                          operation, name, given, count, least));
  }
  return given.size() == count ? given : Dims::filled(count, given[0]);
}

Array windows_of(std::string_view operation, const Array& x, const Window& window,
                 const Scalar& fill) {
  const int leading = x.ndim() - window.size.size();
  std::vector<std::array<int64_t, 2>> margins(leading);
  for (int i = 0; i < window.size.size(); ++i) {
    margins.push_back({window.before[i], window.after[i]});
  }
  const bool has_margins =
      std::ranges::any_of(margins, [](const auto& pair) { return pair[0] + pair[1] > 0; });
  // With margins of whole vectors, rows that are whole vectors are copied as such.
  if (x.shape().back() % 4 == 0) {
    for (int64_t& margin : margins.back()) margin = round_up(margin, 4);
  }
  const int64_t start = margins.back()[0] - window.before.back();
  const int64_t length = window.before.back() + x.shape().back() + window.after.back();
  const Array padded = has_margins ? pad(x, margins, PadMode::constant, fill) : x;
  const Array source = ops::slice_along(padded, x.ndim() - 1, {start, start + length});
  Layout layout = source.layout();
  for (int i = 0; i < window.size.size(); ++i) {
    const int axis = leading + i;
    if (layout.shape[axis] < window.span(i)) {
      throw ShapeError(
          text("{}: a window of {} with dilation {} does not fit in shape {}, padded to {}",
               operation, window.size, window.dilation, x.shape(), source.shape()));
    }
    layout.shape.push_back(window.size[i]);
    layout.strides.push_back(window.size[i] > 1 ? layout.strides[axis] * window.dilation[i] : 0);
    layout.shape[axis] = (layout.shape[axis] - window.span(i)) / window.stride[i] + 1;
    if (layout.shape[axis] > 1) layout.strides[axis] *= window.stride[i];
  }
  check_shape(operation, layout.shape);
  return ops::view(source, std::move(layout));
}

}  // namespace wgt::nn
