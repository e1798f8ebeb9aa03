#pragma once

#include <optional>

#include "webgpu/port.hpp"
#include "wgtensor/error.hpp"

// The port of the web build. executor.ts carries out its calls, and numbers stand for its objects.
namespace wgt::js {

/// The executor knows the cause, and reports that in place of this.
struct FailedRead : DeviceError {
  FailedRead() : DeviceError("a read failed") {}
};

/// Sets the one adapter, or why there is none.
void set_adapter(std::optional<DeviceInfo> info, std::string why_none);

/// A number that no object has had.
template <class Handle>
Handle* new_handle() {
  static uintptr_t last = 0;
  return reinterpret_cast<Handle*>(++last);  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace wgt::js

/// A function of the module's imports.
#define WGT_IMPORT(name) extern "C" [[clang::import_module("wgtensor"), clang::import_name(name)]]
#define WGT_EXPORT(name) extern "C" [[clang::export_name(name)]]
