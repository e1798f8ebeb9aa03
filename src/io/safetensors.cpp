#include "io/safetensors.hpp"

#include <algorithm>
#include <cstring>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "wgtensor/error.hpp"

namespace wgt::io {
namespace {

/// The format's own limit.
constexpr uint64_t max_header_bytes = 100'000'000;

/// In the order of `Dtype`. There is none for complex128.
constexpr std::array<std::string_view, 14> dtype_codes{"BOOL", "I8",  "I16", "I32", "I64",
                                                       "U8",   "U16", "U32", "U64", "F16",
                                                       "BF16", "F32", "F64", "C64"};

Dtype dtype_in(const TensorRecord& record) {
  const auto index = std::ranges::find(dtype_codes, record.dtype) - dtype_codes.begin();
  if (index < std::ssize(dtype_codes)) return static_cast<Dtype>(index);
  throw FileError(
      text(R"("{}" is {}, which no dtype of this library is)", record.name, record.dtype));
}

}  // namespace

std::string read_safetensors_header(ByteSource& source) {
  uint64_t length = 0;
  const std::string start = source.read(sizeof length, "the header's length");
  std::memcpy(&length, start.data(), sizeof length);
  if (length > max_header_bytes) {
    refuse_format(".safetensors with a header of at most 100 MB", start, source);
  }
  return source.read(static_cast<int64_t>(length), "the header");
}

NamedArrays read_safetensors_data(ByteSource& source, const std::vector<TensorRecord>& records,
                                  Device device) {
  std::multimap<std::pair<int64_t, int64_t>, const TensorRecord*> by_offset;
  for (const TensorRecord& record : records) {
    const Dims& range = record.data_offsets;
    if (range.size() != 2) throw FileError(text(R"("{}" does not have two offsets)", record.name));
    by_offset.emplace(std::pair(range[0], range[1]), &record);
  }
  // All is checked before anything is allocated.
  int64_t offset = 0;
  for (const auto& [range, record] : by_offset) {
    check_shape("its header is wrong", record->shape);
    const int64_t bytes = element_count(record->shape) * itemsize(dtype_in(*record));
    if (range != std::pair(offset, offset + bytes)) {
      throw FileError(
          text(R"(the offsets of "{}" overlap others, leave a gap, or do not fit its shape)",
               record->name));
    }
    offset += bytes;
    if (offset > source.left()) {
      throw FileError(text(R"(it is cut short: "{}" ends after {} bytes of data, and there are {})",
                           record->name, offset, source.left()));
    }
  }
  if (offset < source.left()) {
    throw FileError(text("{} bytes follow its arrays", source.left() - offset));
  }

  NamedArrays arrays;
  for (const auto& [range, record] : by_offset) {
    arrays.emplace(record->name, source.read_array(dtype_in(*record), record->shape,
                                                   Order::row_major, false, device));
  }
  return arrays;
}

std::vector<TensorRecord> safetensors_records(const NamedArrays& arrays) {
  std::vector<TensorRecord> records;
  int64_t offset = 0;
  // The widest come first, so that each is aligned.
  for (int width = itemsize(complex128); width > 0; width /= 2) {
    for (const auto& [name, x] : arrays) {
      if (itemsize(x.dtype()) != width) continue;
      if (x.dtype() == complex128) {
        throw DtypeError("save: .safetensors has no complex128; use .npy or .npz");
      }
      if (name == safetensors_metadata) {
        throw ValueError(text("save: .safetensors reserves the name {}", name));
      }
      records.push_back({name,
                         std::string(dtype_codes[static_cast<size_t>(x.dtype())]),
                         x.shape(),
                         {offset, offset + x.nbytes()}});
      offset += x.nbytes();
    }
  }
  return records;
}

std::string safetensors_preamble(std::string json) {
  const int64_t length = round_up(std::ssize(json), 8);
  json.resize(length, ' ');
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + json;
}

}  // namespace wgt::io
