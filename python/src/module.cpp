#include "bindings.hpp"
#include "interpreter.hpp"

namespace wgt::python {
namespace {

nb::handle define_error(nb::module_& module, const char* name, const char* doc, nb::handle bases) {
  const std::string full_name = std::string("wgtensor._core.") + name;
  const nb::handle type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, bases.ptr(), nullptr);
  module.attr(name) = type;
  return type;
}

template <class Thrown>
void translate(nb::handle type) {
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* python_type) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Thrown& error) {
          // A message may quote a file's bytes.
          const std::string message = error.what();
          const nb::object text =
              nb::steal(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
          PyErr_SetObject(static_cast<PyObject*>(python_type), text.ptr());
        }
      },
      type.ptr());
}

// Later translators are tried first.
void bind_errors(nb::module_& module) {
  const auto both = [](nb::handle first, nb::handle second) {
    return nb::make_tuple(first, second);
  };
  translate<ValueError>(PyExc_ValueError);
  translate<DtypeError>(PyExc_TypeError);
  translate<IndexError>(PyExc_IndexError);
  translate<MemoryError>(PyExc_MemoryError);
  translate<AxisError>(define_error(module, "AxisError", "An axis is out of range.",
                                    both(PyExc_ValueError, PyExc_IndexError)));
  translate<FileError>(define_error(module, "FileError",
                                    "A file cannot be written, or is not what it should be.",
                                    both(PyExc_OSError, PyExc_ValueError)));
  translate<DeviceError>(define_error(
      module, "DeviceError", "A device is missing, lost or unfit, or arrays of two devices met.",
      PyExc_RuntimeError));
}

}  // namespace
}  // namespace wgt::python

NB_MODULE(_core, module) {
  using namespace wgt::python;
  // Arrays that a program holds until it exits are not leaks.
  nb::set_leak_warnings(false);
  join_interpreter();
  module.attr("version") = WGTENSOR_VERSION;
  bind_errors(module);
  bind_devices(module);
  ArrayType type(module, "Array", "An n-dimensional array on a device. Make one with asarray.",
                 nb::is_weak_referenceable());
  bind_array(type);
  bind_indexing(module, type);
  bind_elementwise(module, type);
  bind_creation(module);
  bind_manipulation(module, type);
  bind_reductions(module, type);
  bind_transfers(module);
  bind_files(module);
  bind_networks(module);
  bind_transforms(module);
}
