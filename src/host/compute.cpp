#include "host/compute.hpp"

#include <algorithm>
#include <cstring>

#include "core/cursor.hpp"
#include "host/formula.hpp"
#include "host/tree.hpp"

namespace wgt::host {
namespace {

using graph::Node;
using graph::NodeKind;

void place(const View& source, const Layout& where, std::byte* result) {
  copy_elements(source.data, source.layout, result, where, itemsize(source.dtype));
}

void compute_elementwise(const Node& node, std::span<const View> inputs, std::byte* result) {
  if (node.op == graph::Op::reinterpret ||
      (node.op == graph::Op::cast && inputs[0].dtype == node.dtype)) {
    place(inputs[0], dense_layout(node.shape), result);
    return;
  }
  const Formula formula(node.op, inputs[0].dtype, node.dtype, node.exact);
  std::vector<Cursor> cursors;
  for (const View& input : inputs) cursors.emplace_back(input.layout);
  std::array<Scalar, graph::max_arity> x;
  for (int64_t i = 0; i < node.size; ++i, result += itemsize(node.dtype)) {
    for (size_t k = 0; k < inputs.size(); ++k) x[k] = inputs[k].at(cursors[k].next());
    write_element(node.dtype, formula.unrounded(x[0], x[1], x[2]), result);
  }
}

void compute_reduction(const Node& node, const View& input, std::byte* result) {
  const Formula formula(node.op, node.dtype, node.dtype, node.exact);
  const auto join = [&](const Scalar& earlier, Scalar& later) { later = formula(earlier, later); };
  Tree<Scalar, decltype(join)> tree(join);
  Cursor cursor(input.layout);
  const int64_t length = element_count(input.layout.shape) / node.size;
  const Scalar identity = convert(identity_of(node.op, node.dtype), node.dtype);
  for (int64_t i = 0; i < node.size; ++i, result += itemsize(node.dtype)) {
    for (int64_t k = 0; k < length; ++k) {
      Scalar term = input.at(cursor.next());
      tree.push(term);
    }
    // Joining the identity changes nothing, except that exact mode flushes a lone term too.
    write_element(node.dtype, formula(tree.finish(), identity), result);
  }
}

void compute_gather(const Node& node, const View& table, const View& positions, std::byte* result) {
  const int item = itemsize(node.dtype);
  const auto last = static_cast<uint64_t>(table.layout.shape[0] - 1);
  Cursor cursor(positions.layout);
  for (int64_t i = 0; i < node.size; ++i) {
    const auto position = static_cast<int64_t>(std::min(positions.at(cursor.next()).bits(), last));
    std::memcpy(result + i * item,
                table.data + (table.layout.offset + position * table.layout.strides[0]) * item,
                item);
  }
}

void compute_scatter(const Node& node, const View& values, const View& positions,
                     std::byte* result) {
  const int item = itemsize(node.dtype);
  const Layout& place = node.places[0];
  Cursor value_cursor(values.layout);
  Cursor position_cursor(positions.layout);
  for (int64_t left = element_count(values.layout.shape); left > 0; --left) {
    const auto position = static_cast<int64_t>(positions.at(position_cursor.next()).bits());
    const std::byte* value = values.data + value_cursor.next() * item;
    if (position < place.shape[0]) {
      std::memcpy(result + (place.offset + position) * item, value, item);
    }
  }
}

void compute_scan(const Node& node, const View& terms, const View& start, std::byte* result) {
  const Formula formula(node.op, node.dtype, node.dtype, node.exact);
  const Dims by_rows{0, 2, 1};
  Cursor term_cursor(select_axes(terms.layout, by_rows));
  Cursor start_cursor(select_axes(start.layout, by_rows));
  Cursor result_cursor(select_axes(dense_layout(node.shape), by_rows));
  Scalar running;
  for (int64_t i = 0; i < node.size; ++i) {
    const Scalar term = terms.at(term_cursor.next());
    running = i % node.shape[1] == 0 ? term : formula(running, term);
    write_element(node.dtype, formula(start.at(start_cursor.next()), running),
                  result + result_cursor.next() * itemsize(node.dtype));
  }
}

void compute_sort(const Node& node, const View& input, std::byte* result) {
  const int item = itemsize(node.dtype);
  const Formula sort_key(graph::Op::sort_key, node.dtype, uint32, false);
  Cursor cursor(input.layout);
  std::vector<int64_t> addresses(node.shape[1]);
  std::vector<uint64_t> order(node.shape[1]);
  for (int64_t row = 0; row < node.shape[0]; ++row) {
    // With its position in the low word, each key is distinct. That of a NaN wraps to the last.
    for (size_t i = 0; i < order.size(); ++i) {
      addresses[i] = cursor.next();
      const Scalar value = input.at(addresses[i]);
      const uint64_t key = item == 8
                               ? value.bits() >> 32
                               : sort_key(value, value).bits() - (is_floating(node.dtype) ? 1 : 0);
      order[i] = key << 32 | i;
    }
    std::ranges::sort(order);
    for (const uint64_t key : order) {
      std::memcpy(result, input.data + addresses[key & UINT32_MAX] * item, item);
      result += item;
    }
  }
}

}  // namespace

void compute(const Node& node, std::span<const View> inputs, std::byte* result) {
  switch (node.kind) {
    case NodeKind::stored:
    case NodeKind::routine: break;  // None is recorded for the host.
    case NodeKind::constant:
      place({node.constant.data(), node.dtype, {node.size, 0}}, dense_layout(node.size), result);
      break;
    case NodeKind::iota:
      for (int64_t i = 0; i < node.size; ++i) {
        write_element(node.dtype, i, result + i * itemsize(node.dtype));
      }
      break;
    case NodeKind::elementwise: compute_elementwise(node, inputs, result); break;
    case NodeKind::reduce: compute_reduction(node, inputs[0], result); break;
    case NodeKind::matmul: compute_matmul(node, inputs[0], inputs[1], result); break;
    case NodeKind::assemble:
      for (size_t i = 0; i < inputs.size(); ++i) place(inputs[i], node.places[i], result);
      break;
    case NodeKind::update: place(inputs[1], node.places[0], result); break;
    case NodeKind::gather: compute_gather(node, inputs[0], inputs[1], result); break;
    case NodeKind::scatter: compute_scatter(node, inputs[1], inputs[2], result); break;
    case NodeKind::scan: compute_scan(node, inputs[0], inputs[1], result); break;
    case NodeKind::sort: compute_sort(node, inputs[0], result); break;
  }
}

}  // namespace wgt::host
