#include "functions.hpp"

namespace wgt::js {
namespace {

using X = const Array&;
using Maybe = const nn::MaybeArray&;

/// The padding may be "same".
Array convolve(X x, X weight, Maybe bias, const Dims& stride, Argument padding,
               const Dims& dilation, int64_t groups, const std::optional<Dims>& output_padding) {
  nn::ConvOptions options{.stride = stride, .dilation = dilation, .groups = groups};
  if (padding.is_text()) {
    options.pads_to_same = padding.choice({"valid", "same"}) == 1;
  } else {
    options.padding = padding.dims();
  }
  if (!output_padding) return nn::conv(x, weight, bias, options);
  options.output_padding = *output_padding;
  return nn::conv_transpose(x, weight, bias, options);
}

/// Only an average says whether the padding counts.
Array pool(X x, const Dims& size, const Dims& stride, const Dims& padding, const Dims& dilation,
           bool ceil_mode, std::optional<bool> count_include_pad) {
  const nn::PoolOptions options{stride, padding, dilation, ceil_mode,
                                count_include_pad.value_or(true)};
  return count_include_pad ? nn::avg_pool(x, size, options) : nn::max_pool(x, size, options);
}

Array cross_entropy(X logits, X target, Maybe weight, int64_t ignore_index, Argument reduction,
                    double smoothing) {
  return nn::cross_entropy(
      logits, target,
      {weight, ignore_index,
       static_cast<nn::LossReduction>(reduction.choice({"none", "mean", "sum"})), smoothing});
}

Array attention(X query, X key, X value, Maybe mask, bool is_causal, std::optional<double> scale,
                bool enable_gqa, Maybe key_length) {
  return nn::scaled_dot_product_attention(query, key, value,
                                          {mask, is_causal, scale, enable_gqa, key_length});
}

Object as_object(std::shared_ptr<nn::Optimizer> optimizer) { return optimizer; }

void define_optimizers() {
  define(
      "SGD", +[](const Arrays& parameters, double rate, double momentum, double weight_decay,
                 bool nesterov) {
        return as_object(std::make_shared<nn::Sgd>(
            parameters, nn::SgdOptions{rate, momentum, weight_decay, nesterov}));
      });
  define(
      "AdamW", +[](const Arrays& parameters, double rate, double beta1, double beta2, double eps,
                   double weight_decay) {
        return as_object(std::make_shared<nn::AdamW>(
            parameters, nn::AdamWOptions{rate, beta1, beta2, eps, weight_decay}));
      });
  define(
      "step", +[](Argument optimizer, const Arrays& gradients) {
        optimizer.object<nn::Optimizer>().step(gradients);
      });
  define(
      "set_learning_rate", +[](Argument optimizer, double rate) {
        optimizer.object<nn::Optimizer>().set_learning_rate(rate);
      });
}

}  // namespace

void define_networks() {
  define(
      "gelu", +[](X x, Argument approximate) {
        return nn::gelu(x, approximate.choice({"none", "tanh"}) == 1);
      });
  define("silu", nn::silu);
  define("elu", nn::elu);
  define("leaky_relu", nn::leaky_relu);
  define("hardswish", nn::hardswish);
  define("mish", nn::mish);
  define("softplus", nn::softplus);
  define("linear", nn::linear);
  define("layer_norm", nn::layer_norm);
  define("rms_norm", nn::rms_norm);
  define("group_norm", nn::group_norm);
  define("batch_norm", nn::batch_norm);
  define("embedding", nn::embedding);
  define("one_hot", nn::one_hot);
  define("cross_entropy", cross_entropy);
  define(
      "dropout", +[](X x, double p, Argument generator) {
        return nn::dropout(x, p, generator.object<random::Generator>());
      });
  define("rotary_embedding", nn::rotary_embedding);
  define("conv", convolve);
  define("pool", pool);
  define("adaptive_max_pool", nn::adaptive_max_pool);
  define("adaptive_avg_pool", nn::adaptive_avg_pool);
  define("scaled_dot_product_attention", attention);
  define_optimizers();
}

}  // namespace wgt::js
