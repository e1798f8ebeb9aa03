#include "io/safetensors.hpp"

#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "io/archive/formats.hpp"
#include "wgtensor/error.hpp"

namespace wgt::io {
namespace {

using Json = nlohmann::json;

constexpr int max_depth = 8;
constexpr int64_t max_events = 1 << 22;

Dims counts_in(const Json& list) {
  if (!std::ranges::all_of(list, &Json::is_number_unsigned)) {
    throw FileError("its header has a size that is not a count");
  }
  return list.get<std::vector<int64_t>>();
}

Json list_of(const Dims& dims) { return std::vector(dims.begin(), dims.end()); }

std::vector<TensorRecord> parse_header(const std::string& source) try {
  std::vector<TensorRecord> records;
  // A parsed value takes many times the memory of its text.
  int64_t events = 0;
  const auto bound = [&](int depth, Json::parse_event_t, const Json&) {
    if (depth > max_depth || ++events > max_events) {
      throw FileError("its header is nested too deeply, or has too many values");
    }
    return true;
  };
  const Json header = Json::parse(source, bound);
  for (const auto& [name, entry] : header.items()) {
    if (name == safetensors_metadata) continue;
    records.push_back({name, entry.at("dtype").get<std::string>(), counts_in(entry.at("shape")),
                       counts_in(entry.at("data_offsets"))});
  }
  return records;
} catch (const Json::exception& error) {
  throw FileError(text("its header is malformed: {}", error.what()));
}

}  // namespace

NamedArrays read_safetensors(const std::string& path, Device device) {
  FileSource file(path);
  return read_safetensors_data(file, parse_header(read_safetensors_header(file)), device);
}

void write_safetensors(const std::string& path, const NamedArrays& arrays) {
  const std::vector<TensorRecord> records = safetensors_records(arrays);
  Json header = Json::object();
  for (const auto& [name, dtype, shape, offsets] : records) {
    header[name] = {
        {"dtype", dtype}, {"shape", list_of(shape)}, {"data_offsets", list_of(offsets)}};
  }
  std::string json;
  try {
    json = header.dump();
  } catch (const Json::exception&) {
    throw ValueError("save: the names in .safetensors must be UTF-8");
  }
  write_file(path, [&](const ByteSink& sink) {
    sink(safetensors_preamble(json));
    for (const TensorRecord& record : records) write_elements(arrays.at(record.name), sink);
  });
}

}  // namespace wgt::io
