#include "plan/fusion.hpp"

#include <algorithm>

#include "plan/ancestry.hpp"

namespace wgt::plan {
namespace {

using graph::Node;
using graph::NodeKind;

// These bound the size of a shader, and so the time to compile it. A kernel with a total repeats
// its expression for many more elements than a plain map does.
constexpr int max_map_cost = 96;
constexpr int max_cost_with_total = 40;
constexpr int max_cost_with_product = 20;
constexpr int max_totals = 4;

/// A group while it grows from its result back toward its inputs.
struct Growing : Group {
  int cost = 0;
  int loads = 0;
  int totals = 0;
  bool takes_more_totals = true;
  std::vector<int> gathers;  ///< One entry for each table

  bool has_product() const { return !factor_maps.empty(); }
};

/// How a node would join a group.
struct Inlining {
  std::vector<Layout> maps;  ///< One for each of its inputs
  Dims inner_axes;           ///< For a total
};

struct UseId {
  int group;
  int index;
};

/// The inputs before this one are not read element for element.
size_t first_mapped_input(const Node& node) {
  return node.is_write() || node.kind == NodeKind::gather ? 1 : 0;
}

Layout extended(const Layout& layout, const Layout& more) {
  return {joined(layout.shape, more.shape), joined(layout.strides, more.strides), layout.offset};
}

void split_axis(Layout& layout, int axis, int64_t inner) {
  const int64_t stride = layout.strides[axis];
  layout.shape = spliced(layout.shape, axis, axis + 1, {layout.shape[axis] / inner, inner});
  layout.strides = spliced(layout.strides, axis, axis + 1, {stride * inner, stride});
}

Dims long_axes_from(int first, const Shape& shape) {
  Dims axes;
  for (int axis = first; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) axes.push_back(axis);
  }
  return axes;
}

/// Visits the entries from last to first, so that all uses of one are known when it is decided.
class Fusion {
 public:
  Fusion(const graph::Graph& graph, const Budget& budget)
      : graph_(graph),
        budget_(budget),
        ancestry_(trace_ancestry(graph, budget)),
        uses_(graph.size()) {}

  std::vector<Group> run() {
    for (int entry = graph_.size() - 1; entry >= 0; --entry) {
      if (graph_.node(entry).is_stored()) continue;
      if (ancestry_[entry].must_store || !inline_everywhere(entry)) store(entry);
    }
    return {std::make_move_iterator(groups_.rbegin()), std::make_move_iterator(groups_.rend())};
  }

 private:
  void store(int entry) {
    const Node& node = graph_.node(entry);
    if (node.kind == NodeKind::routine) {
      groups_.push_back({{.target = entry}});
      return;
    }
    const bool is_scatter = node.kind == NodeKind::scatter;
    if (node.places.empty() || is_scatter) {
      const Layout whole = dense_layout(is_scatter ? node.inputs[1].layout.shape : node.shape);
      const UseId root = start_group(entry, whole, entry, whole);
      const std::optional<Inlining> inlining = try_inline(root);
      apply(root, inlining ? *inlining : start_own_kernel(node, groups_.back()));
      return;
    }
    const size_t first = first_mapped_input(node);
    for (size_t i = 0; i < node.places.size(); ++i) {
      start_group(entry, node.places[i], graph_.inputs(entry)[first + i],
                  node.inputs[first + i].layout);
    }
  }

  /// A scatter, a scan or a sort is never inlined, and takes no total into its kernel.
  static Inlining start_own_kernel(const Node& node, Growing& group) {
    group.totals = 1;
    group.takes_more_totals = false;
    if (node.kind != NodeKind::scatter) group.inner_axes = 1;
    Inlining inlining;
    for (size_t i = first_mapped_input(node); i < node.inputs.size(); ++i) {
      inlining.maps.push_back(node.inputs[i].layout);
    }
    return inlining;
  }

  UseId start_group(int target, const Layout& place, int entry, const Layout& map) {
    groups_.push_back({{.target = target, .place = place, .shape = place.shape}});
    const int group = static_cast<int>(groups_.size()) - 1;
    return {group, add_use(group, entry, map)};
  }

  std::optional<int> find_use(int group, int entry, const Layout& map) const {
    const int rank = std::max(groups_[group].shape.size(), map.shape.size());
    for (const UseId id : uses_[entry]) {
      if (id.group != group) continue;
      const Layout& known = use(id).map;
      if (is_constant(entry) || (known.offset == map.offset &&
                                 padded_strides(known, rank) == padded_strides(map, rank))) {
        return id.index;
      }
    }
    return std::nullopt;
  }

  int add_use(int group, int entry, const Layout& map) {
    if (const auto known = find_use(group, entry, map)) return *known;
    std::vector<Use>& uses = groups_[group].uses;
    const int index = static_cast<int>(uses.size());
    uses.push_back({.entry = entry, .map = map});
    uses_[entry].push_back({group, index});
    if (!is_constant(entry)) ++groups_[group].loads;
    return index;
  }

