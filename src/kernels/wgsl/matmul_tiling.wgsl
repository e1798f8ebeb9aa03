// What the tiled matrix products share. Side 0 is the left factor and side 1 the right one. Both
// are fetched in blocks of 4 by 4, so either may be transposed, and pass through panels in
// workgroup memory, `depth` inner positions at a step. A quad is a span of four indices.
//
// Blocks are fetched one turn of the loop before they fill the panels. Within a turn, a compiler
// would move the loads down to their use, and nothing would hide their wait.

struct Tile {
  base: Position,
  corner: vec2u,  // In quads
  first: u32,     // The inner position at which its part starts
  steps: u32,
}

fn tile_at(index: u32) -> Tile {
  let matrix = index / params.column_tiles / params.row_tiles;
  let part = matrix % params.parts;
  var base = locate_batch(origin(), matrix / params.parts, 0u);
  base.output += part * params.part_stride;
  let first = part * params.part_length;
  return Tile(base,
              vec2u(index / params.column_tiles % params.row_tiles * quads_0,
                    index % params.column_tiles * quads_1),
              first, (min(params.part_length, params.inner_count - first) + depth - 1u) / depth);
}

// The block of a panel that a thread moves: its quad, then its inner quad. Neighbouring threads
// follow the factor's memory, and the two sides start from different threads.
fn block_to_move(thread: u32, side: u32, load: u32, quads: u32, is_inner_fast: bool) -> vec2u {
  let index = (thread + side * threads / 2u) % threads + load * threads;
  let inner_quads = depth / 4u;
  return select(vec2u(index % quads, index / quads),
                vec2u(index / inner_quads, index % inner_quads),
                is_inner_fast);
}

struct Fetched {
  blocks_of_0: array<Block, loads_0>,
  blocks_of_1: array<Block, loads_1>,
}

fn fetch_blocks(tile: Tile, thread: u32, inner_quad: u32) -> Fetched {
  var fetched: Fetched;
  for (var side = 0u; side < 2; side++) {  // unroll
    for (var load = 0u; load < loads_side; load++) {  // unroll
      let at = block_to_move(thread, side, load, quads_side, is_inner_fast_side);
      if (moves_evenly_side || (at.x < quads_side && at.y < depth / 4u)) {
        fetched.blocks_of_side[load] = fetch_side(tile.base, span_side(tile.corner[side] + at.x),
                                        span_inner(inner_quad + at.y));
      }
    }
  }
  return fetched;
}

fn span_0(quad: u32) -> Span {
  return span_row(quad);
}

fn span_1(quad: u32) -> Span {
  return span_column(quad);
}
