// Reductions of a few short rows. A thread walks one row for each stage, and builds the same tree
// of neighbours as reduce.wgsl.

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = span_batch(tile_of(workgroup) * threads + thread);
  var totals: Known;
  for (var stage = 0u; stage < stages; stage++) {  // unroll
    // Entry n holds a finished subtree of 2^n terms whenever bit n of their count is set.
    var subtrees: array<Total, heights>;
    var total: Total;
    for (var k = 0u; k < params.inner_count; k++) {
      total = term_stage(with_totals(fetch(origin(), row, span_inner(k)), totals)[0]);
      // The last term joins all that is left.
      var joins = select(k & ~(k + 1u), k, k + 1u == params.inner_count);
      for (; joins != 0u; joins &= joins - 1u) {
        total = combine_stage(subtrees[firstTrailingBit(joins)], total);
      }
      subtrees[firstTrailingBit(~k)] = total;
    }
    totals.total_stage = finish_stage(total);
  }
  for (var k = 0u; k < select(1u, params.inner_count, stores_rows); k++) {
    store(origin(), row, span_inner(k), with_totals(fetch(origin(), row, span_inner(k)), totals));
  }
}

fn with_totals(fetched: Block, totals: Known) -> Block {
  var block = fetched;
  for (var stage = 0u; stage < stages; stage++) {  // unroll
    block[0].total_stage = totals.total_stage;
  }
  return block;
}
