// Elementwise work and copies. Each thread fetches `chunks` blocks before it stores any, to keep
// loads in flight. A plain map has one row. In a transposition the rows run along the input, and
// each block turns in registers, so both sides move whole vectors.

@compute @workgroup_size(lanes_down * lanes_across)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  if (tile >= params.tiles) {
    return;
  }
  var base = origin();
  var column_tile = tile;
  var row_tile = 0u;
  if (is_transposing) {
    column_tile = tile % params.column_tiles;
    row_tile = tile / params.column_tiles % params.row_tiles;
    base = locate_batch(base, tile / params.column_tiles / params.row_tiles, 0u);
  }
  let rows = span_row(row_tile * lanes_down + thread / lanes_across);

  var columns: array<Span, chunks>;
  var blocks: array<Block, chunks>;
  for (var c = 0u; c < chunks; c++) {  // unroll
    columns[c] = span_column((column_tile * chunks + c) * lanes_across + thread % lanes_across);
    blocks[c] = fetch(base, rows, columns[c]);
  }
  for (var c = 0u; c < chunks; c++) {  // unroll
    store(base, rows, columns[c], blocks[c]);
  }
}
