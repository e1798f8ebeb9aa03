#pragma once

#include <exception>
#include <memory>
#include <optional>
#include <vector>

#include "core/element.hpp"
#include "core/layout.hpp"
#include "graph/primitive.hpp"

namespace wgt::graph {

/// A node's result in a backend's memory. Destroying it frees that memory.
class Storage {
 public:
  Storage() = default;
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;
};

enum class NodeKind : uint8_t {
  stored,       ///< Has its result, and no inputs
  constant,     ///< Every element is `constant`
  iota,         ///< Each element is its own row-major position
  elementwise,  ///< `op` of inputs that all have the node's shape
  reduce,       ///< Combines with `op` along the input's axes that follow the node's
  matmul,       ///< Sums the products of two inputs along their axes that follow the node's
  assemble,     ///< Each input fills its place; together they cover the result
  update,       ///< The first input, with the second written to the one place
  gather,       ///< The first input, a dense vector, at the uint32 positions in the second
  scatter,  ///< The first input, with the second written to the one place, a dense vector, at the
            ///< uint32 positions in the third. They are distinct, and those outside are skipped.
  scan,  ///< The running `op` of the first input along the middle of three axes, after the second
  sort,  ///< The rows of a dense matrix, each in a stable ascending order: of uint64 by their high
         ///< words, and of a 32-bit dtype by value, with NaN last
  routine,  ///< Its `Routine` reads the nodes behind its inputs, and fills its places, which are
            ///< vectors
};

struct Node;
using NodePtr = std::shared_ptr<Node>;

/// A view of a node's row-major result.
struct Edge {
  NodePtr node;
  Layout layout;
};

/// A whole kernel, which nothing fuses with. Its parameters start with the width of the grid and
/// the count of workgroups, and its outputs are bound before its inputs.
struct Routine {
  std::string source;
  std::vector<std::string_view> family;  ///< The `.wgsl` files after `source`; none for a user's
  std::vector<uint32_t> parameters;
  int64_t workgroups;
  /// Multiplications, if it can be cut into launches. Its last parameter is then the first
  /// workgroup.
  std::optional<int64_t> cost;
};

/// An upper estimate of what a pending node keeps waiting.
struct Backlog {
  int64_t depth = 0;
  int64_t bytes = 0;  ///< Of stored ancestors, counted once for each path to them
};

/// Whether indices were in range, which only the device can see.
struct Check {
  NodePtr offender;       ///< An int64 index out of range, or INT64_MIN. Null once it is read.
  std::string complaint;  ///< With `{}` for that index
  bool is_requested = false;
  bool is_reported = false;
  std::exception_ptr failure;

  bool is_known() const { return offender == nullptr; }
};

/// A check that a node depends on.
struct Condition {
  std::shared_ptr<Check> check;
  /// If the check fails, a write was skipped. The values are whole, so that is reported only once.
  bool only_skips = false;

  bool has_failed() const { return check->failure && !(only_skips && check->is_reported); }

  friend bool operator==(const Condition&, const Condition&) = default;
};

/// An immutable recipe, and a slot for its result.
struct Node {
  Node(NodeKind node_kind, Dtype node_dtype, Shape node_shape);
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node();

  int64_t bytes() const { return size * itemsize(dtype); }
  bool is_stored() const { return kind == NodeKind::stored; }

  /// Whether any element can be had without reading memory.
  bool is_generated() const { return kind == NodeKind::constant || kind == NodeKind::iota; }

  /// Whether it is its first input with some elements replaced.
  bool is_write() const { return kind == NodeKind::update || kind == NodeKind::scatter; }

  /// Keeps the result and lets the inputs go.
  void store(std::unique_ptr<Storage> storage);

  NodeKind kind;
  Op op = Op::cast;
  Dtype dtype;
  bool exact = false;
  bool is_plain_number = false;  ///< A constant that was never an array
  Shape shape;
  int64_t size;
  std::vector<Edge> inputs;
  std::vector<Layout> places;
  ElementBytes constant{};
  std::shared_ptr<const Routine> routine;

  std::unique_ptr<Storage> result;
  std::vector<Condition> conditions;  ///< What must hold for its result to be valid
  Backlog backlog;
  bool is_foreign = false;  ///< Its memory is someone else's: never written, and not padded
  bool was_fused = false;   ///< An evaluation computed it without storing it
  int visit = -1;           ///< Scratch for one traversal at a time
};

NodePtr constant_node(const Shape& shape, const Scalar& value, Dtype dtype);

}  // namespace wgt::graph
