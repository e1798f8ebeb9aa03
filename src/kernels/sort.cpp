#include "core/text.hpp"
#include "kernels/element.hpp"
#include "kernels/families.hpp"
#include "kernels/kernel_writer.hpp"

namespace wgt::kernels {

namespace {

/// In registers an item is an `Entry`: any other word, and then its key.
std::string item_functions(Dtype dtype) {
  const bool is_pair = dtype == uint64;
  // The key of a NaN wraps from first to last.
  const std::string key = text("sort_key_{}(bitcast<{}>(item)){}", register_type(dtype),
                               register_type(dtype), is_floating(dtype) ? " - 1u" : "");
  return text(
      "alias Item = {};\n\nconst last_item = Item({}u);\n\n"
      "fn entry_of(item: Item) -> Entry {\n  return {};\n}\n\n"
      "fn item_of(entry: Entry) -> Item {\n  return entry{};\n}\n\n",
      bits_type(dtype), dtype == int32 ? uint32_t{INT32_MAX} : UINT32_MAX,
      is_pair ? "item" : text("Entry(item, {})", key), is_pair ? "" : ".x");
}

}  // namespace

Launch launch_sort(const Step& step, const Geometry& geometry, int64_t sorted_run) {
  const int64_t tile = sorted_tile(step);
  const int64_t each = tile / usual_threads;
  const int64_t length = step.count(Role::inner);
  const int64_t pitch = power_of_two_for(length, each, tile);
  const int64_t row_tiles = ceil_div(length, tile);

  KernelWriter writer(step, geometry, {{Role::batch, 1}});
  writer.code(item_functions(step.output.dtype));
  writer.flag("merges", sorted_run > 1);
  writer.count("threads", usual_threads);
  writer.count("each", each);
  writer.count("pairs", each / 2);
  writer.parameter("length", length);
  writer.parameter("pitch_log2", std::countr_zero(static_cast<uint64_t>(pitch)));
  writer.parameter("row_tiles", row_tiles);
  writer.parameter("run", sorted_run);
  return std::move(writer).finish({"sort"},
                                  ceil_div(step.count(Role::batch), tile / pitch) * row_tiles);
}

}  // namespace wgt::kernels
