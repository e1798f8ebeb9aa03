#pragma once

#include <vector>

#include "core/layout.hpp"
#include "graph/node.hpp"

namespace wgt::plan {

/// What an axis is to a kernel. The axes of one role are walked together, in row-major order.
enum class Role : uint8_t {
  batch,   ///< Independent work
  row,     ///< Down a tile: the rows of a matrix product, or a transposed input's fastest axes
  column,  ///< Across a tile
  inner,   ///< Reduced
};
inline constexpr std::array all_roles{Role::batch, Role::row, Role::column, Role::inner};

inline constexpr int no_slot = -1;

/// A buffer seen through one stride for each axis of a step.
struct Operand {
  int slot = no_slot;  ///< With no slot, an element is its own address
  Dtype dtype = float32;
  Strides strides;
  int64_t offset = 0;
  int64_t size = 0;  ///< The elements in the whole buffer
  /// For a table, which computed positions index from `offset`: its length. Its strides are 0.
  int64_t table_length = 0;
  bool is_padded = true;  ///< Whether the buffer has room for a whole last vector

  friend bool operator==(const Operand&, const Operand&) = default;
};

enum class ValueKind : uint8_t {
  load,      ///< An element of the input `source`
  constant,  ///< The constant of the graph entry `source`
  apply,     ///< `op` of the arguments
  reduce,    ///< The argument, combined with `op` over the inner axes
  product,   ///< The sum of the two arguments' products over the inner axes
  scan,      ///< The argument's running `op` along the inner axis
  sort,      ///< The argument in ascending order along the inner axis
  gather,    ///< The element of the table `source` at the argument
  scatter,   ///< The first argument, to be stored at the second in the output, a table
};

struct Value {
  ValueKind kind;
  Dtype dtype;
  graph::Op op = graph::Op::cast;
  bool exact = false;
  int source = 0;
  std::vector<int> arguments;

  /// Whether it takes a whole row, and so the work of a kernel family.
  bool is_total() const { return kind >= ValueKind::reduce && kind <= ValueKind::sort; }
};

/// The work of one kernel: an expression over a space of indices, stored to one output.
struct Step {
  Shape shape;
  std::vector<Role> roles;
  std::vector<Operand> inputs;
  Operand output;
  std::vector<Value> values;  ///< Arguments come first, and the last one is stored

  /// If not 0, each run of this many inner positions has its own total, `part_stride` further on.
  int64_t part_length = 0;
  int64_t part_stride = 0;

  /// If it is set, the step has only whole inputs, and these places in its output.
  std::shared_ptr<const graph::Routine> routine;
  std::vector<Layout> places;

  bool is_small_product = false;  ///< Too small to repay the compiling of tiles
  bool has_half_factors = false;  ///< Of float16, outside exact mode: matrix hardware may take them
  bool is_general = false;        ///< See `generalise`

  Dims axes(Role role) const;
  int64_t count(Role role) const;
  /// The positions of all axes that are not reduced.
  int64_t outer_count() const { return element_count(shape) / count(Role::inner); }
  int64_t parts() const { return part_length == 0 ? 1 : ceil_div(count(Role::inner), part_length); }

  bool varies(const Operand& operand, Role role) const;

  /// The distinct elements that an operand reaches.
  int64_t reach(const Operand& operand) const;

  /// Whether nothing that its output's buffer held before counts afterwards.
  bool renews_output() const;

  /// The input in memory with the greatest reach, or the output if there is none.
  const Operand& largest_input() const;

  /// The indices of the values that take whole rows.
  std::vector<int> totals() const;

  /// Whether a whole row must be at hand at once, as in a softmax.
  bool is_resident() const { return totals().size() > 1 || varies(output, Role::inner); }

  /// Which values `value` needs, itself included. The search may stop at totals.
  std::vector<bool> needs(int value, bool through_totals) const;

  int append(Value value);
  int append_load(const Operand& operand);
  int append_gather(const Operand& table, int position);
  int append_cast(int value, Dtype dtype, bool exact);

  /// The index of the value that is stored.
  int result() const { return static_cast<int>(values.size()) - 1; }

  /// Makes `value` the stored one, and drops the values and inputs that it does not need.
  void keep_only(int value);

  /// Keeps the listed axes, in that order.
  void select(const Dims& kept);

  /// Drops axes of size 1, orders the others as `lead` lies in memory, and merges neighbours.
  /// Inner axes keep their order, which fixes the order of sums.
  void simplify(const Operand& lead);

  /// Gives each role an axis, and has zero strides treated as any others, so that one kernel also
  /// serves where a size is 1.
  void generalise();

  template <class Visit>
  void for_each_operand(Visit visit) {
    for (Operand& input : inputs) visit(input);
    visit(output);
  }
};

}  // namespace wgt::plan
