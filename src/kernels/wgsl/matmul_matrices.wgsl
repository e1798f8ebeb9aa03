// Products of float16 in subgroup matrices. A panel has its factor's own order, in lines of quads,
// and matrices load from either. The next blocks load while the present ones multiply.

const teams = teams_0 * teams_1;

// Two more quads put the lines of a matrix in different banks.
const pitch_0 = select(quads_0, depth / 4u, is_inner_fast_0) + 2u;
const pitch_1 = select(quads_1, depth / 4u, is_inner_fast_1) + 2u;
const start_0 = 0u;
const start_1 = pitch_0 * select(depth, quads_0 * 4u, is_inner_fast_0);
const panels_end = start_1 + pitch_1 * select(depth, quads_1 * 4u, is_inner_fast_1);

// At the end the same memory holds one strip of sums from each team, in pairs.
const strip_quads = matrices_1 * matrix_1 / 4u;
const strip_pitch = strip_quads * 2u + 2u;

var<workgroup> panels: array<vec2u, max(panels_end, teams * matrix_0 * strip_pitch)>;

alias TeamSums = array<Sums, matrices_0 * matrices_1>;

// Where a matrix starts in a panel.
fn place_of(index: u32, k: u32, pitch: u32, is_inner_fast: bool) -> u32 {
  return select(k * pitch + index / 4u, index * pitch + k / 4u, is_inner_fast);
}

fn left_matrix(row: u32, k: u32) -> Left {
  let at = start_0 + place_of(row, k, pitch_0, is_inner_fast_0);
  if (is_inner_fast_0) {
    return subgroupMatrixLoad<Left, row_major>(&panels, at, pitch_0);
  }
  return subgroupMatrixLoad<Left, col_major>(&panels, at, pitch_0);
}

fn right_matrix(column: u32, k: u32) -> Right {
  let at = start_1 + place_of(column, k, pitch_1, is_inner_fast_1);
  if (is_inner_fast_1) {
    return subgroupMatrixLoad<Right, col_major>(&panels, at, pitch_1);
  }
  return subgroupMatrixLoad<Right, row_major>(&panels, at, pitch_1);
}

fn accumulate(sums: ptr<function, TeamSums>, team: u32) {
  for (var k = 0u; k < matrix_steps; k++) {  // unroll
    var right: array<Right, matrices_1>;
    for (var across = 0u; across < matrices_1; across++) {  // unroll
      let column = (team % teams_1 * matrices_1 + across) * matrix_1;
      right[across] = right_matrix(column, k * matrix_depth);
    }
    for (var down = 0u; down < matrices_0; down++) {  // unroll
      let row = (team / teams_1 % teams_0 * matrices_0 + down) * matrix_0;
      let left = left_matrix(row, k * matrix_depth);
      for (var across = 0u; across < matrices_1; across++) {  // unroll
        const index = down * matrices_1 + across;
        sums[index] = subgroupMatrixMultiplyAccumulate(left, right[across], sums[index]);
      }
    }
  }
}

fn fill_panels(thread: u32, inner_quad: u32, fetched: Fetched) {
  for (var side = 0u; side < 2; side++) {  // unroll
    for (var load = 0u; load < loads_side; load++) {  // unroll
      let at = block_to_move(thread, side, load, quads_side, is_inner_fast_side);
      if (moves_evenly_side || (at.x < quads_side && at.y < depth / 4u)) {
        let place = select(at.yx, at, is_inner_fast_side);
        for (var line = 0u; line < 4; line++) {  // unroll
          var bits: array<u32, 4>;
          for (var i = 0u; i < 4; i++) {  // unroll
            const cell = select(vec2u(i, line), vec2u(line, i), is_inner_fast_side);
            let exists = !is_ragged || (inner_quad + at.y) * 4u + cell.y < params.inner_count;
            let known = fetched.blocks_of_side[load][cell.x * 4u + cell.y];
            bits[i] = select(0u, half_side(known), exists);
          }
          panels[start_side + (place.x * 4u + line) * pitch_side + place.y] = join_2(bits);
        }
      }
    }
  }
}

// Only through memory can a thread see the elements of a matrix.
fn store_strips(tile: Tile, thread: u32, strip: u32) {
  for (var index = thread; index < teams * matrix_0 / 4u * strip_quads; index += threads) {
    let quad = index % strip_quads;
    let line = index / strip_quads * 4u;
    let team = line / matrix_0;
    let row = (team / teams_1 * matrices_0 + strip) * matrix_0 + line % matrix_0;
    let rows = span_row(tile.corner.x + row / 4u);
    let columns = span_column(tile.corner.y + team % teams_1 * strip_quads + quad);
    var block = fetch(tile.base, rows, columns);
    for (var i = 0u; i < 4; i++) {  // unroll
      let at = (line + i) * strip_pitch + quad * 2u;
      let totals = bitcast<vec4f>(vec4u(panels[at], panels[at + 1u]));
      for (var j = 0u; j < 4; j++) {  // unroll
        block[i * 4u + j].total_0 = totals[j];
      }
    }
    store(tile.base, rows, columns, block);
  }
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32,
        @builtin(subgroup_id) team: u32) {
  if (tile_of(workgroup) >= params.tiles) {
    return;
  }
  let tile = tile_at(tile_of(workgroup));
  var sums: TeamSums;
  var fetched = fetch_blocks(tile, thread, tile.first / 4u);
  for (var step = 0u; step < tile.steps; step++) {
    let inner_quad = (tile.first + step * depth) / 4u;
    fill_panels(thread, inner_quad, fetched);
    workgroupBarrier();
    fetched = fetch_blocks(tile, thread, inner_quad + depth / 4u);
    if (team < teams) {
      accumulate(&sums, team);
    }
    workgroupBarrier();
  }

  for (var strip = 0u; strip < matrices_0; strip++) {
    for (var down = 0u; down < matrices_0; down++) {  // unroll
      if (strip == down && team < teams) {
        for (var across = 0u; across < matrices_1; across++) {  // unroll
          let at = team * matrix_0 * strip_pitch + across * matrix_1 / 2u;
          subgroupMatrixStore<row_major>(&panels, at, sums[down * matrices_1 + across],
                                         strip_pitch);
        }
      }
    }
    workgroupBarrier();
    store_strips(tile, thread, strip);
    workgroupBarrier();
  }
}
