// Running totals. A team of `lanes` threads takes a row a part at a time. Each lane totals its own
// run of blocks, the lanes total each other's, and each then adds what came before it. Positions
// past the end affect only later ones, so nothing is masked.

const teams = threads / lanes;
const run_length = chunks * inner_width;
const part_length = lanes * run_length;

var<workgroup> subtotals: array<Total, shared_totals + shared_totals / 32u>;

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  if (tile >= params.tiles) {
    return;
  }
  let lane = select(thread / teams, thread % lanes, is_along);
  let team = select(thread % teams, thread / lanes, is_along);
  let threads_per_lane = select(teams, 1u, is_along);
  let rows = span_batch(tile * teams + team);

  var carried: array<Total, batch_width>;
  for (var row = 0u; row < batch_width; row++) {  // unroll
    carried[row] = identity_0();
  }
  for (var start = 0u; start < params.inner_count; start += part_length) {
    var spans: array<Span, chunks>;
    var blocks: array<Block, chunks>;
    var own: array<array<Total, run_length>, batch_width>;
    var running: array<Total, batch_width>;
    for (var c = 0u; c < chunks; c++) {  // unroll
      spans[c] = span_inner(start / inner_width + lane * chunks + c);
      blocks[c] = fetch(origin(), rows, spans[c]);
      for (var row = 0u; row < batch_width; row++) {  // unroll
        for (var i = 0u; i < inner_width; i++) {  // unroll
          let term = term_0(blocks[c][row + i]);
          running[row] = select(combine_0(running[row], term), term, c + i == 0u);
          own[row][c * inner_width + i] = running[row];
        }
      }
    }

    for (var round = 0u; round < rounds; round++) {  // unroll
      const distance = (1u << round) / 2u;
      for (var row = 0u; row < batch_width; row++) {  // unroll
        if (round > 0u && lane >= distance) {
          let earlier = subtotals[row * threads + thread - distance * threads_per_lane];
          running[row] = combine_0(earlier, running[row]);
        }
      }
      workgroupBarrier();
      for (var row = 0u; row < batch_width; row++) {  // unroll
        subtotals[row * threads + thread] = running[row];
      }
      workgroupBarrier();
    }

    for (var row = 0u; row < batch_width; row++) {  // unroll
      let first_lane = row * threads + thread - lane * threads_per_lane;
      let earlier = subtotals[first_lane + (max(lane, 1u) - 1u) * threads_per_lane];
      let before = select(combine_0(carried[row], earlier), carried[row], lane == 0u);
      let is_first = lane == 0u && start == 0u;
      for (var c = 0u; c < chunks; c++) {  // unroll
        for (var i = 0u; i < inner_width; i++) {  // unroll
          let total = own[row][c * inner_width + i];
          blocks[c][row + i].total_0 = finish_0(select(combine_0(before, total), total, is_first));
        }
      }
      let whole = subtotals[first_lane + (lanes - 1u) * threads_per_lane];
      carried[row] = combine_0(carried[row], whole);
    }

    workgroupBarrier();
    for (var c = 0u; c < chunks; c++) {  // unroll
      let place = lane * run_length + c * inner_width;
      put(origin(), rows, spans[c], blocks[c], team * params.inner_count + place);
    }
    finish_piece(thread, tile, start, teams * part_length);
  }
}
