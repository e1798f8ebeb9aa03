// Python opens an archive with its own zipfile and json, and the core streams the arrays from it.

#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"
#include "io/safetensors.hpp"
#include "io/zip_members.hpp"

namespace wgt::python {
namespace {

/// The rest of a binary file.
class StreamSource final : public io::ByteSource {
 public:
  StreamSource(nb::handle stream, int64_t bytes) : stream_(stream) { left_ = bytes; }

 protected:
  bool fill(std::span<char> bytes) override {
    const nb::object view =
        nb::steal(PyMemoryView_FromMemory(bytes.data(), std::ssize(bytes), PyBUF_WRITE));
    return nb::cast<size_t>(stream_.attr("readinto")(view)) == bytes.size();
  }

 private:
  nb::handle stream_;
};

using Sizes = std::tuple<uint64_t, uint64_t, bool>;
using Record = std::tuple<std::string, std::string, std::vector<int64_t>, std::vector<int64_t>>;

}  // namespace

void bind_archives(nb::module_& module) {
  module.def("check_members", [](const std::vector<Sizes>& listed, uint64_t file_bytes) {
    std::vector<io::MemberSizes> members;
    for (const auto& [packed, unpacked, is_compressed] : listed) {
      members.push_back({packed, unpacked, is_compressed});
    }
    io::check_members(members, file_bytes);
  });
  module.def(
      "read_member",
      [](nb::handle stream, int64_t bytes, const std::string& name, const Place& device) {
        StreamSource source(stream, bytes);
        return io::read_member(source, name, device_at(device));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("read_safetensors_header", [](nb::handle stream, int64_t bytes) {
    StreamSource source(stream, bytes);
    const std::string header = io::read_safetensors_header(source);
    return nb::bytes(header.data(), header.size());
  });
  module.def(
      "read_safetensors_data",
      [](nb::handle stream, int64_t bytes, const std::vector<Record>& listed, const Place& device) {
        std::vector<io::TensorRecord> records;
        for (const auto& [name, dtype, shape, offsets] : listed) {
          records.push_back({name, dtype, shape, offsets});
        }
        StreamSource source(stream, bytes);
        return io::read_safetensors_data(source, records, device_at(device));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
}

}  // namespace wgt::python
