// Against the files of write_numpy_cases.py.

#include <cfloat>
#include <filesystem>
#include <fstream>
#include <map>

#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

namespace fs = std::filesystem;

fs::path cases() { return "numpy_cases"; }

Array run(const std::string& name, const std::vector<Array>& x, Dtype result) {
  const std::map<std::string, Array (*)(const Array&)> unary{{"negative", negative},
                                                             {"abs", abs},
                                                             {"floor", floor},
                                                             {"ceil", ceil},
                                                             {"round", round},
                                                             {"isnan", isnan},
                                                             {"isinf", isinf},
                                                             {"isfinite", isfinite},
                                                             {"logical_not", logical_not},
                                                             {"sqrt", sqrt},
                                                             {"exp", exp},
                                                             {"log", log},
                                                             {"sin", sin},
                                                             {"cos", cos},
                                                             {"tan", tan},
                                                             {"tanh", tanh},
                                                             {"reciprocal", reciprocal},
                                                             {"rsqrt", rsqrt},
                                                             {"sigmoid", sigmoid}};
  const std::map<std::string, Array (*)(const Operand&, const Operand&)> binary{
      {"add", add},
      {"subtract", subtract},
      {"multiply", multiply},
      {"divide", divide},
      {"floor_divide", floor_divide},
      {"remainder", remainder},
      {"pow", pow},
      {"minimum", minimum},
      {"maximum", maximum},
      {"equal", equal},
      {"not_equal", not_equal},
      {"less", less},
      {"less_equal", less_equal},
      {"greater", greater},
      {"greater_equal", greater_equal},
      {"logical_and", logical_and},
      {"logical_or", logical_or},
      {"logical_xor", logical_xor}};
  const std::map<std::string, Array (*)(const Array&, const Axes&, bool)> reductions{
      {"min", min}, {"max", max}, {"argmin", argmin}, {"argmax", argmax},
      {"any", any}, {"all", all}, {"mean", mean}};
  if (unary.contains(name)) return unary.at(name)(x[0]);
  if (binary.contains(name)) return binary.at(name)(x[0], x[1]);
  if (reductions.contains(name)) return reductions.at(name)(x[0], -1, false);
  if (name == "sum") return sum(x[0], -1);
  if (name == "prod") return prod(x[0], -1);
  if (name == "var") return var(x[0], -1);
  if (name == "std") return wgt::std(x[0], -1);
  if (name == "vector_norm") return vector_norm(x[0], -1);
  if (name == "softmax") return softmax(x[0]);
  if (name == "log_softmax") return log_softmax(x[0]);
  if (name == "matmul") return matmul(x[0], x[1]);
  if (name == "astype") return astype(x[0], result);
  throw std::invalid_argument(name);
}

testing::AssertionResult compare(const std::string& comparison, const Array& found,
                                 const Array& expected) {
  if (comparison == "exactly") return matches(found, expected);
  if (comparison == "equally") return matches(found, expected, DBL_MIN);  // Zeros of either sign
  // One last place of float16, or four of float32, whose subnormal results may flush.
  return found.dtype() == float16 ? matches(found, expected, 0x1p-10, 0x1p-14)
                                  : matches(found, expected, 0x1p-21, FLT_MIN * 0x1p21);
}

void check_group(std::string_view wanted) {
  std::ifstream list(cases() / "operations.txt");
  std::string group;
  std::string dtype;
  std::string name;
  std::string comparison;
  int checked = 0;
  for (int index = 0, arity = 0; list >> group >> dtype >> name >> comparison >> arity; ++index) {
    if (group != wanted) continue;
    std::vector<Array> inputs;
    for (int i = 1; i <= arity; ++i) inputs.push_back(load(cases() / text("{}_{}.npy", index, i)));
    const Array expected = load(cases() / text("{}_0.npy", index), Device::host());
    EXPECT_TRUE(compare(comparison, run(name, inputs, expected.dtype()), expected))
        << name << " of " << dtype << ", case " << index;
    ++checked;
  }
  EXPECT_GT(checked, 20);
}

std::string content_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

using LikeNumpy = OnTarget;
RUN_ON(LikeNumpy, Target::host, Target::default_limits);

TEST_P(LikeNumpy, Elementwise) { check_group("elementwise"); }
TEST_P(LikeNumpy, Reductions) { check_group("reduction"); }
TEST_P(LikeNumpy, Matmul) { check_group("matmul"); }
TEST_P(LikeNumpy, Casts) { check_group("cast"); }

TEST_P(LikeNumpy, Printing) {
  int index = 0;
  for (; fs::exists(cases() / "printed" / text("{}.npy", index)); ++index) {
    const Array x = load(cases() / "printed" / text("{}.npy", index));
    EXPECT_EQ(to_string(x), content_of(cases() / "printed" / text("{}.txt", index)))
        << to_string(x.dtype());
  }
  EXPECT_GT(index, 100);
}

TEST_P(LikeNumpy, EveryFormOfAFileLoadsAndSavesAsThePlainOne) {
  const fs::path saved = fs::path(testing::TempDir()) / text("wgtensor_saved_{}.npy", getpid());
  int count = 0;
  for (const fs::path& path : fs::directory_iterator(cases() / "formats")) {
    save(saved, load(path));
    const fs::path plain = cases() / "formats" / (path.stem().stem() += ".npy");
    EXPECT_EQ(content_of(saved), content_of(plain)) << path;
    ++count;
  }
  fs::remove(saved);
  EXPECT_EQ(count, 14 * 13);
}

TEST_P(LikeNumpy, ArchivesLoadAsTheirLibrariesWriteThem) {
  for (const char* name : {"stored.npz", "compressed.npz", "model.safetensors"}) {
    const NamedArrays arrays = load_archive(cases() / "archives" / name);
    EXPECT_EQ(arrays.size(), 13U) << name;
    for (const auto& [dtype, x] : arrays) {
      EXPECT_TRUE(matches(x, load(cases() / "formats" / (dtype + ".npy")))) << name;
    }
  }
  EXPECT_ERROR(FileError, load_archive(cases() / "foreign/objects.npz"), "x.npy", "Python objects");
}

TEST_P(LikeNumpy, FilesWithNoDtypeSayWhatTheyHold) {
  EXPECT_ERROR(FileError, load(cases() / "foreign/objects.npy"), "objects.npy", "Python objects");
  EXPECT_ERROR(FileError, load(cases() / "foreign/text.npy"), "holds text");
  EXPECT_ERROR(FileError, load(cases() / "foreign/dates.npy"), "M8[D]");
  EXPECT_ERROR(FileError, load(cases() / "foreign/records.npy"), "records");
  EXPECT_ERROR(FileError, load(cases() / "foreign/archive.npz"), ".npz");
}

}  // namespace
}  // namespace wgt::test
