// Attention for many queries, with a running softmax. Keys and values pass through workgroup
// memory, whose bandwidth is the limit. So each that a thread reads serves two queries, and to make
// room for those, a team of `lanes` threads shares their features.

// The keys whose scores a thread holds at once.
const run = 8u;
const teams = threads / lanes;

var<workgroup> keys: array<vec4f, tile_keys * key_share * lanes>;
var<workgroup> values: array<vec4f, tile_keys * value_share * lanes>;
var<workgroup> partial_scores: array<vec4f, threads * run / 2u>;

// Zeros stand for the features past the last, and for the values past `count` keys, which may be
// anything.
fn load_tile(thread: u32, head: vec3u, first: u32, count: u32) {
  for (var i = thread; i < tile_keys * key_share * lanes; i += threads) {
    let position = first + i / (key_share * lanes);
    let quad = i % (key_share * lanes);
    let row = address_of(params.key, head, min(position, count - 1u)) / 4u;
    keys[i] = select(vec4f(), decode(key[row + min(quad, key_quads - 1u)]), quad < key_quads);
  }
  for (var i = thread; i < tile_keys * value_share * lanes; i += threads) {
    let position = first + i / (value_share * lanes);
    let quad = min(i % (value_share * lanes), value_quads - 1u);
    let row = address_of(params.value, head, min(position, count - 1u)) / 4u;
    values[i] = select(vec4f(), decode(value[row + quad]), position < count);
  }
}

// For both queries.
fn add_products(a: array<vec4f, 2>, b: vec4f, sums: vec2f) -> vec2f {
  var result = sums;
  for (var i = 0u; i < 4; i++) {  // unroll
    result = fma(vec2f(a[0][i], a[1][i]), vec2f(b[i]), result);
  }
  return result;
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  if (own_index(workgroup) >= params.workgroups) {
    return;
  }
  let tile = query_tile(own_index(workgroup), 2u * teams);
  let head = tile.head;
  let lane = thread % lanes;
  let wanted = tile.corner + thread / lanes + vec2u(0u, teams);
  let position = min(wanted, vec2u(params.queries - 1u));
  let seen = vec2u(keys_seen(position.x), keys_seen(position.y));

  var own: array<array<vec4f, 2>, key_share>;
  for (var q = 0u; q < 2; q++) {  // unroll
    let start = address_of(params.query, head, position[q]) / 4u;
    for (var i = 0u; i < key_share; i++) {  // unroll
      let quad = i * lanes + lane;
      let features = decode(query[start + min(quad, key_quads - 1u)]);
      own[i][q] = select(vec4f(), features, quad < key_quads);
    }
  }

  var sums: array<array<vec4f, 2>, value_share>;
  var greatest = vec2f(least_score);
  var total = vec2f();
  for (var first = 0u; first < tile.count; first += tile_keys) {
    workgroupBarrier();
    load_tile(thread, head, first, tile.count);
    workgroupBarrier();
    for (var near = 0u; near < min(tile_keys, tile.count - first); near += run) {
      // naga zeroes a variable with no initialiser once, and not on each turn of a loop.
      var scores = array<vec2f, run>();
      for (var i = 0u; i < key_share; i++) {  // unroll
        for (var k = 0u; k < run; k++) {  // unroll
          let quad = keys[((near + k) * key_share + i) * lanes + lane];
          scores[k] = add_products(own[i], quad, scores[k]);
        }
      }
      if (lanes > 1u) {
        workgroupBarrier();
        for (var k = 0u; k < 4; k++) {  // unroll
          partial_scores[k * threads + thread] = vec4f(scores[2u * k], scores[2u * k + 1u]);
        }
        workgroupBarrier();
        for (var k = 0u; k < 4; k++) {  // unroll
          var whole = partial_scores[k * threads + thread - lane];
          for (var other = 1u; other < lanes; other++) {
            whole += partial_scores[k * threads + thread - lane + other];
          }
          scores[2u * k] = whole.xy;
          scores[2u * k + 1u] = whole.zw;
        }
      }

      let earlier = greatest;
      for (var k = 0u; k < run; k++) {  // unroll
        let at = first + near + k;
        for (var q = 0u; q < 2; q++) {  // unroll
          let score = score_of(scores[k][q], head, position[q], min(at, tile.count - 1u));
          scores[k][q] = select(params.minus_infinity, score, at < seen[q]);
        }
        greatest = max(greatest, scores[k]);
      }
      if (any(greatest > earlier)) {
        let decay = exp(earlier - greatest);
        total *= decay;
        for (var i = 0u; i < value_share; i++) {  // unroll
          sums[i] = array(sums[i][0] * decay.x, sums[i][1] * decay.y);
        }
      }
      for (var k = 0u; k < run; k++) {  // unroll
        let weights = exp(scores[k] - greatest);
        total += weights;
        for (var i = 0u; i < value_share; i++) {  // unroll
          let quad = values[((near + k) * value_share + i) * lanes + lane];
          sums[i] = array(fma(vec4f(weights.x), quad, sums[i][0]),
                          fma(vec4f(weights.y), quad, sums[i][1]));
        }
      }
    }
  }

  for (var q = 0u; q < 2; q++) {  // unroll
    let row = output_row(head, position[q]);
    for (var i = 0u; i < value_share; i++) {  // unroll
      if (wanted[q] < params.queries && i * lanes + lane < value_quads) {
        output[row + i * lanes + lane] = normalised(sums[i][q], total[q]);
      }
    }
  }
}
