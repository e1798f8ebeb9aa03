#pragma once

#include <span>

#include "graph/node.hpp"

namespace wgt::host {

/// An input edge, resolved to memory.
struct View {
  const std::byte* data;
  Dtype dtype;
  Layout layout;

  Scalar at(int64_t address) const { return read_element(dtype, data + address * itemsize(dtype)); }
};

/// Writes a node's row-major result. For a write, `result` already holds the first input.
void compute(const graph::Node& node, std::span<const View> inputs, std::byte* result);

void compute_matmul(const graph::Node& node, const View& left, const View& right,
                    std::byte* result);

}  // namespace wgt::host
