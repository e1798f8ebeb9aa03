#include "io/zip_members.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "io/npy.hpp"
#include "wgtensor/error.hpp"

namespace wgt::io {
namespace {

constexpr int stored = 0;
constexpr int deflated = 8;

/// The most that deflate can achieve.
constexpr uint64_t max_ratio = 1032;

// An archive may unpack to either of these.
constexpr uint64_t always_allowed_bytes = uint64_t{4} << 30;
constexpr uint64_t allowed_ratio = 100;

}  // namespace

void check_members(const std::vector<MemberSizes>& members, uint64_t file_bytes) {
  uint64_t room = file_bytes;
  uint64_t total = 0;
  for (const auto& [packed, unpacked, method] : members) {
    // Other methods have no such bound, and NumPy writes none of them.
    if (method != stored && method != deflated) {
      throw FileError(
          text("a member has zip's compression method {}, and not deflate; unzip it and load its "
               ".npy files",
               method));
    }
    if (packed > room) throw FileError("its members overlap, or are longer than the file");
    room -= packed;
    if (unpacked > packed * (method == deflated ? max_ratio : 1)) {
      throw FileError(text("a member of {} bytes claims to unpack to {}", packed, unpacked));
    }
    total += unpacked;
  }
  if (total > std::max(always_allowed_bytes, allowed_ratio * file_bytes)) {
    throw FileError(
        text("its {} bytes would unpack to {}, which is over 4 GiB and over {} times as many; if "
             "you trust it, unzip it and load its .npy files",
             file_bytes, total, allowed_ratio));
  }
}

bool is_added_by_archiver(std::string_view name) {
  const std::string_view last = name.substr(name.rfind('/') + 1);
  return last.empty() || last == ".DS_Store" ||
         (name.starts_with("__MACOSX/") && last.starts_with("._"));
}

Array read_member(ByteSource& source, const std::string& name, Device device) try {
  Array x = read_npy(source, device);
  if (source.left() > 0) throw FileError(text("{} bytes follow the array", source.left()));
  return x;
} catch (const FileError& error) {
  throw FileError(text(R"(in "{}", {})", name, error.what()));
}

}  // namespace wgt::io
