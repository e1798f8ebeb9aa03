// What the kernels of attention share. Features come in quads, and all arithmetic is in float32.

// Strides and an offset, in elements.
struct Layout {
  outer: vec4u,  // Batch, head of keys, query for that head, sequence
  last: u32,
  offset: u32,
}

struct Params {
  grid_width: u32,
  workgroups: u32,
  key_heads: u32,
  sharers: u32,
  queries: u32,
  keys: u32,
  scale: f32,
  minus_infinity: f32,
  query: Layout,
  key: Layout,
  value: Layout,
  bias: Layout,
  first_workgroup: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> output: array<vec4f>;
@group(0) @binding(2) var<storage> query: array<Stored>;
@group(0) @binding(3) var<storage> key: array<Stored>;
@group(0) @binding(4) var<storage> value: array<Stored>;
@group(0) @binding(5) var<storage> bias: array<f32>;
@group(0) @binding(6) var<storage> key_length: array<u32>;

// The greatest score so far starts here, so that no infinity is ever subtracted from itself.
const least_score = -0x1.fffffep127f;

fn from_float16s(words: vec2u) -> vec4f {
  return vec4f(unpack2x16float(words.x), unpack2x16float(words.y));
}

fn from_bfloat16s(words: vec2u) -> vec4f {
  return bitcast<vec4f>((words.xxyy << vec4u(16u, 0u, 16u, 0u)) & vec4u(0xffff0000u));
}

// Long work takes several launches.
fn own_index(workgroup: vec3u) -> u32 {
  return params.first_workgroup + tile_of(workgroup);
}

// The batch, the head of keys and the query for it, from a count of all three.
fn head_at(index: u32) -> vec3u {
  let key_head = index / params.sharers;
  return vec3u(key_head / params.key_heads, key_head % params.key_heads, index % params.sharers);
}

fn address_of(place: Layout, head: vec3u, position: u32) -> u32 {
  return place.offset + dot(place.outer, vec4u(head, position));
}

fn output_row(head: vec3u, position: u32) -> u32 {
  let heads = (head.x * params.queries + position) * params.key_heads + head.y;
  return (heads * params.sharers + head.z) * value_quads;
}

// How many keys the query at `position` sees.
fn keys_seen(position: u32) -> u32 {
  var length = params.keys;
  if (has_length) {
    length = min(key_length[0], length);
  }
  if (!is_causal) {
    return length;
  }
  if (!has_length) {
    return min(position + 1u, length);
  }
  return length - min(params.queries - 1u - min(position, params.queries - 1u), length);
}

struct QueryTile {
  head: vec3u,
  corner: u32,  // Its first query
  count: u32,   // The most keys that any of them sees
}

// Later queries see more keys, so their tiles start first.
fn query_tile(index: u32, size: u32) -> QueryTile {
  let tiles = (params.queries + size - 1u) / size;
  let corner = (tiles - 1u - index % tiles) * size;
  return QueryTile(head_at(index / tiles), corner,
                   keys_seen(min(corner + size, params.queries) - 1u));
}

fn score_of(product: f32, head: vec3u, position: u32, key_position: u32) -> f32 {
  if (has_bias) {
    let row = address_of(params.bias, head, position);
    return fma(product, params.scale, bias[row + key_position * params.bias.last]);
  }
  return product * params.scale;
}

// exp(score - greatest). Past the clamp it is 0, and a NaN stays one.
fn weight_of(score: f32, greatest: f32) -> f32 {
  let gap = score - greatest;
  return select(exp(max(gap, -200.0f)), gap, is_nan(gap));
}

fn normalised(sum: vec4f, total: f32) -> vec4f {
  return sum / select(total, 1.0f, magnitude_bits(total) == 0u);
}