  bool inline_everywhere(int entry) {
    const std::vector<UseId> uses = uses_[entry];
    std::vector<Inlining> inlinings;
    for (const UseId id : uses) {
      if (graph_.node(entry).kind == NodeKind::matmul && !try_inline(id)) split_merged_axes(id);
      auto inlining = is_worth_inlining(id) ? try_inline(id) : std::nullopt;
      if (!inlining || !has_room(id, *inlining)) return false;
      inlinings.push_back(std::move(*inlining));
    }
    for (size_t i = 0; i < uses.size(); ++i) apply(uses[i], inlinings[i]);
    return true;
  }

  /// Undoes a reshape that merged axes of a product, such as a convolution's groups and outputs.
  void split_merged_axes(UseId id) {
    Growing& group = groups_[id.group];
    const Layout& map = use(id).map;
    for (const int64_t boundary : dense_layout(graph_.node(use(id).entry).shape).strides) {
      for (int axis = 0; group.totals == 0 && axis < map.shape.size(); ++axis) {
        const int64_t stride = map.strides[axis];
        if (stride <= 0 || boundary <= stride || boundary % stride != 0) continue;
        const int64_t inner = boundary / stride;
        if (map.shape[axis] <= inner || map.shape[axis] % inner != 0) continue;
        split_axis(group.place, axis, inner);
        for (Use& each : group.uses) split_axis(each.map, axis, inner);
        group.shape = group.place.shape;
      }
    }
  }

  /// Whether computing the entry at this use beats storing it.
  bool is_worth_inlining(UseId id) const {
    const auto& [entry, map, is_inlined, arguments] = use(id);
    const Node& node = graph_.node(entry);
    const Ancestry& ancestry = ancestry_[entry];
    if (node.is_generated()) return true;
    if (uses_[entry].size() == 1) {
      const int64_t count = element_count(map.shape);
      if (!is_broadcast(map) && (count == node.size || !ancestry.follows_total)) return true;
      // A value for each row, such as a mean, can stay in the kernel that holds the row.
      if (ancestry.resident_length > 0 && count / ancestry.resident_length == node.size) {
        return true;
      }
    }
    return ancestry.is_cheap(groups_[id.group].has_product());
  }

  std::optional<Inlining> try_inline(UseId id) const {
    const Growing& group = groups_[id.group];
    const Layout& map = use(id).map;
    const Node& node = graph_.node(use(id).entry);
    switch (node.kind) {
      case NodeKind::constant:
      case NodeKind::iota: return Inlining{};
      case NodeKind::gather:
      case NodeKind::elementwise: return inline_elementwise(node, map);
      case NodeKind::matmul: return group.totals == 0 ? inline_total(node, map) : std::nullopt;
      case NodeKind::reduce:
        if (group.totals == 0 && !is_broadcast(map)) return inline_total(node, map);
        if (!group.takes_more_totals || ancestry_[use(id).entry].resident_length == 0) {
          return std::nullopt;
        }
        return inline_resident(node, map, group);
      default: return std::nullopt;
    }
  }

  static std::optional<Inlining> inline_elementwise(const Node& node, const Layout& map) {
    Inlining inlining;
    for (const graph::Edge& edge : std::span(node.inputs).subspan(first_mapped_input(node))) {
      auto composed = edge.node->kind == NodeKind::constant ? map : compose(map, edge.layout);
      if (!composed) return std::nullopt;
      inlining.maps.push_back(std::move(*composed));
    }
    return inlining;
  }

  /// What the group has so far becomes the epilogue of a reduction or a product.
  static std::optional<Inlining> inline_total(const Node& node, const Layout& map) {
    const int rank = node.shape.size();
    Inlining inlining;
    for (const auto& [source, input] : node.inputs) {
      const auto kept = compose(map, axis_range(input, 0, rank));
      if (!kept) return std::nullopt;
      inlining.maps.push_back(extended(*kept, axis_range(input, rank, input.shape.size())));
    }
    inlining.inner_axes = long_axes_from(map.shape.size(), inlining.maps[0].shape);
    return inlining;
  }

  /// The axes along which the group repeats the total become the axes that it reduces.
  std::optional<Inlining> inline_resident(const Node& node, const Layout& map,
                                          const Growing& group) const {
    const Layout padded{group.shape, padded_strides(map, group.shape.size()), map.offset};
    Dims inner_axes;
    for (const int64_t axis : long_axes_from(0, group.shape)) {
      if (padded.strides[axis] == 0) inner_axes.push_back(axis);
    }
    const Layout& input = node.inputs[0].layout;
    const Layout row = axis_range(input, node.shape.size(), input.shape.size());
    const Shape row_shape = select_axes(padded, inner_axes).shape;
    if (element_count(row_shape) != element_count(row.shape)) return std::nullopt;
    if (group.totals > 0 ? inner_axes != group.inner_axes : !fits_binding(group, inner_axes)) {
      return std::nullopt;
    }
    auto whole = compose(padded, axis_range(input, 0, node.shape.size()));
    const auto along = compose(dense_layout(row_shape), row);
    if (!whole || !along) return std::nullopt;
    for (int i = 0; i < inner_axes.size(); ++i) whole->strides[inner_axes[i]] = along->strides[i];
    return Inlining{{*whole}, inner_axes};
  }

