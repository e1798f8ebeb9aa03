// A convolution is a matrix product of the weights and a view of the input's windows.

#include "nn/floats.hpp"
#include "nn/windows.hpp"
#include "ops/promotion.hpp"

namespace wgt::nn {

using namespace ops;

namespace {

/// Checks the ranks, and gives the window without its padding after.
Window window_for(std::string_view operation, const Array& x, const Array& weight,
                  const ConvOptions& options) {
  const int spatial = weight.ndim() - 2;
  if (spatial < 1 || (x.ndim() != weight.ndim() && x.ndim() != weight.ndim() - 1) ||
      weight.size() == 0) {
    throw ShapeError(text("{}: shape {} does not suit a weight of shape {}", operation, x.shape(),
                          weight.shape()));
  }
  if (options.groups < 1 || weight.shape()[0] % options.groups != 0) {
    throw ShapeError(text("{}: a weight of shape {} does not form {} groups", operation,
                          weight.shape(), options.groups));
  }
  const Dims padding = per_axis(operation, "padding", options.padding, spatial, 0);
  return {per_axis(operation, "window", slice_of(weight.shape(), 2, weight.ndim()), spatial, 1),
          per_axis(operation, "stride", options.stride, spatial, 1),
          per_axis(operation, "dilation", options.dilation, spatial, 1), padding, padding};
}

void require_channels(std::string_view operation, const Array& x, const Array& weight,
                      int64_t channels) {
  if (x.shape()[x.ndim() - weight.ndim() + 1] == channels) return;
  throw ShapeError(text(
      "{}: a weight of shape {} in these groups takes {} channels, which shape {} does not have",
      operation, weight.shape(), channels, x.shape()));
}

/// `filters` is (groups, outputs, channels, offsets...), with the two counts for one group.
Array slide(std::string_view operation, const Array& x, const Array& filters,
            const MaybeArray& bias, const Window& window) {
  const int spatial = window.size.size();
  const int batch_axes = x.ndim() - spatial - 1;
  const int64_t groups = filters.shape()[0];
  const int64_t outputs = groups * filters.shape()[1];
  require_shape(operation, "the bias", bias, outputs);
  check_same_device(operation, x, filters);
  const Dtype dtype = common_dtype(operation, {x, filters});
  check_real(operation, as(x, dtype));

  // Both get the axes (batch, groups, outputs, places..., channels, offsets...).
  const Array grouped = reshape(as(x, dtype), spliced(x.shape(), batch_axes, batch_axes + 1,
                                                      {groups, 1, filters.shape()[2]}));
  const int kept = batch_axes + 2 + spatial;
  const Array patches = moveaxis(windows_of(operation, grouped, window, 0), batch_axes + 2, kept);
  const Array weights = expand_dims(as(filters, dtype), axes_between(2, 2 + spatial));
  const Shape shape = broadcast_shapes(operation, weights.shape(), patches.shape());
  const Array sums = contract(weights, patches, shape, kept);
  const Array result = reshape(sums, spliced(sums.shape(), batch_axes, batch_axes + 2, outputs));
  return bias ? result + per_channel(*bias, spatial) : result;
}

Array in_groups(const Array& weight, int64_t groups) {
  return reshape(weight, spliced(weight.shape(), 0, 1, {groups, weight.shape()[0] / groups}));
}

}  // namespace

Array conv(const Array& x, const Array& weight, const MaybeArray& bias,
           const ConvOptions& options) {
  Window window = window_for("conv", x, weight, options);
  require_channels("conv", x, weight, weight.shape()[1] * options.groups);
  for (int i = 0; options.pads_to_same && i < window.size.size(); ++i) {
    if (window.stride[i] != 1) {
      throw ValueError("conv: padding to the same size needs a stride of 1");
    }
    window.before[i] = (window.span(i) - 1) / 2;
    window.after[i] = window.span(i) / 2;
  }
  return slide("conv", x, in_groups(weight, options.groups), bias, window);
}

// The mirrored filters slide over the input with zeros between its elements.
Array conv_transpose(const Array& x, const Array& weight, const MaybeArray& bias,
                     const ConvOptions& options) {
  constexpr std::string_view operation = "conv_transpose";
  const Window given = window_for(operation, x, weight, options);
  require_channels(operation, x, weight, weight.shape()[0]);
  if (options.pads_to_same) throw ValueError("conv_transpose: it cannot pad to the same size");
  const int spatial = given.size.size();
  const Dims extra = per_axis(operation, "output padding", options.output_padding, spatial, 0);
  Shape shape = x.shape();
  std::vector<Index> places{ellipsis};
  std::vector<Index> kept{ellipsis};
  Dims offset_axes;
  for (int i = 0; i < spatial; ++i) {
    int64_t& length = shape[x.ndim() - spatial + i];
    const int64_t margin = given.span(i) - 1;
    if (length == 0 || length > INT32_MAX ||
        extra[i] >= std::max(given.stride[i], given.dilation[i])) {
      throw ShapeError(
          text("{}: shape {} needs lengths from 1 to 2^31 - 1, and an output padding {} below the "
               "stride or the dilation",
               operation, x.shape(), extra));
    }
    const int64_t reach = (length - 1) * given.stride[i] + 1;
    length = reach + margin + extra[i] + margin;
    places.emplace_back(Slice{margin, margin + reach, given.stride[i]});
    kept.emplace_back(Slice{given.before[i], std::max<int64_t>(length - given.before[i], 0)});
    offset_axes.push_back(3 + i);
  }
  const Array spaced = zeros(shape, x.dtype(), x.device());
  spaced.at(places) = x;
  const Dims none = Dims::filled(spatial, 0);
  return slide(operation, spaced.at(kept),
               flip(swapaxes(in_groups(weight, options.groups), 1, 2), offset_axes), bias,
               {given.size, Dims::filled(spatial, 1), given.dilation, none, none});
}

}  // namespace wgt::nn
