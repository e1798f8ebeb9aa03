// Reductions, and the maps that depend on them. A team of `lanes` threads holds one part of a row
// in registers, and each stage reduces it once. Sums always join neighbours, so that their bits
// depend on neither the tile nor the strides.
//
// Where a row lies along memory, a block is a run of its elements, and the lanes take turns.
// Otherwise a block has one element each of neighbouring rows, and a lane takes a run of blocks.

const teams = threads / lanes;

var<workgroup> subtotals: array<Total, shared_totals + shared_totals / 32u>;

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
    let run = part * lanes * chunks + select(lane * chunks + c, c * lanes + lane, is_along);
    if (c < inside_chunks) {
      spans[c] = inside_inner(run);
    } else {
      spans[c] = span_inner(run);
    }
    blocks[c] = fetch(base, rows, spans[c]);
  }

  for (var stage = 0u; stage < stages; stage++) {  // unroll
    for (var run = 0u; run < runs; run++) {  // unroll
      var terms: array<Total, run_length>;
      for (var i = 0u; i < run_length; i++) {  // unroll
        const c = select(i, run, is_along);
        const known = min(c, chunks - 1u);
        let exists = c < chunks && select(0u, i, is_along) < spans[known].valid;
        terms[i] =
            select(identity_stage(), term_stage(blocks[known][select(run, i, is_along)]), exists);
      }
      subtotals[over_banks((team * runs + run) * lanes + lane)] = fold_run_stage(terms);
    }
    workgroupBarrier();

    // Each level is an eighth of the one before, and follows it.
    var start = 0u;
    var count = threads * runs;
    for (var level = 0u; level < levels; level++) {  // unroll
      if (thread < count / 8u) {
        var terms: array<Total, 8>;
        for (var i = 0u; i < 8; i++) {  // unroll
          terms[i] = subtotals[over_banks(start + thread * 8u + i)];
        }
        subtotals[over_banks(start + count + thread)] = fold_level_stage(terms);
      }
      start += count;
      count /= 8u;
      workgroupBarrier();
    }

    for (var row = 0u; row < batch_width; row++) {  // unroll
      var terms: array<Total, top_length>;
      for (var i = 0u; i < top_length; i++) {  // unroll
        terms[i] = subtotals[over_banks(start + (team * batch_width + row) * top_length + i)];
      }
      let total = finish_stage(fold_top_stage(terms));
      for (var c = 0u; c < chunks; c++) {  // unroll
        for (var i = 0u; i < inner_width; i++) {  // unroll
          blocks[c][row + i].total_stage = total;
        }
      }
    }
    if ((levels == 0u && stage + 1u < stages) || (is_staged && stage + 1u == stages)) {
      workgroupBarrier();
    }
  }

  const piece = select(chunks * threads, threads, stages_by_chunk) * inner_width;
  for (var c = 0u; c < stored_chunks; c++) {  // unroll
    if (stores_rows || lane == 0u) {
      let place = select(c * lanes + lane, lane, stages_by_chunk) * inner_width;
      put(base, rows, spans[c], blocks[c], team * params.inner_count + place);
    }
    if (stages_by_chunk || c + 1u == chunks) {
      finish_piece(thread, tile, select(0u, c * piece, stages_by_chunk), piece);
    }
  }
}
