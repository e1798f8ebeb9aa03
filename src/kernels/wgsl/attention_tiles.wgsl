// Attention for many queries. A thread keeps one query and its sums in registers, with a running
// softmax. Keys and values pass through workgroup memory, where all threads read the same ones.

// The keys whose scores a thread holds at once.
const run = 8u;

var<workgroup> keys: array<vec4f, tile_keys * key_quads>;
var<workgroup> values: array<vec4f, tile_keys * value_quads>;

// Zeros stand for the values past `count` keys, which may be anything.
fn load_tile(thread: u32, head: vec3u, first: u32, count: u32) {
  for (var i = thread; i < tile_keys * key_quads; i += threads) {
    let position = first + i / key_quads;
    let address = address_of(params.key, head, min(position, count - 1u)) / 4u + i % key_quads;
    keys[i] = decode(key[address]);
  }
  for (var i = thread; i < tile_keys * value_quads; i += threads) {
    let position = first + i / value_quads;
    let address = address_of(params.value, head, min(position, count - 1u)) / 4u + i % value_quads;
    values[i] = select(vec4f(), decode(value[address]), position < count);
  }
}

fn add_products(a: vec4f, b: vec4f, sum: f32) -> f32 {
  return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, sum))));
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  if (tile >= params.workgroups) {
    return;
  }
  let tiles = (params.queries + threads - 1u) / threads;
  let head = head_at(tile / tiles);
  // Later queries see more keys, so their tiles start first.
  let corner = (tiles - 1u - tile % tiles) * threads;
  let count = keys_seen(min(corner + threads, params.queries) - 1u);
  let position = min(corner + thread, params.queries - 1u);
  let seen = keys_seen(position);

  var own: array<vec4f, key_quads>;
  let start = address_of(params.query, head, position) / 4u;
  for (var i = 0u; i < key_quads; i++) {  // unroll
    own[i] = decode(query[start + i]);
  }

  var sums: array<vec4f, value_quads>;
  var greatest = least_score;
  var total = 0.0f;
  for (var first = 0u; first < count; first += tile_keys) {
    workgroupBarrier();
    load_tile(thread, head, first, count);
    workgroupBarrier();
    for (var near = 0u; near < min(tile_keys, count - first); near += run) {
      // naga zeroes a variable with no initialiser once, and not on each turn of a loop.
      var scores = array<f32, run>();
      for (var i = 0u; i < key_quads; i++) {  // unroll
        for (var k = 0u; k < run; k++) {  // unroll
          scores[k] = add_products(own[i], keys[(near + k) * key_quads + i], scores[k]);
        }
      }
      let earlier = greatest;
      for (var k = 0u; k < run; k++) {  // unroll
        let at = first + near + k;
        let score = score_of(scores[k], head, position, min(at, count - 1u));
        scores[k] = select(params.minus_infinity, score, at < seen);
        greatest = max(greatest, scores[k]);
      }
      let decay = weight_of(earlier, greatest);
      total *= decay;
      for (var i = 0u; i < value_quads; i++) {  // unroll
        sums[i] *= decay;
      }
      for (var k = 0u; k < run; k++) {  // unroll
        let weight = weight_of(scores[k], greatest);
        total += weight;
        for (var i = 0u; i < value_quads; i++) {  // unroll
          sums[i] = fma(vec4f(weight), values[(near + k) * value_quads + i], sums[i]);
        }
      }
    }
  }

  if (corner + thread < params.queries) {
    let row = output_row(head, position);
    for (var i = 0u; i < value_quads; i++) {  // unroll
      output[row + i] = normalised(sums[i], total);
    }
  }
}
