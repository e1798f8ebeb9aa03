// Attention in subgroup matrices. A team keeps the queries and the sums of its rows. The scores
// pass through workgroup memory, where one thread for each row turns them into weights.
//
// Scaling the sums needs that memory too. So a row's weights are relative to a score that may be
// less than its greatest, and that changes only when a weight would pass the range of float16.

const headroom = 10.0f;

const rows = teams * matrices_down * matrix_0;
const key_octets = key_quads / 2u;
const value_octets = value_quads / 2u;

// In vectors of 16 bytes. One more puts the lines of a matrix in different banks.
const key_pitch = key_octets + 1u;
const value_pitch = value_octets + 1u;
const score_pitch = tile_keys / 4u + 1u;
const weight_pitch = tile_keys / 8u + 1u;

var<workgroup> keys: array<vec4u, tile_keys * key_pitch>;
var<workgroup> values: array<vec4u, tile_keys * value_pitch>;
var<workgroup> scores: array<vec4u, rows * score_pitch>;
var<workgroup> weights: array<vec4u, rows * weight_pitch>;
var<workgroup> last_scaling: atomic<u32>;

var<private> next_keys: array<vec4u, key_loads>;
var<private> next_values: array<vec4u, value_loads>;

alias Queries = array<Left, matrices_down * feature_steps>;
alias TeamSums = array<Sums, matrices_down * value_matrices>;

fn row_of(team: u32, down: u32) -> u32 {
  return (team % teams * matrices_down + down) * matrix_0;
}

fn fetch_keys(thread: u32, head: vec3u, first: u32, count: u32) {
  for (var load = 0u; load < key_loads; load++) {  // unroll
    let i = load * threads + thread;
    let position = min(first + i / key_octets, max(count, 1u) - 1u);
    next_keys[load] = key[address_of(params.key, head, position) / 8u + i % key_octets];
  }
}

fn publish_keys(thread: u32) {
  for (var load = 0u; load < key_loads; load++) {  // unroll
    let i = load * threads + thread;
    if (i < tile_keys * key_octets) {
      keys[i / key_octets * key_pitch + i % key_octets] = next_keys[load];
    }
  }
}

fn fetch_values(thread: u32, head: vec3u, first: u32, count: u32) {
  for (var load = 0u; load < value_loads; load++) {  // unroll
    let i = load * threads + thread;
    let position = min(first + i / value_octets, count - 1u);
    next_values[load] = value[address_of(params.value, head, position) / 8u + i % value_octets];
  }
}

// Zeros stand for the values past `count` keys.
fn publish_values(thread: u32, first: u32, count: u32) {
  for (var load = 0u; load < value_loads; load++) {  // unroll
    let i = load * threads + thread;
    if (i < tile_keys * value_octets) {
      values[i / value_octets * value_pitch + i % value_octets] =
          select(vec4u(), next_values[load], first + i / value_octets < count);
    }
  }
}

fn load_queries(queries: ptr<function, Queries>, thread: u32, team: u32, start: u32) {
  for (var step = 0u; step < feature_steps; step++) {  // unroll
    for (var i = 0u; i < matrix_depth / 8u && thread < rows; i++) {
      weights[thread * weight_pitch + i] = query[start + step * matrix_depth / 8u + i];
    }
    workgroupBarrier();
    for (var down = 0u; down < matrices_down; down++) {  // unroll
      queries[down * feature_steps + step] = subgroupMatrixLoad<Left, row_major>(
          &weights, row_of(team, down) * weight_pitch, weight_pitch);
    }
    workgroupBarrier();
  }
}

fn form_scores(queries: ptr<function, Queries>, team: u32) {
  for (var across = 0u; across < score_matrices; across++) {  // unroll
    var products = array<Sums, matrices_down>();
    for (var step = 0u; step < feature_steps; step++) {  // unroll
      let right = subgroupMatrixLoad<Right, col_major>(
          &keys, across * matrix_1 * key_pitch + step * matrix_depth / 8u, key_pitch);
      for (var down = 0u; down < matrices_down; down++) {  // unroll
        products[down] = subgroupMatrixMultiplyAccumulate(queries[down * feature_steps + step],
                                                          right, products[down]);
      }
    }
    for (var down = 0u; down < matrices_down; down++) {  // unroll
      let at = row_of(team, down) * score_pitch + across * matrix_1 / 4u;
      subgroupMatrixStore<row_major>(&scores, at, products[down], score_pitch);
    }
  }
}

