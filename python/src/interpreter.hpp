#pragma once

#include <exception>

// The GIL, signals, and daemon threads when the interpreter exits.
namespace wgt::python {

/// Has the core's waits release the GIL, and notice Ctrl-C.
void join_interpreter();

[[noreturn]] void sleep_until_exit();

/// Runs code that may wait for the GIL. An exiting Python ends such a thread by unwinding it, which
/// would abort the process in C++ frames, so the thread sleeps here instead.
template <class Run>
auto in_python(Run run) try {
  return run();
} catch (const std::exception&) {
  throw;
} catch (...) {
  sleep_until_exit();
}

}  // namespace wgt::python
