// Attention for few queries, as in decoding: a workgroup for each. For a chunk of keys, each thread
// forms one score. Then teams with a thread for each quad of features take turns at the values,
// and keep a running softmax each. The teams join at the end.

const threads = 256u;
const teams = threads / value_quads;

var<workgroup> own_query: array<vec4f, key_quads>;
var<workgroup> scores: array<f32, threads>;
var<workgroup> sums: array<vec4f, threads>;
var<workgroup> greatest_and_total: array<vec2f, teams>;

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let row = own_index(workgroup);
  if (row >= params.workgroups) {
    return;
  }
  let head = head_at(row / params.queries);
  let position = row % params.queries;
  if (thread < key_quads) {
    own_query[thread] = decode(query[address_of(params.query, head, position) / 4u + thread]);
  }
  workgroupBarrier();
  let seen = keys_seen(position);

  let team = thread / value_quads;
  let quad = thread % value_quads;
  var greatest = least_score;
  var total = 0.0f;
  var sum = vec4f();
  for (var first = 0u; first < seen; first += threads) {
    if (first + thread < seen) {
      let start = address_of(params.key, head, first + thread) / 4u;
      var products = vec4f();
      for (var i = 0u; i < key_quads; i++) {
        products = fma(own_query[i], decode(key[start + i]), products);
      }
      scores[thread] = score_of(dot(products, vec4f(1.0f)), head, position, first + thread);
    }
    workgroupBarrier();

    let count = select(0u, min(seen - first, threads), team < teams);
    let earlier = greatest;
    for (var k = team; k < count; k += teams) {
      greatest = max(greatest, scores[k]);
    }
    let decay = weight_of(earlier, greatest);
    total *= decay;
    sum *= decay;
    for (var k = team; k < count; k += teams) {
      let weight = weight_of(scores[k], greatest);
      total += weight;
      sum += weight * decode(value[address_of(params.value, head, first + k) / 4u + quad]);
    }
    workgroupBarrier();
  }

  sums[thread] = sum;
  if (quad == 0u && team < teams) {
    greatest_and_total[team] = vec2f(greatest, total);
  }
  workgroupBarrier();
  if (team > 0u) {
    return;
  }
  for (var other = 1u; other < teams; other++) {
    greatest = max(greatest, greatest_and_total[other].x);
  }
  total = 0.0f;
  sum = vec4f();
  for (var other = 0u; other < teams; other++) {
    let decay = weight_of(greatest_and_total[other].x, greatest);
    total += decay * greatest_and_total[other].y;
    sum += decay * sums[other * value_quads + quad];
  }
  output[output_row(head, position) + quad] = normalised(sum, total);
}
