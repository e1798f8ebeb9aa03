#include <filesystem>
#include <fstream>

#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

namespace fs = std::filesystem;

class Files : public OnGpu {
 protected:
  Files() { fs::create_directory(folder); }
  ~Files() override { fs::remove_all(folder); }

  std::string write(std::string_view content) const {
    std::ofstream(path, std::ios::binary) << content;
    return path;
  }

  std::string with_header(std::string_view header) const {
    return write(text("\x93NUMPY{}{}{}", std::string{1, 0, static_cast<char>(header.size()), 0},
                      header, "12345678"));
  }

  fs::path folder = fs::path(testing::TempDir()) / text("wgtensor_{}", getpid());
  fs::path path = folder / "x.npy";
};

TEST_F(Files, EveryTruncationIsRefused) {
  save(path, ones({2, 3}));
  for (auto size = static_cast<int64_t>(fs::file_size(path)) - 1; size >= 0; --size) {
    fs::resize_file(path, size);
    EXPECT_ERROR(FileError, load(path), "x.npy",
                 size > 5   ? "cut short"
                 : size > 0 ? "not a .npy"
                            : "empty");
  }
}

TEST_F(Files, Headers) {
  EXPECT_EQ(load(with_header(R"({"shape":(2L,),"fortran_order":False,"descr":"<i4"})")).shape(),
            Shape{2});
  const auto with_shape = [&](std::string_view shape) {
    return with_header(text("{'descr': '<f4', 'fortran_order': False, 'shape': {}}", shape));
  };
  EXPECT_ERROR(FileError, load(with_shape("(1000000000000,)")), "cut short", "4000000000000");
  EXPECT_ERROR(FileError, load(with_shape("(-1,)")), "negative");
  EXPECT_ERROR(FileError, load(with_shape("(99999999999, 99999999999)")), "2^56");
  EXPECT_ERROR(FileError, load(with_shape("(99999999999999999999,)")), "64-bit");
  EXPECT_ERROR(FileError, load(with_shape("(1 2)")), "malformed");
  EXPECT_ERROR(FileError, load(with_header("{'descr': '<f4', 'shape': ()}")), "fortran_order");
  EXPECT_ERROR(FileError, load(with_header("{'descr': '<f")), "malformed");
  EXPECT_ERROR(FileError, load(write("\x93NUMPY\x09 and so on")), "version is 9");
  EXPECT_ERROR(FileError, load(write("1,2,3\n4,5,6\n")), "not a .npy file");
}

TEST_F(Files, Paths) {
  EXPECT_ERROR(FileError, load(folder / "missing.npy"), "missing.npy", "No such file");
  EXPECT_ERROR(FileError, load(folder), "directory");
  EXPECT_ERROR(FileError, save(folder / "missing/x.npy", ones(1)), "No such file");
  EXPECT_ERROR(FileError, save(folder, ones(1)), "directory");
}

TEST_F(Files, SavingReplacesOnlyWithAWholeFile) {
  save(path, ones(2));
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_ERROR(DtypeError, save(path, ones(2, bfloat16)), "astype(float32)");
  EXPECT_ERROR(MemoryError, save(path, zeros(int64_t{1} << 40)), "largest buffer");
  EXPECT_TRUE(holds(load(path), {1, 1}));

  fs::create_symlink(path, folder / "link.npy");
  save(folder / "link.npy", zeros({0, 3}));
  EXPECT_EQ(load(path).shape(), (Shape{0, 3}));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
}

TEST_F(Files, ArchivesRoundTrip) {
  const NamedArrays arrays{
      {"a/wéight \"1\"", noise({3, 5}).T()}, {"flags", noise(3, bool_)}, {"none", zeros({0, 2})}};
  for (const char* name : {"x.npz", "x.safetensors"}) {
    save_archive(folder / name, {});
    EXPECT_TRUE(load_archive(folder / name).empty());
    save_archive(folder / name, arrays);
    EXPECT_ERROR(DtypeError, save_archive(folder / name,
                                          {{"a", ones(1, bfloat16)}, {"b", ones(1, complex128)}}));
    EXPECT_ERROR(MemoryError,
                 save_archive(folder / name, {{"a", ones(1)}, {"b", zeros(int64_t{1} << 40)}}));
    const NamedArrays loaded = load_archive(folder / name);
    ASSERT_EQ(loaded.size(), arrays.size());
    for (const auto& [key, x] : arrays) EXPECT_TRUE(matches(loaded.at(key), x));
  }
  EXPECT_ERROR(ValueError, save_archive(path, arrays), ".npz or .safetensors");
  EXPECT_EQ(std::distance(fs::directory_iterator(folder), {}), 2);
}

