#pragma once

#include "io/files.hpp"
#include "wgtensor/io.hpp"

// The .safetensors format but for its JSON, for which each language has a library.
namespace wgt::io {

/// The one key of a header that is not a tensor's.
inline constexpr std::string_view safetensors_metadata = "__metadata__";

struct TensorRecord {
  std::string name;
  std::string dtype;
  Shape shape;
  Dims data_offsets;
};

/// Reads up to the data, and returns the JSON.
std::string read_safetensors_header(ByteSource& source);

NamedArrays read_safetensors_data(ByteSource& source, const std::vector<TensorRecord>& records,
                                  Device device);

/// Where each array goes, in the order of their data.
std::vector<TensorRecord> safetensors_records(const NamedArrays& arrays);

/// All that precedes the data.
std::string safetensors_preamble(std::string json);

}  // namespace wgt::io
