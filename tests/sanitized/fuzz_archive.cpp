#include <filesystem>
#include <fstream>

#include "fuzzing.hpp"

namespace wgt::test {
namespace {

std::string valid_npz() {
  const auto path = std::filesystem::temp_directory_path() / (std::to_string(getpid()) + ".npz");
  save_archive(path, {{"a", arange(5)}, {"b", zeros({2, 0})}});
  std::ifstream file(path, std::ios::binary);
  std::filesystem::remove(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Each three bytes of `changes` are a place and a value.
std::string changed(std::string bytes, std::string_view changes) {
  for (; changes.size() >= 3; changes.remove_prefix(3)) {
    const size_t place = static_cast<uint8_t>(changes[0]) * 256U + static_cast<uint8_t>(changes[1]);
    bytes[place % bytes.size()] = changes[2];
  }
  return bytes;
}

}  // namespace

// The first byte chooses how much of a valid file is around the rest.
void try_input(std::string_view input) {
  static const std::string npz = valid_npz();
  std::string bytes(input.substr(1));
  const int form = static_cast<uint8_t>(input[0]) % 5;
  if (form == 1) bytes = changed(npz, bytes);
  if (form == 2) bytes = R"({"a":{"dtype":"I16","data_offsets":[0,8],"shape":[)" + bytes + "]}}";
  if (form == 3) bytes = R"({"a":{"dtype":"U8","shape":[8],"data_offsets":[)" + bytes + "]}}";
  if (form >= 2) bytes = little_endian(bytes.size(), 8) + bytes + "12345678";
  for (const auto& [name, x] : load_archive(file_with(bytes))) read_all(x);
}

}  // namespace wgt::test