TEST_F(Files, DamagedArchivesAreRefused) {
  for (const fs::path& archive : {folder / "x.npz", folder / "x.safetensors"}) {
    save_archive(archive, {{"x", ones(50)}});
    for (auto size = static_cast<int64_t>(fs::file_size(archive)) - 1; size >= 0; --size) {
      fs::resize_file(archive, size);
      EXPECT_ERROR(FileError, load_archive(archive), archive.string());
    }
  }
  save_archive(folder / "x.npz", {{"x", ones(50)}});
  std::fstream(folder / "x.npz", std::ios::in | std::ios::out | std::ios::binary).seekp(250)
      << "flipped";
  EXPECT_ERROR(FileError, load_archive(folder / "x.npz"), "damaged");
}

TEST_F(Files, NoFlippedBitLosesOrChangesAnArrayInSilence) {
  const fs::path archive = folder / "x.npz";
  save_archive(archive, {{"a", arange(3)}, {"b", arange(2)}});
  std::ifstream file(archive, std::ios::binary);
  const std::string whole{std::istreambuf_iterator<char>(file), {}};
  for (size_t bit = 0; bit < 8 * whole.size(); ++bit) {
    std::string damaged = whole;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    std::ofstream(archive, std::ios::binary) << damaged;
    try {
      const NamedArrays loaded = load_archive(archive, Device::host());
      ASSERT_EQ(loaded.size(), 2) << bit;
      for (const auto& [name, x] : loaded) {
        EXPECT_TRUE(x.size() == 3 ? holds(x, {0, 1, 2}) : holds(x, {0, 1})) << bit;
      }
    } catch (const FileError& error) {
      EXPECT_NE(std::string(error.what()).find("x.npz"), std::string::npos);
    }
  }
}

TEST_F(Files, ALyingZipDirectoryIsRefusedBeforeAnyAllocation) {
  const fs::path archive = folder / "x.npz";
  save_archive(archive, {{"x", ones(50)}});
  std::fstream file(archive, std::ios::in | std::ios::out | std::ios::binary);
  const std::string bytes{std::istreambuf_iterator<char>(file), {}};
  const auto claim = [&](int field) {
    file.seekp(static_cast<int64_t>(bytes.find("PK\x01\x02")) + field)
        .write("\0\0\0\x7f", 4)
        .flush();
  };
  claim(24);
  EXPECT_ERROR(FileError, load_archive(archive), "x.npz", "claims to unpack to 2130706432");
  claim(20);
  EXPECT_ERROR(FileError, load_archive(archive), "x.npz", "longer than the file");
}

TEST_F(Files, SafetensorsHeaders) {
  const auto with_entry = [&](std::string_view entry) {
    const std::string header = text(R"({"x":{}})", entry);
    return write(text("{}{}{}12345678", std::string(1, static_cast<char>(header.size())),
                      std::string(7, '\0'), header));
  };
  EXPECT_EQ(load_archive(with_entry(R"({"dtype":"I32","shape":[2],"data_offsets":[0,8]})")).size(),
            1U);
  EXPECT_ERROR(FileError,
               load_archive(with_entry(R"({"dtype":"I32","shape":[1],"data_offsets":[4,8]})")),
               "gap");
  EXPECT_ERROR(FileError,
               load_archive(with_entry(R"({"dtype":"I32","shape":[-1],"data_offsets":[0,8]})")),
               "count");
  EXPECT_ERROR(FileError,
               load_archive(with_entry(R"({"dtype":"F8_E5M2","shape":[8],"data_offsets":[0,8]})")),
               "F8_E5M2");
  EXPECT_ERROR(FileError, load_archive(with_entry("[1]")), "malformed");
  EXPECT_ERROR(FileError, load_archive(with_entry(std::string(100, '['))), "too deeply");
}

}  // namespace
}  // namespace wgt::test