  /// Whether one row of the group's result can be written through one window.
  bool fits_binding(const Group& group, const Dims& inner_axes) const {
    const Node& target = graph_.node(group.target);
    const int64_t span = extent_of(select_axes(group.place, inner_axes)).count();
    return target.bytes() <= budget_.binding_bytes ||
           span * itemsize(target.dtype) <= budget_.binding_bytes / 2;
  }

  bool has_room(UseId id, const Inlining& inlining) const {
    const Growing& group = groups_[id.group];
    const Node& node = graph_.node(use(id).entry);
    if (node.is_generated()) return true;
    const bool is_total = node.kind == NodeKind::reduce || node.kind == NodeKind::matmul;
    const int totals = group.totals + (is_total ? 1 : 0);
    int max_cost = totals > 0 ? max_cost_with_total : max_map_cost;
    if (group.has_product() || node.kind == NodeKind::matmul) max_cost = max_cost_with_product;
    // The entry is computed once for each of its uses in this group.
    const auto copies = std::ranges::count(uses_[use(id).entry], id.group, &UseId::group);
    const auto loads = copies == 1 ? new_loads(id, inlining) : copies * std::ssize(node.inputs);
    return group.loads - copies + loads <= budget_.inputs && totals <= max_totals &&
           group.cost + copies * cost_of(node) <= max_cost;
  }

  /// The bindings that a node's inputs need and its group lacks.
  int new_loads(UseId id, const Inlining& inlining) const {
    const int entry = use(id).entry;
    const Node& node = graph_.node(entry);
    int count = node.kind == NodeKind::gather && adds_table(groups_[id.group], entry) ? 1 : 0;
    for (size_t i = 0; i < inlining.maps.size(); ++i) {
      const int input = graph_.inputs(entry)[first_mapped_input(node) + i];
      if (!is_constant(input) && !find_use(id.group, input, inlining.maps[i])) ++count;
    }
    return count;
  }

  void apply(UseId id, const Inlining& inlining) {
    Growing& group = groups_[id.group];
    const int entry = use(id).entry;
    const Node& node = graph_.node(entry);
    if (node.kind == NodeKind::reduce || node.kind == NodeKind::matmul) {
      group.shape = inlining.maps[0].shape;
      group.inner_axes = inlining.inner_axes;
      if (node.kind == NodeKind::matmul) group.factor_maps = inlining.maps;
      ++group.totals;
      // The totals of one kernel share an array of words.
      group.takes_more_totals = node.kind == NodeKind::reduce && itemsize(node.dtype) <= 4;
    }
    if (!node.is_generated()) {
      group.cost += cost_of(node);
      --group.loads;
    }
    if (node.kind == NodeKind::gather) note_table(group, entry);
    std::vector<int> arguments;
    for (size_t i = 0; i < inlining.maps.size(); ++i) {
      arguments.push_back(
          add_use(id.group, graph_.inputs(entry)[first_mapped_input(node) + i], inlining.maps[i]));
    }
    group.uses[id.index].is_inlined = true;
    group.uses[id.index].arguments = std::move(arguments);
  }

  void note_table(Growing& group, int gather) const {
    if (!adds_table(group, gather)) return;
    group.gathers.push_back(gather);
    ++group.loads;
  }

  /// Whether a gather needs a binding that no other in the group has.
  bool adds_table(const Growing& group, int gather) const {
    const graph::Edge& table = graph_.node(gather).inputs[0];
    return std::ranges::none_of(group.gathers, [&](int other) {
      const graph::Edge& known = graph_.node(other).inputs[0];
      return known.node == table.node && known.layout == table.layout;
    });
  }

  const Use& use(UseId id) const { return groups_[id.group].uses[id.index]; }
  bool is_constant(int entry) const { return graph_.node(entry).kind == NodeKind::constant; }

  const graph::Graph& graph_;
  const Budget& budget_;
  std::vector<Ancestry> ancestry_;
  std::vector<std::vector<UseId>> uses_;
  std::vector<Growing> groups_;
};

}  // namespace

std::vector<Group> fuse(const graph::Graph& graph, const Budget& budget) {
  return Fusion(graph, budget).run();
}

Strides padded_strides(const Layout& layout, int rank) {
  Strides strides = Strides::filled(rank, 0);
  for (int axis = 0; axis < layout.shape.size(); ++axis) {
    if (layout.shape[axis] > 1) strides[axis] = layout.strides[axis];
  }
  return strides;
}

}  // namespace wgt::plan
