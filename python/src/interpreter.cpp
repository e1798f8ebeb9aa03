#include "interpreter.hpp"

#include <pthread.h>
#include <unistd.h>

#include <atomic>

#include "core/backoff.hpp"
#include "wgtensor/device.hpp"

namespace wgt::python {
namespace {

namespace nb = nanobind;

std::atomic<int> threads_without_gil = 0;
unsigned long main_thread = 0;

void* release_gil() {
  if (Py_IsInitialized() == 0 || PyGILState_Check() == 0) return nullptr;
  ++threads_without_gil;
  return PyEval_SaveThread();
}

void retake_gil(void* thread) {
  if (thread == nullptr) return;
  --threads_without_gil;
  in_python([&] { PyEval_RestoreThread(static_cast<PyThreadState*>(thread)); });
}

void raise_pending_signals() {
  if (PyThread_get_thread_ident() != main_thread) return;
  const nb::gil_scoped_acquire acquired;
  if (PyErr_CheckSignals() != 0) throw nb::python_error();
}

/// A driver must not be unloaded while one is inside it. But one may wait for ever, as on a pipe.
void wait_for_daemon_threads() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  const Backoff backoff;
  while (threads_without_gil > 0 && std::chrono::steady_clock::now() < deadline) backoff.pause();
}

}  // namespace

void sleep_until_exit() {
  for (;;) pause();
}

void join_interpreter() {
  main_thread = nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  set_wait_hooks({release_gil, retake_gil, raise_pending_signals});
  Py_AtExit(wait_for_daemon_threads);
  pthread_atfork(nullptr, nullptr, [] { threads_without_gil = 0; });
}

}  // namespace wgt::python
