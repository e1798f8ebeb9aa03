// Reductions, and the maps that depend on them. A team of `lanes` threads holds one part of a row
// in registers, and each stage reduces it once. Sums always join neighbours, so that their bits
// depend on neither the tile nor the strides.
//
// Where a row lies along memory, a block is a run of its elements, and the lanes take turns.
// Otherwise a block has one element each of neighbouring rows, and a lane takes a run of blocks.

const teams = threads / lanes;

// Lanes read eight neighbours each. Skipping every 33rd word puts them in different banks.
var<workgroup> subtotals: array<Total, shared_totals + shared_totals / 32u>;

fn padded(index: u32) -> u32 {
  return index + index / 32u;
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  if (tile >= params.tiles) {
    return;
  }
  let part = tile / params.row_tiles;
  let lane = select(thread / teams, thread % lanes, is_along);
  let team = select(thread % teams, thread / lanes, is_along);
  let rows = span_batch(tile % params.row_tiles * teams + team);
  var base = origin();
  base.output += part * params.part_stride;

  var spans: array<Span, chunks>;
  var blocks: array<Block, chunks>;
  for (var c = 0u; c < chunks; c++) {  // unroll
    spans[c] =
        span_inner(part * lanes * chunks + select(lane * chunks + c, c * lanes + lane, is_along));
    blocks[c] = fetch(base, rows, spans[c]);
  }

  for (var stage = 0u; stage < stages; stage++) {  // unroll
    for (var run = 0u; run < runs; run++) {  // unroll
      var terms: array<Total, run_length>;
      for (var i = 0u; i < run_length; i++) {  // unroll
        const c = select(i, run, is_along);
        let exists = select(0u, i, is_along) < spans[c].valid;
        terms[i] =
            select(identity_stage(), term_stage(blocks[c][select(run, i, is_along)]), exists);
      }
      subtotals[padded((team * runs + run) * lanes + lane)] = fold_run_stage(terms);
    }
    workgroupBarrier();

    // Each level is an eighth of the one before, and follows it.
    var start = 0u;
    var count = threads * runs;
    for (var level = 0u; level < levels; level++) {  // unroll
      if (thread < count / 8u) {
        var terms: array<Total, 8>;
        for (var i = 0u; i < 8; i++) {  // unroll
          terms[i] = subtotals[padded(start + thread * 8u + i)];
        }
        subtotals[padded(start + count + thread)] = fold_level_stage(terms);
      }
      start += count;
      count /= 8u;
      workgroupBarrier();
    }

    for (var row = 0u; row < batch_width; row++) {  // unroll
      var terms: array<Total, top_length>;
      for (var i = 0u; i < top_length; i++) {  // unroll
        terms[i] = subtotals[padded(start + (team * batch_width + row) * top_length + i)];
      }
      let total = finish_stage(fold_top_stage(terms));
      for (var c = 0u; c < chunks; c++) {  // unroll
        for (var i = 0u; i < inner_width; i++) {  // unroll
          blocks[c][row + i].total_stage = total;
        }
      }
    }
    if (levels == 0u && stage + 1u < stages) {
      workgroupBarrier();
    }
  }

  if (stores_rows || lane == 0u) {
    for (var c = 0u; c < stored_chunks; c++) {  // unroll
      store(base, rows, spans[c], blocks[c]);
    }
  }
}
