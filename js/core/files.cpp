#include "functions.hpp"
#include "io/npy.hpp"
#include "io/npy_header.hpp"
#include "io/safetensors.hpp"
#include "port.hpp"

/// Copies from the bytes that files.ts is reading.
WGT_IMPORT("readFile") void web_read_file(double offset, char* destination, size_t bytes);

namespace wgt::js {
namespace {

class OfferedBytes final : public io::ByteSource {
 public:
  explicit OfferedBytes(int64_t size) { left_ = size; }

 protected:
  bool fill(std::span<char> bytes) override {
    web_read_file(offset_, bytes.data(), bytes.size());
    offset_ += static_cast<double>(bytes.size());
    return true;
  }

 private:
  double offset_ = 0;
};

Array from_npy(int64_t size, Device device) {
  OfferedBytes source(size);
  return io::read_npy(source, device);
}

void safetensors_header(Writer& result, int64_t size) {
  OfferedBytes source(size);
  result.write_bytes(io::read_safetensors_header(source));
}

/// Each record is a list of the fields of `TensorRecord`. The result has an array for each.
std::vector<Array> from_safetensors(int64_t size, Argument listed, Device device) {
  std::vector<io::TensorRecord> records;
  for (const Argument& record : listed.items()) {
    const std::vector<Argument> fields = record.items();
    records.push_back({fields[0].text(), fields[1].text(), fields[2].dims(), fields[3].dims()});
  }
  OfferedBytes source(size);
  io::read_safetensors_header(source);
  const NamedArrays named = io::read_safetensors_data(source, records, device);
  std::vector<Array> arrays;
  for (const io::TensorRecord& record : records) arrays.push_back(named.at(record.name));
  return arrays;
}

void safetensors_records(Writer& result, const std::vector<std::string>& names,
                         const std::vector<Array>& arrays) {
  NamedArrays named;
  for (size_t i = 0; i < names.size(); ++i) named.emplace(names[i], arrays[i]);
  const std::vector<io::TensorRecord> records = io::safetensors_records(named);
  result.begin_list(records.size());
  for (const auto& [name, dtype, shape, offsets] : records) {
    result.write_list(name, dtype, shape, offsets);
  }
}

}  // namespace

void define_files() {
  define("fromNpy", from_npy);
  define(
      "npy_preamble", +[](Writer& result, const Array& x) {
        result.write_bytes(io::npy_preamble(x.dtype(), x.shape()));
      });
  define("safetensors_header", safetensors_header);
  define("fromSafetensors", from_safetensors);
  define("safetensors_records", safetensors_records);
  define(
      "safetensors_preamble", +[](Writer& result, const std::string& json) {
        result.write_bytes(io::safetensors_preamble(json));
      });
}

}  // namespace wgt::js
