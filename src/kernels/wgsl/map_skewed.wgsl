// A transposition into dense lines that are not whole vectors. A line has the vectors that start in
// it, and its last may reach into the next line. So every store is one aligned vector.

@compute @workgroup_size(lanes_down * lanes_across)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  // Lines that are four apart have the same skew, and so read the same rows of the input.
  let slot = thread / lanes_across;
  const together = 32u / lanes_across;
  let place = slot / (4u * together) * 4u * together + slot % together * 4u + slot / together % 4u;
  let line = tile / params.column_tiles * lanes_down + place;
  if (tile >= params.tiles || line >= params.lines) {
    return;
  }
  let first = (line * params.line_length + 3u) / 4u;
  let end = ((line + 1u) * params.line_length + 3u) / 4u;

  var columns: array<Span, chunks>;
  var blocks: array<Block, chunks>;
  for (var c = 0u; c < chunks; c++) {  // unroll
    let chunk = tile % params.column_tiles * chunks + c;
    let run = first + chunk * lanes_across + thread % lanes_across;
    columns[c] = span_column(min(run, end - 1u));
    columns[c].valid *= u32(run < end);
    blocks[c] = fetch(origin(), span_row(0u), columns[c]);
  }
  for (var c = 0u; c < chunks; c++) {  // unroll
    store(origin(), span_row(0u), columns[c], blocks[c]);
  }
}
