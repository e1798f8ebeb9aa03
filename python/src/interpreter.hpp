#pragma once

#include <nanobind/nanobind.h>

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

/// The core calls back only while a caller from Python waits, and so holds the GIL.
template <class Result = nanobind::object, class... Given>
Result call_back(nanobind::handle function, const Given&... given) {
  const nanobind::tuple arguments = nanobind::make_tuple(given...);
  const nanobind::object result = nanobind::steal(
      in_python([&] { return PyObject_CallObject(function.ptr(), arguments.ptr()); }));
  if (!result.is_valid()) throw nanobind::python_error();
  return nanobind::cast<Result>(result);
}

}  // namespace wgt::python
