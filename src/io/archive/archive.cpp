#include "core/text.hpp"
#include "io/archive/formats.hpp"
#include "io/files.hpp"
#include "wgtensor/error.hpp"

namespace wgt {

NamedArrays load_archive(const std::string& path, Device device) {
  NamedArrays arrays;
  io::explain_read("load_archive", path, [&] {
    io::FileSource file(path);
    const std::string start = file.read(9, "the signature");
    if (start.starts_with("\x93NUMPY")) throw FileError("it is a .npy file; use load");
    // Any other file must be safetensors, which has no signature but a length and then JSON.
    const bool is_zip = start.starts_with("PK\x03\x04") || start.starts_with("PK\x05\x06");
    if (!is_zip && start[8] != '{') io::refuse_format(".npz or .safetensors", start, file);
    arrays = is_zip ? io::read_npz(path, device) : io::read_safetensors(path, device);
  });
  return arrays;
}

void save_archive(const std::string& path, const NamedArrays& arrays) {
  if (path.ends_with(".npz")) {
    io::write_npz(path, arrays);
  } else if (path.ends_with(".safetensors")) {
    io::write_safetensors(path, arrays);
  } else {
    throw ValueError(text(R"(save_archive: "{}" must end with .npz or .safetensors)", path));
  }
}

}  // namespace wgt
