#include "kernels/addressing.hpp"

namespace wgt::kernels {

bool reads_vectors(const Step& step, const Operand& operand, Role role) {
  if (operand.slot == plan::no_slot || operand.offset % vector_width != 0) return false;
  if (!operand.is_padded && operand.size % vector_width != 0) return false;
  int64_t run = 1;
  bool is_dense = true;
  for (int axis = step.shape.size() - 1; axis >= 0; --axis) {
    if (step.shape[axis] == 1) continue;
    const bool in_role = step.roles[axis] == role;
    if (in_role && is_dense && operand.strides[axis] == run) {
      run *= step.shape[axis];
      continue;
    }
    if (operand.strides[axis] % vector_width != 0) return false;
    if (in_role) is_dense = false;
  }
  return run > 1 && (is_dense || run % vector_width == 0);
}

bool writes_vectors(const Step& step, Role role) {
  const Operand& output = step.output;
  const int64_t count = step.count(role);
  const bool ends_buffer = step.reach(output) == count && output.offset + count == output.size;
  return reads_vectors(step, output, role) && step.part_stride % vector_width == 0 &&
         (count % vector_width == 0 || ends_buffer);
}

Binding binding_for(const Shape& shape, const Operand& operand, int64_t max_bytes) {
  const int item = itemsize(operand.dtype);
  const int64_t whole = round_up(operand.size * item, binding_alignment);
  if (whole <= max_bytes) return {operand.slot, 0, whole};
  Extent extent = extent_of(shape, operand.strides, operand.offset);
  extent.highest += std::max<int64_t>(operand.table_length - 1, 0);
  const int64_t offset = extent.lowest * item / binding_alignment * binding_alignment;
  return {operand.slot, offset, round_up((extent.highest + 1) * item, binding_alignment) - offset};
}

Binding output_binding(const Step& step, int64_t max_bytes) {
  Operand output = step.output;
  output.strides.push_back(step.part_stride);
  return binding_for(joined(step.shape, step.parts()), output, max_bytes);
}

}  // namespace wgt::kernels
