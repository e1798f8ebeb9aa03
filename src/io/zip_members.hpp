#pragma once

#include "io/files.hpp"

// What reading a .npz takes, besides a library for zip.
namespace wgt::io {

/// As the archive's directory claims.
struct MemberSizes {
  uint64_t packed;
  uint64_t unpacked;
  int method;  ///< Of compression
};

/// Throws `FileError` for sizes that cannot be true, and for a zip bomb.
void check_members(const std::vector<MemberSizes>& members, uint64_t file_bytes);

/// A folder, or what macOS notes about a file or a folder.
bool is_added_by_archiver(std::string_view name);

/// Reads the whole of a member, so that its checksum is compared.
Array read_member(ByteSource& source, const std::string& name, Device device);

}  // namespace wgt::io
