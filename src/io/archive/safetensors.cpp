#include <cstring>
#include <nlohmann/json.hpp>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "io/archive/formats.hpp"
#include "io/files.hpp"
#include "wgtensor/error.hpp"

namespace wgt::io {
namespace {

using Json = nlohmann::json;

/// The format's own limit.
constexpr uint64_t max_header_bytes = 100'000'000;
constexpr std::string_view metadata_key = "__metadata__";

/// In the order of `Dtype`. There is none for complex128.
constexpr std::array<std::string_view, 14> dtype_codes{"BOOL", "I8",  "I16", "I32", "I64",
                                                       "U8",   "U16", "U32", "U64", "F16",
                                                       "BF16", "F32", "F64", "C64"};

struct Tensor {
  std::string name;
  Dtype dtype;
  Shape shape;
  std::array<int64_t, 2> range;
};

std::vector<int64_t> integers_in(const Json& list) {
  if (!std::ranges::all_of(list, &Json::is_number_unsigned)) {
    throw FileError("its header has a size that is not a count");
  }
  return list.get<std::vector<int64_t>>();
}

/// In the order of their data.
std::vector<Tensor> parse_header(const std::string& source) try {
  std::vector<Tensor> tensors;
  const Json header = Json::parse(source);
  for (const auto& [name, entry] : header.items()) {
    if (name == metadata_key) continue;
    const auto code = entry.at("dtype").get<std::string>();
    const auto index = std::ranges::find(dtype_codes, code) - dtype_codes.begin();
    if (index == std::ssize(dtype_codes)) {
      throw FileError(text(R"("{}" is {}, which no dtype of this library is)", name, code));
    }
    const std::vector<int64_t> range = integers_in(entry.at("data_offsets"));
    if (range.size() != 2) throw FileError(text(R"("{}" does not have two offsets)", name));
    tensors.push_back(
        {name, static_cast<Dtype>(index), integers_in(entry.at("shape")), {range[0], range[1]}});
  }
  std::ranges::sort(tensors, {}, &Tensor::range);
  return tensors;
} catch (const Json::exception& error) {
  throw FileError(text("its header is malformed: {}", error.what()));
}

}  // namespace

NamedArrays read_safetensors(const std::string& path, Device device) {
  FileSource file(path);
  uint64_t length = 0;
  std::memcpy(&length, file.read(sizeof length, "the header's length").data(), sizeof length);
  if (length > max_header_bytes) {
    throw FileError(text("its header of {} bytes is too long", length));
  }
  NamedArrays arrays;
  int64_t offset = 0;
  for (const Tensor& tensor : parse_header(file.read(static_cast<int64_t>(length), "the header"))) {
    const Array x = file.read_array(tensor.dtype, tensor.shape, Order::row_major, false, device);
    if (tensor.range != std::array{offset, offset + x.nbytes()}) {
      throw FileError(
          text(R"(the offsets of "{}" overlap others, leave a gap, or do not fit its shape)",
               tensor.name));
    }
    offset += x.nbytes();
    arrays.emplace(tensor.name, x);
  }
  return arrays;
}

void write_safetensors(const std::string& path, const NamedArrays& arrays) {
  // The widest come first, so that each is aligned.
  std::vector<std::pair<std::string, Array>> ordered(arrays.begin(), arrays.end());
  std::ranges::stable_sort(ordered, {},
                           [](const auto& named) { return -itemsize(named.second.dtype()); });
  std::vector<std::string> pieces(2);
  Json header = Json::object();
  int64_t offset = 0;
  for (const auto& [name, x] : ordered) {
    if (x.dtype() == complex128) throw DtypeError("save: .safetensors has no complex128; use .npz");
    if (name == metadata_key) {
      throw ValueError(text("save: .safetensors reserves the name {}", name));
    }
    header[name] = {{"dtype", dtype_codes[static_cast<size_t>(x.dtype())]},
                    {"shape", std::vector(x.shape().begin(), x.shape().end())},
                    {"data_offsets", {offset, offset + x.nbytes()}}};
    offset += x.nbytes();
    pieces.push_back(bytes_of(x));
  }
  try {
    pieces[1] = header.dump();
  } catch (const Json::exception&) {
    throw ValueError("save: the names in .safetensors must be UTF-8");
  }
  const int64_t length = round_up(std::ssize(pieces[1]), 8);
  pieces[1].resize(length, ' ');
  pieces[0].assign(reinterpret_cast<const char*>(&length), sizeof length);
  write_pieces(path, pieces);
}

}  // namespace wgt::io
