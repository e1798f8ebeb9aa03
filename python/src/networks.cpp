// The package nn gives these their PyTorch signatures.

#include "bindings.hpp"

namespace wgt::python {
namespace {

using nn::MaybeArray;

void bind_windows(nb::module_& module) {
  module.def("conv",
             [](const Array& x, const Array& weight, const MaybeArray& bias, const Dims& stride,
                const Dims& padding, const Dims& dilation, int64_t groups, bool pads_to_same) {
               return nn::conv(x, weight, bias, {stride, padding, dilation, groups, pads_to_same});
             });
  module.def("conv_transpose", [](const Array& x, const Array& weight, const MaybeArray& bias,
                                  const Dims& stride, const Dims& padding, const Dims& dilation,
                                  int64_t groups, const Dims& output_padding) {
    return nn::conv_transpose(x, weight, bias,
                              {stride, padding, dilation, groups, false, output_padding});
  });
  module.def("max_pool", [](const Array& x, const Dims& size, const Dims& stride,
                            const Dims& padding, const Dims& dilation, bool ceil_mode) {
    return nn::max_pool(x, size, {stride, padding, dilation, ceil_mode});
  });
  module.def("avg_pool", [](const Array& x, const Dims& size, const Dims& stride,
                            const Dims& padding, bool ceil_mode, bool count_include_pad) {
    return nn::avg_pool(x, size, {stride, padding, 1, ceil_mode, count_include_pad});
  });
  module.def("adaptive_max_pool", &nn::adaptive_max_pool);
  module.def("adaptive_avg_pool", &nn::adaptive_avg_pool);
}

void bind_optimizers(nb::module_& module) {
  nb::class_<nn::Optimizer>(module, "Optimizer")
      .def("step", &nn::Optimizer::step)
      .def("set_learning_rate", &nn::Optimizer::set_learning_rate);
  nb::class_<nn::Sgd, nn::Optimizer>(module, "Sgd")
      .def("__init__", [](nn::Sgd* self, const Arrays& parameters, double rate, double momentum,
                          double weight_decay, bool nesterov) {
        new (self) nn::Sgd(parameters, {rate, momentum, weight_decay, nesterov});
      });
  nb::class_<nn::AdamW, nn::Optimizer>(module, "AdamW")
      .def("__init__", [](nn::AdamW* self, const Arrays& parameters, double rate, double beta1,
                          double beta2, double eps, double weight_decay) {
        new (self) nn::AdamW(parameters, {rate, beta1, beta2, eps, weight_decay});
      });
}

}  // namespace

void bind_networks(nb::module_& module) {
  module.def("gelu", &nn::gelu);
  module.def("silu", &nn::silu);
  module.def("elu", &nn::elu);
  module.def("leaky_relu", &nn::leaky_relu);
  module.def("hardswish", &nn::hardswish);
  module.def("mish", &nn::mish);
  module.def("softplus", &nn::softplus);
  module.def("linear", &nn::linear);
  module.def("layer_norm", &nn::layer_norm);
  module.def("rms_norm", &nn::rms_norm);
  module.def("group_norm", &nn::group_norm);
  module.def("batch_norm", &nn::batch_norm);
  module.def("embedding", &nn::embedding);
  module.def("one_hot", &nn::one_hot);
  module.def("dropout", &nn::dropout);
  module.def("rotary_embedding", &nn::rotary_embedding);
  module.def("cross_entropy", [](const Array& logits, const Array& target, const MaybeArray& weight,
                                 int64_t ignore_index, int reduction, double smoothing) {
    return nn::cross_entropy(
        logits, target,
        {weight, ignore_index, static_cast<nn::LossReduction>(reduction), smoothing});
  });
  module.def("attention", [](const Array& query, const Array& key, const Array& value,
                             const MaybeArray& mask, bool is_causal, std::optional<double> scale,
                             bool enable_gqa, const MaybeArray& key_length) {
    return nn::scaled_dot_product_attention(query, key, value,
                                            {mask, is_causal, scale, enable_gqa, key_length});
  });
  bind_windows(module);
  bind_optimizers(module);
}

}  // namespace wgt::python
