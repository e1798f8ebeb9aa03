#include <zip.h>

#include <deque>
#include <utility>

#include "core/text.hpp"
#include "io/archive/formats.hpp"
#include "io/npy_header.hpp"
#include "io/zip_members.hpp"
#include "wgtensor/error.hpp"

namespace wgt::io {
namespace {

using Zip = std::unique_ptr<zip_t, void (*)(zip_t*)>;

Zip open_zip(const std::string& path, int flags) {
  int code = 0;
  Zip zip(zip_open(path.c_str(), flags, &code), zip_discard);
  if (zip) return zip;
  zip_error_t error;
  zip_error_init_with_code(&error, code);
  const std::string reason = zip_error_strerror(&error);
  zip_error_fini(&error);
  throw FileError(text("the zip archive is damaged or cut short: {}", reason));
}

class MemberSource final : public ByteSource {
 public:
  MemberSource(zip_t* zip, const zip_stat_t& member)
      : file_(zip_fopen_index(zip, member.index, 0), zip_fclose) {
    if (!file_) throw FileError(zip_strerror(zip));
    left_ = static_cast<int64_t>(std::min<uint64_t>(member.size, INT64_MAX));
  }

 protected:
  bool fill(std::span<char> bytes) override {
    if (zip_fread(file_.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) return false;
    // The checksum is compared only by a read past the end.
    char beyond = 0;
    return left_ > 0 || zip_fread(file_.get(), &beyond, 1) == 0;
  }

 private:
  std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file_;
};

/// An array as a .npy file, which libzip pulls while it closes the archive.
class MemberContent {
 public:
  /// What it throws then is kept in `failure`, since it cannot pass through libzip.
  MemberContent(const Array& x, std::exception_ptr& failure)
      : x_(x), preamble_(npy_preamble(x.dtype(), x.shape())), failure_(failure) {}

  static zip_int64_t serve(void* self, void* data, zip_uint64_t length,
                           zip_source_cmd_t command) noexcept {
    auto& content = *static_cast<MemberContent*>(self);
    try {
      return content.obey(command, data, length);
    } catch (...) {
      content.failure_ = std::current_exception();
      return -1;
    }
  }

 private:
  zip_int64_t obey(zip_source_cmd_t command, void* data, zip_uint64_t length) {
    switch (command) {
      case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
      case ZIP_SOURCE_STAT:
        static_cast<zip_stat_t*>(data)->size = preamble_.size() + x_.nbytes();
        static_cast<zip_stat_t*>(data)->valid |= ZIP_STAT_SIZE;
        return sizeof(zip_stat_t);
      case ZIP_SOURCE_OPEN:
        pieces_ = std::make_unique<ElementPieces>(x_);
        unread_ = preamble_;
        return 0;
      case ZIP_SOURCE_READ:
        if (unread_.empty()) unread_ = pieces_->next();
        length = unread_.copy(static_cast<char*>(data), length);
        unread_.remove_prefix(length);
        return static_cast<zip_int64_t>(length);
      case ZIP_SOURCE_CLOSE: pieces_.reset(); return 0;
      case ZIP_SOURCE_ERROR: {
        const zip_error_t error{.zip_err = ZIP_ER_READ};
        return zip_error_to_data(&error, data, length);
      }
      default: return 0;
    }
  }

  const Array& x_;
  std::string preamble_;
  std::exception_ptr& failure_;
  std::unique_ptr<ElementPieces> pieces_;  ///< While it is open
  std::string_view unread_;
};

}  // namespace

NamedArrays read_npz(const std::string& path, Device device) {
  // Not ZIP_CHECKCONS, which refuses sound archives, such as those of libarchive.
  const Zip zip = open_zip(path, ZIP_RDONLY);
  std::vector<zip_stat_t> members(zip_get_num_entries(zip.get(), 0));
  std::vector<MemberSizes> sizes;
  for (zip_stat_t& member : members) {
    if (zip_stat_index(zip.get(), sizes.size(), 0, &member) != 0) {
      throw FileError(zip_strerror(zip.get()));
    }
    sizes.push_back({member.comp_size, member.size, member.comp_method});
  }
  check_members(sizes, FileSource(path).left());

  NamedArrays arrays;
  for (const zip_stat_t& member : members) {
    std::string name = member.name;
    if (is_added_by_archiver(name)) continue;
    MemberSource source(zip.get(), member);
    if (name.ends_with(".npy")) name.resize(name.size() - 4);
    arrays.insert_or_assign(name, read_member(source, member.name, device));
  }
  return arrays;
}

void write_npz(const std::string& path, const NamedArrays& arrays) {
  // libzip writes no archive without members.
  if (arrays.empty()) {
    write_file(path, [](const ByteSink& sink) { sink("PK\x05\x06" + std::string(18, '\0')); });
    return;
  }
  replace_file(path, [&](const std::string& draft) {
    std::exception_ptr failure;
    std::deque<MemberContent> contents;
    Zip zip = open_zip(draft, ZIP_TRUNCATE);
    const auto fail = [&] {
      return FileError(text(R"(save: cannot write "{}": {})", path, zip_strerror(zip.get())));
    };
    for (const auto& [name, x] : arrays) {
      if (name.find('\0') != std::string::npos) {
        throw ValueError("save: a name in .npz cannot hold a zero byte");
      }
      zip_source_t* source =
          zip_source_function(zip.get(), MemberContent::serve, &contents.emplace_back(x, failure));
      const int64_t index =
          zip_file_add(zip.get(), (name + ".npy").c_str(), source, ZIP_FL_ENC_UTF_8);
      if (index < 0) zip_source_free(source);
      if (index < 0 || zip_set_file_compression(zip.get(), index, ZIP_CM_STORE, 0) != 0) {
        throw fail();
      }
    }
    if (zip_close(zip.get()) != 0) {
      if (failure) std::rethrow_exception(failure);
      throw fail();
    }
    std::ignore = zip.release();  // Closing freed it.
  });
}

}  // namespace wgt::io
