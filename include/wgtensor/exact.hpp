#pragma once

namespace wgt {

/// While one is alive, the operations that this thread records give the same bits on every device.
///
/// An operation with no exact form throws `ValueError`. A GPU proves itself on first use, and one
/// that fails throws `DeviceError`.
class [[nodiscard]] ExactScope {
 public:
  /// `ExactScope(false)` returns to the default mode inside an exact scope.
  [[nodiscard]] explicit ExactScope(bool exact = true);
  ~ExactScope();

  ExactScope(const ExactScope&) = delete;
  ExactScope& operator=(const ExactScope&) = delete;

 private:
  bool outer_;
};

/// Whether this thread is in exact mode.
bool is_exact();

}  // namespace wgt
