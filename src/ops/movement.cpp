#include "ops/movement.hpp"

#include <utility>

#include "device/tape.hpp"
#include "wgtensor/device.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt::ops {
namespace {

using graph::NodeKind;

/// A part of a node that one binding can hold.
struct Window {
  int64_t start;
  int64_t length;

  Layout layout() const { return {length, 1, start}; }

  Array holds(const Array& addresses) const {
    return addresses >= start && addresses < start + length;
  }
  Array positions(const Array& addresses) const {
    return as(start == 0 ? addresses : addresses - start, uint32);
  }
};

int64_t binding_bytes(const Array& x) {
  return std::min<int64_t>(x.device().info().limits.max_binding_bytes, INT32_MAX);
}

std::vector<Window> windows_behind(const Array& x) {
  const int64_t size = x.cell()->size;
  check_room("indexing", size * itemsize(x.dtype()), x.device());
  const int64_t length = binding_bytes(x) / 256 * 256 / itemsize(x.dtype());
  std::vector<Window> windows;
  for (int64_t start = 0; start < size; start += length) {
    windows.push_back({start, std::min(length, size - start)});
  }
  return windows;
}

/// The longest row with this stride that is sure to be written through one binding.
int64_t longest_through_window(const Array& x, int64_t stride) {
  const int64_t bytes = binding_bytes(x);
  return x.nbytes() <= bytes / 4 * 3 ? INT64_MAX : bytes / 4 / (stride * itemsize(x.dtype()));
}

bool is_nearly_dense(int64_t stride) { return stride < 8; }

/// The shortest block of a scan.
int64_t least_block(int64_t stride) { return is_nearly_dense(stride) ? 4096 : 256; }

/// Scans the middle axis, with a workgroup for a few rows, and starts each row from `start`.
Array scan_rows(Op op, const Array& rows, const Array& start) {
  graph::NodePtr node = make_node(NodeKind::scan, rows.dtype(), rows.shape(), op);
  node->inputs = {device::edge_of(rows), device::edge_of(broadcast_to(start, rows.shape()))};
  return record(rows.device(), std::move(node));
}

/// Scans the middle axis of three. Long rows go in blocks, which start from their totals' scan.
// NOLINTNEXTLINE(misc-no-recursion): each level is over a hundred times shorter.
Array scan_middle(Op op, const Array& x) {
  const int64_t outer = x.shape()[0];
  const int64_t length = x.shape()[1];
  const int64_t inner = x.shape()[2];
  const auto identities = [&](int64_t count) {
    return constant({outer, count, inner}, identity_of(op, x.dtype()), x.dtype(), x.device());
  };
  // A block is as long as still leaves a GPU enough workgroups, and so few totals to scan.
  const int64_t least = least_block(inner);
  const int64_t longest = std::clamp<int64_t>(longest_through_window(x, inner), least, 1 << 17);
  const int64_t enough_rows = is_nearly_dense(inner) ? 512 : 8192;
  const int64_t rows = outer * inner;
  if (length <= (rows >= enough_rows ? longest : least)) return scan_rows(op, x, identities(1));

  const int64_t block =
      std::clamp(length / ceil_div(8 * enough_rows, rows), least, longest) / least * least;
  const int64_t count = ceil_div(length, block);
  const Array all_but_last =
      reshape(slice_along(x, 1, {0, (count - 1) * block}), {outer, count - 1, block, inner});
  const Array totals = reduce(op, all_but_last, {0, 1, 3}, 2);
  const Array starts = concat({identities(1), scan_middle(op, totals)}, 1);
  // What follows the end affects nothing. A gather is fused, but its gradient would sort.
  const Array padded =
      length % block == 0 ? x
      : device::Tape::is_recording()
          ? concat({x, identities(count * block - length)}, 1)
          : pick(x, minimum(iota(count * block, address_dtype(x), x.device()), length - 1), 1);
  const Array blocks = reshape(padded, {outer * count, block, inner});
  const Array scanned = scan_rows(op, blocks, reshape(starts, {outer * count, 1, inner}));
  return reshape(scanned, padded.shape())[{Slice{}, Slice{0, length}}];
}

}  // namespace

Dtype address_dtype(const Array& x) {
  return std::in_range<uint32_t>(x.cell()->size) ? uint32 : int64;
}

Array addresses(const Array& x, const Layout& layout) {
  return view(iota(x.cell()->size, address_dtype(x), x.device()), layout);
}

Array load_at(const Array& x, const Array& addresses) {
  Array result = constant(addresses.shape(), 0, x.dtype(), x.device());
  if (addresses.size() == 0) return result;
  for (const Window& window : windows_behind(x)) {
    graph::NodePtr node = make_node(NodeKind::gather, x.dtype(), addresses.shape());
    node->inputs = {{x.cell()->node(), window.layout()},
                    device::edge_of(window.positions(addresses))};
    const Array found = record(x.device(), std::move(node));
    result = window.start == 0 ? found : where(window.holds(addresses), found, result);
  }
  return result;
}

void store_at(const Array& x, const Array& addresses, const Array& condition, const Array& values) {
  if (addresses.size() == 0) return;
  const std::vector<Window> windows = windows_behind(x);
  for (const Window& window : windows) {
    const Array positions =
        where(windows.size() == 1 ? condition : condition && window.holds(addresses),
              window.positions(addresses), UINT32_MAX);
    x.device().context().write(view(x, window.layout()),
                               device::edge_of(broadcast_to(values, positions.shape())),
                               device::edge_of(positions));
  }
}

Array pick_along(const Array& x, const Array& indices, int axis) {
  Layout starts = x.layout();
  starts.shape[axis] = 1;
  const Dtype dtype = address_dtype(x);
  const Array offsets = as(indices, dtype) * convert(x.strides()[axis], dtype);
  return load_at(x, addresses(x, starts) + offsets);
}

Array pick(const Array& x, const Array& indices, int axis) {
  Shape shape = Shape::filled(x.ndim(), 1);
  shape[axis] = indices.size();
  return pick_along(x, reshape(indices, shape), axis);
}

Array compress(const Array& mask, const Array& values) {
  if (mask.size() == 0) return constant(0, 0, values.dtype(), values.device());
  const Array flat = reshape(mask, -1);
  const Array ranks =
      scan(Op::add, astype(flat, std::in_range<uint32_t>(flat.size()) ? uint32 : int64), 0);
  Array result = constant(ranks[-1].item<int64_t>(), 0, values.dtype(), values.device());
  if (result.size() > 0) store_at(result, ranks - 1, flat, reshape(values, -1));
  return result;
}

Array scan(Op op, const Array& x, int axis) {
  if (x.size() == 0) return constant(x.shape(), 0, x.dtype(), x.device());
  const auto along = [op](const Array& terms, int middle) {
    const Shape& shape = terms.shape();
    const int64_t outer = element_count(slice_of(shape, 0, middle));
    return reshape(scan_middle(op, reshape(terms, {outer, shape[middle], -1})), shape);
  };
  const int64_t stride = element_count(slice_of(x.shape(), axis + 1, x.ndim()));
  if (longest_through_window(x, stride) >= least_block(stride)) return along(x, axis);
  return moveaxis(along(moveaxis(x, axis, -1), x.ndim() - 1), -1, axis);
}

}  // namespace wgt::ops
