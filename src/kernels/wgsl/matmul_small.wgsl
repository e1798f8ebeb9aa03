// Products so small that compiling tiles would take longer than all their runs. A thread has one
// result, and reads its factors where they lie.

alias Quad = Number;

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = tile_of(workgroup) * threads + thread;
  let matrix = index / params.column_count / params.row_count;
  if (matrix >= params.batch_count) {
    return;
  }
  let base = locate_batch(origin(), matrix, 0u);
  let row = span_row(index / params.column_count % params.row_count);
  let column = span_column(index % params.column_count);
  var sum = Number();
  for (var k = 0u; k < params.inner_count; k++) {
    let inner = span_inner(k);
    sum = multiply_add(to_number(factor_0(fetch_0(base, row, inner)[0])),
                       to_number(factor_1(fetch_1(base, column, inner)[0])), sum);
  }
  var block = fetch(base, row, column);
  block[0].total_0 = from_number(sum);
  store(base, row, column, block);
}
