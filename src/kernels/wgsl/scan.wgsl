// Running totals of rows that one team of `lanes` threads can hold. Each lane totals its own run of
// blocks, the lanes total each other's, and each then adds what came before it. Positions past the
// end affect only later ones, so nothing is masked.

const teams = threads / lanes;
const run_length = chunks * inner_width;

var<workgroup> subtotals: array<Total, threads * batch_width>;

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

  var spans: array<Span, chunks>;
  var blocks: array<Block, chunks>;
  var own: array<array<Total, run_length>, batch_width>;
  var running: array<Total, batch_width>;
  for (var c = 0u; c < chunks; c++) {  // unroll
    spans[c] = span_inner(lane * chunks + c);
    blocks[c] = fetch(origin(), rows, spans[c]);
    for (var row = 0u; row < batch_width; row++) {  // unroll
      for (var i = 0u; i < inner_width; i++) {  // unroll
        let term = term_0(blocks[c][row + i]);
        running[row] = select(combine_0(running[row], term), term, c + i == 0u);
        own[row][c * inner_width + i] = running[row];
      }
    }
  }

  for (var distance = 1u; ; distance *= 2u) {
    for (var row = 0u; row < batch_width; row++) {  // unroll
      subtotals[row * threads + thread] = running[row];
    }
    workgroupBarrier();
    if (distance >= lanes) {
      break;
    }
    if (lane >= distance) {
      for (var row = 0u; row < batch_width; row++) {  // unroll
        let earlier = subtotals[row * threads + thread - distance * threads_per_lane];
        running[row] = combine_0(earlier, running[row]);
      }
    }
    workgroupBarrier();
  }

  for (var c = 0u; c < chunks; c++) {  // unroll
    for (var row = 0u; row < batch_width; row++) {  // unroll
      let before = subtotals[row * threads + thread - min(lane, 1u) * threads_per_lane];
      for (var i = 0u; i < inner_width; i++) {  // unroll
        let total = own[row][c * inner_width + i];
        blocks[c][row + i].total_0 = finish_0(select(combine_0(before, total), total, lane == 0u));
      }
    }
    store(origin(), rows, spans[c], blocks[c]);
  }
}
