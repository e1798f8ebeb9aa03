// Python opens an archive with its own zipfile and json, and the core streams the arrays.

#include <nanobind/stl/map.h>
#include <nanobind/stl/tuple.h>

#include "bindings.hpp"
#include "interpreter.hpp"
#include "io/npy.hpp"
#include "io/safetensors.hpp"
#include "io/zip_members.hpp"

namespace wgt::python {
namespace {

nb::bytes bytes_for(std::string_view given) { return nb::bytes(given.data(), given.size()); }
std::string string_for(const nb::bytes& given) { return {given.c_str(), given.size()}; }

io::ByteSink sink_for(nb::handle stream) {
  return [stream](std::string_view bytes) { call_back(stream.attr("write"), bytes_for(bytes)); };
}

/// The rest of a binary file.
class StreamSource final : public io::ByteSource {
 public:
  StreamSource(nb::handle stream, int64_t bytes) : stream_(stream) { left_ = bytes; }

 protected:
  bool fill(std::span<char> bytes) override {
    const nb::object view =
        nb::steal(PyMemoryView_FromMemory(bytes.data(), std::ssize(bytes), PyBUF_WRITE));
    return call_back<size_t>(stream_.attr("readinto"), view) == bytes.size();
  }

 private:
  nb::handle stream_;
};

using Sizes = std::tuple<uint64_t, uint64_t, int>;
using Record = std::tuple<std::string, std::string, std::vector<int64_t>, std::vector<int64_t>>;

void bind_loading(nb::module_& module) {
  module.def(
      "load",
      [](const nb::bytes& path, const Place& device) {
        return load(string_for(path), device_at(device));
      },
      nb::arg(), nb::arg().none(), Waits());
  module.def("is_added_by_archiver", &io::is_added_by_archiver);
  module.def("check_members", [](const std::vector<Sizes>& listed, uint64_t file_bytes) {
    std::vector<io::MemberSizes> members;
    for (const auto& [packed, unpacked, method] : listed) {
      members.push_back({packed, unpacked, method});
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
    return bytes_for(io::read_safetensors_header(source));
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

void bind_saving(nb::module_& module) {
  module.def(
      "save", [](const nb::bytes& path, const Array& x) { save(string_for(path), x); }, Waits());
  module.def("replace_file",
             [](const nb::bytes& path, const nb::typed<nb::callable, void(nb::bytes)>& write) {
               replace_file(string_for(path),
                            [&](const std::string& draft) { call_back(write, bytes_for(draft)); });
             });
  module.def("write_npy",
             [](const Array& x, nb::handle stream) { io::write_npy(x, sink_for(stream)); });
  module.def("write_elements",
             [](const Array& x, nb::handle stream) { io::write_elements(x, sink_for(stream)); });
  module.def("safetensors_records", [](const NamedArrays& arrays) {
    std::vector<std::tuple<std::string, std::string, Shape, Dims>> listed;
    for (const auto& [name, dtype, shape, offsets] : io::safetensors_records(arrays)) {
      listed.emplace_back(name, dtype, shape, offsets);
    }
    return listed;
  });
  module.def("safetensors_preamble",
             [](const std::string& json) { return bytes_for(io::safetensors_preamble(json)); });
}

}  // namespace

void bind_files(nb::module_& module) {
  bind_loading(module);
  bind_saving(module);
}

}  // namespace wgt::python
