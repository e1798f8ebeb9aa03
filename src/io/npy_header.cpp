#include "io/npy_header.hpp"

#include <charconv>

#include "core/shape.hpp"
#include "core/text.hpp"
#include "wgtensor/error.hpp"

namespace wgt::io {
namespace {

/// NumPy's letter for each `Kind`.
constexpr std::string_view kind_letters = "buifc";

class DictionaryReader {
 public:
  explicit DictionaryReader(std::string_view source) : rest_(source) {}

  bool accept(std::string_view token) {
    skip_space();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) throw FileError(text("its header is malformed where {} should be", token));
  }

  std::string_view string() {
    const std::string_view quote = accept("\"") ? "\"" : (expect("'"), "'");
    const std::string_view content = rest_.substr(0, rest_.find(quote));
    rest_.remove_prefix(content.size());
    expect(quote);
    return content;
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  Shape tuple() {
    Shape shape;
    expect("(");
    while (!accept(")")) {
      int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) {
        throw FileError("its header has a shape that is not made of 64-bit integers");
      }
      rest_.remove_prefix(end - rest_.data());
      shape.push_back(size);
      accept("L");  // Python 2 wrote long integers so.
      if (!accept(",")) {
        expect(")");
        break;
      }
    }
    return shape;
  }

 private:
  void skip_space() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
  }

  std::string_view rest_;
};

void read_descr(DictionaryReader& reader, NpyHeader& header) {
  if (reader.accept("[")) {
    throw FileError("it holds records; save each field as an array of its own");
  }
  const std::string_view given = reader.string();
  header.is_big_endian = given.starts_with('>');
  const std::string_view code = given.substr(given.find_first_of("<>|=") == 0 ? 1 : 0);
  for (int i = 0; i < dtype_count; ++i) {
    header.dtype = static_cast<Dtype>(i);
    const std::string_view letter =
        kind_letters.substr(static_cast<size_t>(kind_of(header.dtype)), 1);
    if (code == text("{}{}", letter, itemsize(header.dtype))) return;
  }
  throw FileError(text("it holds {} ('{}'), which no dtype of this library can",
                       code.starts_with('O')           ? "Python objects"
                       : code.find_first_of("SU") == 0 ? "text"
                                                       : "elements",
                       given.substr(0, 16)));
}

}  // namespace

NpyHeader parse_npy_header(std::string_view dictionary) {
  NpyHeader header;
  DictionaryReader reader(dictionary);
  std::array<bool, 3> has_key{};
  reader.expect("{");
  while (!reader.accept("}")) {
    const std::string_view key = reader.string();
    reader.expect(":");
    if (key == "descr") {
      read_descr(reader, header);
      has_key[0] = true;
    } else if (key == "fortran_order") {
      header.order = reader.boolean() ? Order::column_major : Order::row_major;
      has_key[1] = true;
    } else if (key == "shape") {
      header.shape = reader.tuple();
      has_key[2] = true;
    } else {
      throw FileError("its header has an unknown key");
    }
    reader.accept(",");
  }
  if (has_key != std::array{true, true, true}) {
    throw FileError("its header lacks one of descr, fortran_order and shape");
  }
  return header;
}

std::string npy_preamble(Dtype dtype, const Shape& shape) {
  if (dtype == bfloat16) {
    throw DtypeError("save: .npy has no bfloat16; use .safetensors or astype(float32)");
  }
  constexpr int64_t fixed_bytes = npy_magic.size() + 4;
  std::string dictionary =
      text("{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }",
           itemsize(dtype) == 1 ? "|" : "<",
           kind_letters.substr(static_cast<size_t>(kind_of(dtype)), 1), itemsize(dtype), shape);
  // The format aligns the data to 64 bytes.
  dictionary.resize(round_up(fixed_bytes + std::ssize(dictionary) + 1, 64) - fixed_bytes, ' ');
  dictionary.back() = '\n';
  const std::string version_and_length{1, 0, static_cast<char>(dictionary.size() % 256),
                                       static_cast<char>(dictionary.size() / 256)};
  return text("{}{}{}", npy_magic, version_and_length, dictionary);
}

}  // namespace wgt::io
