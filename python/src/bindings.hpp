#pragma once

#include "device/process.hpp"
#include "loose.hpp"

namespace wgt::python {

using namespace nb::literals;

using ArrayType = nb::class_<Array>;

/// For calls that take long outside the core's own waits, which release the GIL by themselves.
using Waits = nb::call_guard<device::MayBlock>;

/// Defines a function of an array, and the method of the same name.
template <class Function, class... Extra>
void def_both(nb::module_& module, ArrayType& type, const char* name, Function function,
              const Extra&... extra) {
  module.def(name, loose(+function), nb::arg(), extra...);
  type.def(name, loose_method(+function), extra...);
}

void bind_devices(nb::module_& module);
void bind_array(ArrayType& type);
void bind_indexing(nb::module_& module, ArrayType& type);
void bind_elementwise(nb::module_& module, ArrayType& type);
void bind_creation(nb::module_& module);
void bind_manipulation(nb::module_& module, ArrayType& type);
void bind_reductions(nb::module_& module, ArrayType& type);
void bind_files(nb::module_& module);
void bind_transfers(nb::module_& module);
void bind_networks(nb::module_& module);
void bind_transforms(nb::module_& module);

}  // namespace wgt::python
