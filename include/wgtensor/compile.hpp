#pragma once

#include "wgtensor/array.hpp"

namespace wgt {

/// Traces a function once for each signature of its arguments, and then only replays the plan.
///
/// Arrays that it captures are inputs too, and its writes to them and to its arguments are
/// replayed. Anything else that it does or depends on is fixed by the trace. It cannot read an
/// array.
Function compile(Function function);

/// The traces behind `compile`, for a caller that keeps the function itself.
class Traces {
 public:
  Traces();
  Traces(const Traces&) = delete;
  Traces& operator=(const Traces&) = delete;
  ~Traces();

  /// `function` must be the same in every call.
  Arrays call(const Function& function, const Arrays& arguments);

 private:
  struct Cache;

  std::unique_ptr<Cache> cache_;
};

}  // namespace wgt
