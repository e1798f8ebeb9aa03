// Tiled matrix products in ordinary arithmetic. Panels are laid out by inner index. The next blocks
// load while the present ones multiply.
//
// The summation is in another file, which defines `begin`, `inspect`, `accumulate` and `total`.

alias Quad = vec4<Number>;

const start_0 = 0u;
const start_1 = depth * quads_0 + depth / 4u * padding;

var<workgroup> panels: array<Quad, start_1 + depth * quads_1 + depth / 4u * padding>;

// The padding spreads the blocks of one row over the banks.
fn panel_index(start: u32, quads: u32, k: u32, quad: u32) -> u32 {
  return start + k * quads + k / 4u * padding + quad;
}

// What one thread multiplies at inner index `k` of the panels.
fn left_quad(k: u32, lane: vec2u, block: u32) -> Quad {
  return panels[panel_index(start_0, quads_0, k, block * lanes_0 + lane.x)];
}

fn right_quad(k: u32, lane: vec2u, block: u32) -> Quad {
  return panels[panel_index(start_1, quads_1, k, block * lanes_1 + lane.y)];
}

fn fill_panels(thread: u32, inner_quad: u32, fetched: Fetched) {
  for (var side = 0u; side < 2; side++) {  // unroll
    for (var load = 0u; load < loads_side; load++) {  // unroll
      let at = block_to_move(thread, side, load, quads_side, is_inner_fast_side);
      if (moves_evenly_side || (at.x < quads_side && at.y < depth / 4u)) {
        let block = fetched.blocks_of_side[load];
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
          panels[index] = inspect(quad);
        }
      }
    }
  }
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (tile_of(workgroup) >= params.tiles) {
    return;
  }
  let tile = tile_at(tile_of(workgroup));

  // Neighbouring threads form strips 8 wide, so that together they read few distinct quads.
  let lane = vec2u(thread / 8u % lanes_0, thread / 8u / lanes_0 * 8u + thread % 8u);

  begin(thread);
  var fetched = fetch_blocks(tile, thread, tile.first / 4u);
  for (var step = 0u; step < tile.steps; step++) {
    let inner_quad = (tile.first + step * depth) / 4u;
    fill_panels(thread, inner_quad, fetched);
    workgroupBarrier();
    fetched = fetch_blocks(tile, thread, inner_quad + depth / 4u);
    accumulate(lane, step);
    workgroupBarrier();
  }

  for (var down = 0u; down < blocks_0; down++) {  // unroll
    for (var across = 0u; across < blocks_1; across++) {  // unroll
      let rows = span_0(tile.corner.x + down * lanes_0 + lane.x);
      let columns = span_1(tile.corner.y + across * lanes_1 + lane.y);
      var block = fetch(tile.base, rows, columns);
      for (var i = 0u; i < 4; i++) {  // unroll
        let sums = total((down * blocks_1 + across) * 4u + i, tile.steps);
        for (var j = 0u; j < 4; j++) {  // unroll
          block[i * 4u + j].total_0 = from_number(sums[j]);
        }
      }
      store(tile.base, rows, columns, block);
    }
  }
}
