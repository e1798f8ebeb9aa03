#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <wgtensor/wgtensor.hpp>

// Any input must give a result or a `wgt::Error`, in little time and memory.
namespace wgt::test {

/// The path of a file in memory that holds these bytes, until the next call.
inline std::string file_with(std::string_view bytes) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, bytes.data(), bytes.size(), 0) != std::ssize(bytes)) {
    std::abort();
  }
  return "/proc/self/fd/" + std::to_string(file);
}

/// A fuzzer would take long to find the length of a header by itself.
inline std::string little_endian(size_t number, size_t bytes) {
  return {reinterpret_cast<const char*>(&number), bytes};
}

inline void read_all(const Array& x) {
  std::vector<std::byte> bytes(x.nbytes());
  x.download(bytes);
}

void try_input(std::string_view input);

}  // namespace wgt::test

// NOLINTNEXTLINE(misc-definitions-in-headers,readability-identifier-naming): each has one source.
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) try {
  wgt::set_default_device(wgt::Device::host());
  if (size > 0) wgt::test::try_input({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const wgt::Error&) {
  return 0;
}
