#include "graph/node.hpp"

namespace wgt::graph {

Node::Node(NodeKind node_kind, Dtype node_dtype, Shape node_shape)
    : kind(node_kind),
      dtype(node_dtype),
      shape(std::move(node_shape)),
      size(element_count(shape)) {}

Node::~Node() {
  // The outermost destructor releases all ancestors in a loop, so a long chain needs no deep stack.
  thread_local std::vector<Edge>* released = nullptr;
  if (released != nullptr) {
    for (Edge& edge : inputs) released->push_back(std::move(edge));
    return;
  }
  released = &inputs;
  while (!inputs.empty()) {
    const NodePtr last = std::move(inputs.back().node);
    inputs.pop_back();
  }
  released = nullptr;
}

void Node::store(std::unique_ptr<Storage> storage) {
  kind = NodeKind::stored;
  result = std::move(storage);
  inputs = std::vector<Edge>();
  places = std::vector<Layout>();
  routine.reset();
  backlog = {.bytes = bytes()};
}

NodePtr constant_node(const Shape& shape, const Scalar& value, Dtype dtype) {
  auto node = std::make_shared<Node>(NodeKind::constant, dtype, shape);
  node->constant = encode_element(dtype, value);
  return node;
}

}  // namespace wgt::graph