fn add_values(sums: ptr<function, TeamSums>, team: u32) {
  for (var step = 0u; step < key_steps; step++) {  // unroll
    var left: array<Left, matrices_down>;
    for (var down = 0u; down < matrices_down; down++) {  // unroll
      let at = row_of(team, down) * weight_pitch + step * matrix_depth / 8u;
      left[down] = subgroupMatrixLoad<Left, row_major>(&weights, at, weight_pitch);
    }
    for (var across = 0u; across < value_matrices; across++) {  // unroll
      let right = subgroupMatrixLoad<Right, row_major>(
          &values, step * matrix_depth * value_pitch + across * matrix_1 / 8u, value_pitch);
      for (var down = 0u; down < matrices_down; down++) {  // unroll
        const index = down * value_matrices + across;
        sums[index] = subgroupMatrixMultiplyAccumulate(left[down], right, sums[index]);
      }
    }
  }
}

// Shows each row's thread one matrix of its sums, in `scores`.
fn expose_sums(sums: ptr<function, TeamSums>, team: u32, wanted: u32) {
  workgroupBarrier();
  for (var across = 0u; across < value_matrices; across++) {  // unroll
    if (across == wanted && team < teams) {
      for (var down = 0u; down < matrices_down; down++) {  // unroll
        subgroupMatrixStore<row_major>(&scores, row_of(team, down) * score_pitch,
                                       sums[down * value_matrices + across], score_pitch);
      }
    }
  }
  workgroupBarrier();
}

fn scale_sums(sums: ptr<function, TeamSums>, thread: u32, team: u32, factor: f32) {
  for (var across = 0u; across < value_matrices; across++) {  // unroll
    expose_sums(sums, team, across);
    for (var i = 0u; i < matrix_1 / 4u && thread < rows; i++) {
      let at = thread * score_pitch + i;
      scores[at] = bitcast<vec4u>(bitcast<vec4f>(scores[at]) * factor);
    }
    workgroupBarrier();
    for (var down = 0u; down < matrices_down; down++) {  // unroll
      sums[down * value_matrices + across] = subgroupMatrixLoad<Sums, row_major>(
          &scores, row_of(team, down) * score_pitch, score_pitch);
    }
  }
  workgroupBarrier();
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32,
        @builtin(subgroup_id) team: u32) {
  if (own_index(workgroup) >= params.workgroups) {
    return;
  }
  let tile = query_tile(own_index(workgroup), rows);
  let head = tile.head;
  let position = min(tile.corner + thread, params.queries - 1u);
  let seen = keys_seen(position);

  fetch_keys(thread, head, 0u, tile.count);
  publish_keys(thread);
  atomicStore(&last_scaling, 0u);
  var queries: Queries;
  load_queries(&queries, thread, team, address_of(params.query, head, position) / 8u);

  var sums: TeamSums;
  var reference = least_score;
  var total = 0.0f;
  for (var first = 0u; first < tile.count; first += tile_keys) {
    fetch_keys(thread, head, first + tile_keys, tile.count);
    fetch_values(thread, head, first, tile.count);
    if (team < teams) {
      form_scores(&queries, team);
    }
    workgroupBarrier();

    var decay = 1.0f;
    if (thread < rows) {
      var own: array<f32, tile_keys>;
      for (var k = 0u; k < tile_keys; k++) {  // unroll
        let product = bitcast<vec4f>(scores[thread * score_pitch + k / 4u])[k % 4u];
        own[k] = score_of(product, head, position, min(first + k, tile.count - 1u));
      }
      if (first + tile_keys > seen) {
        for (var k = 0u; k < tile_keys; k++) {  // unroll
          own[k] = select(params.minus_infinity, own[k], first + k < seen);
        }
      }
      var greatest = reference;
      for (var k = 0u; k < tile_keys; k++) {  // unroll
        greatest = max(greatest, own[k]);
      }
      if (greatest - reference > headroom) {
        decay = weight_of(reference, greatest);
        reference = greatest;
        atomicStore(&last_scaling, first);
      }
      var added = vec2f();
      for (var octet = 0u; octet < tile_octets; octet++) {  // unroll
        var words: vec4u;
        for (var i = 0u; i < 4; i++) {  // unroll
          const k = octet * 8u + i * 2u;
          let pair = exp(vec2f(own[k], own[k + 1u]) - reference);
          added += pair;
          words[i] = bitcast<u32>(vec2h(pair));
        }
        weights[thread * weight_pitch + octet] = words;
      }
      total = total * decay + added.x + added.y;
    }
    publish_keys(thread);
    publish_values(thread, first, tile.count);

    if (workgroupUniformLoad(&last_scaling) == first && first > 0u) {
      scale_sums(&sums, thread, team, decay);
    }
    if (team < teams) {
      add_values(&sums, team);
    }
  }

  for (var across = 0u; across < value_matrices; across++) {
    expose_sums(&sums, team, across);
    if (thread < rows && tile.corner + thread < params.queries) {
      for (var i = 0u; i < matrix_1 / 4u; i++) {
        output[output_row(head, position) + across * matrix_1 / 4u + i] =
            normalised(bitcast<vec4f>(scores[thread * score_pitch + i]), total);
      }
    }
  }
}
