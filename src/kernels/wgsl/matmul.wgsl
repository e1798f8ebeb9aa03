// Tiled matrix products. Side 0 is the left factor and side 1 the right one. Both are fetched in
// blocks of 4 by 4, so either may be transposed, and are laid in workgroup memory by inner index.
// The next blocks load while the present ones multiply.
//
// The summation is in another file, which defines `begin`, `inspect`, `accumulate` and `total`.

alias Quad = vec4<Number>;

const threads = lanes_0 * lanes_1;
const quads_0 = lanes_0 * blocks_0;
const quads_1 = lanes_1 * blocks_1;
const start_0 = 0u;
const start_1 = depth * quads_0 + depth / 4u * padding;
const buffer_size = start_1 + depth * quads_1 + depth / 4u * padding;

var<workgroup> panels: array<Quad, buffers * buffer_size>;

// The padding spreads the blocks of one row over the banks.
fn panel_index(start: u32, quads: u32, k: u32, quad: u32) -> u32 {
  return start + k * quads + k / 4u * padding + quad;
}

// What one thread multiplies at inner index `k` of the panels in `buffer`.
fn left_quad(buffer: u32, k: u32, lane: vec2u, block: u32) -> Quad {
  return panels[buffer + panel_index(start_0, quads_0, k, block * lanes_0 + lane.x)];
}

fn right_quad(buffer: u32, k: u32, lane: vec2u, block: u32) -> Quad {
  return panels[buffer + panel_index(start_1, quads_1, k, block * lanes_1 + lane.y)];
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

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  if (tile >= params.tiles) {
    return;
  }
  let matrix = tile / params.column_tiles / params.row_tiles;
  let corner = vec2u(tile / params.column_tiles % params.row_tiles * quads_0,
                     tile % params.column_tiles * quads_1);
  let part = matrix % params.parts;
  var base = locate_batch(origin(), matrix / params.parts, 0u);
  base.output += part * params.part_stride;
  let first = part * params.part_length;
  let steps = (min(params.part_length, params.inner_count - first) + depth - 1u) / depth;

  // Neighbouring threads form strips 8 wide, so that together they read few distinct quads.
  let lane = vec2u(thread / 8u % lanes_0, thread / 8u / lanes_0 * 8u + thread % 8u);

  var fetched_0: array<Block, loads_0>;
  var fetched_1: array<Block, loads_1>;
  begin(thread);
  for (var step = 0u; step <= steps; step++) {
    let inner_quad = (first + step * depth) / 4u;
    for (var side = 0u; side < 2; side++) {  // unroll
      for (var load = 0u; load < loads_side; load++) {  // unroll
        let at = block_to_move(thread, side, load, quads_side, is_inner_fast_side);
        if (moves_evenly_side || (at.x < quads_side && at.y < depth / 4u)) {
          fetched_side[load] =
              fetch_side(base, span_side(corner[side] + at.x), span_inner(inner_quad + at.y));
        }
      }
    }

    if (step > 0u) {
      accumulate((step - 1u) % buffers * buffer_size, lane, step - 1u);
      if (buffers == 1u) {
        workgroupBarrier();
      }
    }

    for (var side = 0u; side < 2; side++) {  // unroll
      for (var load = 0u; load < loads_side; load++) {  // unroll
        let at = block_to_move(thread, side, load, quads_side, is_inner_fast_side);
        if (moves_evenly_side || (at.x < quads_side && at.y < depth / 4u)) {
          let block = fetched_side[load];
          for (var k = 0u; k < 4; k++) {  // unroll
            var quad: Quad;
            for (var i = 0u; i < 4; i++) {  // unroll
              quad[i] = to_number(factor_side(block[i * 4u + k]));
            }
            if (is_ragged) {
              // -0 times +0 is -0, which changes no sum.
              let zero =
                  Number(select(abs_f32(params.negative_zero), params.negative_zero, side == 0u));
              quad = select(Quad(zero), quad, (inner_quad + at.y) * 4u + k < params.inner_count);
            }
            let index = panel_index(start_side, quads_side, at.y * 4u + k, at.x);
            panels[step % buffers * buffer_size + index] = inspect(quad);
          }
        }
      }
    }
    workgroupBarrier();
  }

  for (var down = 0u; down < blocks_0; down++) {  // unroll
    for (var across = 0u; across < blocks_1; across++) {  // unroll
      let rows = span_0(corner.x + down * lanes_0 + lane.x);
      let columns = span_1(corner.y + across * lanes_1 + lane.y);
      var block = fetch(base, rows, columns);
      for (var i = 0u; i < 4; i++) {  // unroll
        let sums = total((down * blocks_1 + across) * 4u + i, steps);
        for (var j = 0u; j < 4; j++) {  // unroll
          block[i * 4u + j].total_0 = from_number(sums[j]);
        }
      }
      store(base, rows, columns, block);
    }
  }
}

fn span_0(quad: u32) -> Span {
  return span_row(quad);
}

fn span_1(quad: u32) -> Span {
  return span_column(quad);
}
