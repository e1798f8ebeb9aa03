#pragma once

#include "graph/node.hpp"
#include "wgtensor/array.hpp"

namespace wgt::device {

/// Runs a call where nothing may wait, as in a browser.
///
/// An attempt stops at the first read that has no answer yet, and starts that read. The next
/// attempt runs the call from its start, and finds the answer. So the call must be given the same
/// values each time, and must change nothing before its last read.
class Replay {
 public:
  /// Without `may_read`, every read stops the call, and none is started.
  explicit Replay(bool may_read) : may_read_(may_read) {}

  /// That of the attempt which this thread is in, or null.
  static Replay* current();

  /// Ends the current attempt.
  [[noreturn]] static void stop();

  /// Returns false if the call stopped. Try again when the device has finished its work.
  bool attempt(const std::function<void()>& call);

  /// As `Array::download`.
  void read(const Array& x, std::span<std::byte> destination);

 private:
  struct Answer;

  bool may_read_;
  std::vector<std::shared_ptr<Answer>> answers_;
  size_t next_ = 0;
};

}  // namespace wgt::device
