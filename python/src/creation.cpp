#include <nanobind/stl/tuple.h>

#include "bindings.hpp"

namespace wgt::python {
namespace {

using MaybeDtype = std::optional<Dtype>;

void bind_fill(nb::module_& module, const std::string& name, int value, const std::string& doc) {
  module.def(
      name.c_str(),
      [value](const Shape& shape, MaybeDtype dtype, const Place& device) {
        return full(shape, value, dtype.value_or(float32), device_at(device));
      },
      "shape"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      (doc + ".").c_str());
  module.def((name + "_like").c_str(),
             [value](const Array& x, MaybeDtype dtype, const Place& device) {
               return full(x.shape(), value, dtype.value_or(x.dtype()),
                           device ? device_at(device) : x.device());
             },
             nb::arg(), "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
             (doc + ", shaped like another.").c_str());
}

void bind_random(nb::module_& module) {
  using random::Generator;
  nb::class_<Generator>(
      module, "Generator",
      "A stream of random numbers in which the n-th depends only on the seed and on n.")
      .def(
          "__init__",
          [](Generator* self, uint64_t seed, const Place& device) {
            new (self) Generator(seed, device_at(device));
          },
          "seed"_a, "device"_a = nb::none())
      .def("__getstate__",
           [](const Generator& self) {
             return std::tuple(self.seed(), self.device(), self.position());
           })
      .def("__setstate__",
           [](Generator& self, const std::tuple<uint64_t, Device, uint64_t>& state) {
             new (&self) Generator(std::make_from_tuple<Generator>(state));
           })
      .def(
          "uniform",
          [](Generator& self, const Shape& shape, MaybeDtype dtype) {
            return self.uniform(shape, dtype.value_or(float32));
          },
          "shape"_a, "dtype"_a = nb::none(), "Uniform on [0, 1).")
      .def(
          "normal",
          [](Generator& self, const Shape& shape, MaybeDtype dtype) {
            return self.normal(shape, dtype.value_or(float32));
          },
          "shape"_a, "dtype"_a = nb::none(), "Normal with mean 0 and variance 1.");
}

}  // namespace

void bind_creation(nb::module_& module) {
  bind_fill(module, "zeros", 0, "An array of zeros");
  bind_fill(module, "ones", 1, "An array of ones");
  bind_fill(module, "empty", 0, "An array to be filled");
  module.def(
      "full",
      [](const Shape& shape, const Scalar& value, MaybeDtype dtype, const Place& device) {
        return full(shape, value, dtype, device_at(device));
      },
      "shape"_a, "fill_value"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "An array of one value.");
  module.def(
      "full_like",
      [](const Array& x, const Scalar& value, MaybeDtype dtype, const Place& device) {
        return full(x.shape(), value, dtype.value_or(x.dtype()),
                    device ? device_at(device) : x.device());
      },
      nb::arg(), "fill_value"_a, "dtype"_a = nb::none(), nb::kw_only(), "device"_a = nb::none(),
      "An array of one value, shaped like another.");
  module.def(
      "arange",
      [](const Scalar& start, const std::optional<Scalar>& stop, const Scalar& step,
         MaybeDtype dtype, const Place& device) {
        return arange(stop ? start : 0, stop.value_or(start), step, dtype, device_at(device));
      },
      nb::arg(), "stop"_a = nb::none(), "step"_a = 1, "dtype"_a = nb::none(), nb::kw_only(),
      "device"_a = nb::none(), "Evenly spaced numbers, as range gives them.");
  module.def(
      "linspace",
      [](const Scalar& start, const Scalar& stop, int64_t count, MaybeDtype dtype,
         const Place& device, bool endpoint) {
        return linspace(start, stop, count, endpoint, dtype, device_at(device));
      },
      nb::arg(), nb::arg(), "num"_a = 50, nb::kw_only(), "dtype"_a = nb::none(),
      "device"_a = nb::none(), "endpoint"_a = true, "A given number of evenly spaced numbers.");
  module.def(
      "eye",
      [](int64_t rows, std::optional<int64_t> columns, nb::handle k, MaybeDtype dtype,
         const Place& device) {
        return eye(rows, columns, clamped_integer(k), dtype.value_or(float32), device_at(device));
      },
      nb::arg(), nb::arg() = nb::none(), "k"_a = 0, "dtype"_a = nb::none(), nb::kw_only(),
      "device"_a = nb::none(), "Ones on the diagonal that is k places above the main one.");
  module.def("tril", &tril, nb::arg(), "k"_a = 0, "Zeroes what is above the diagonal k.");
  module.def("triu", &triu, nb::arg(), "k"_a = 0, "Zeroes what is below the diagonal k.");
  module.def("meshgrid", &meshgrid);
  bind_random(module);
}

}  // namespace wgt::python
