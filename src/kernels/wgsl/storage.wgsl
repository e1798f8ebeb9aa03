// Elements in memory. The bits of one element are the low bits of a u32, a vec2u or a vec4u, and a
// function's number is the size of its elements in bytes.

// The element at `address`, from the word that holds it.
fn pick_1(word: u32, address: u32) -> u32 {
  return (word >> (address * 8u)) & 0xffu;
}

fn pick_2(word: u32, address: u32) -> u32 {
  return (word >> (address * 16u)) & 0xffffu;
}

// Four neighbours, from one access.
fn split_1(word: u32) -> array<u32, 4> {
  return array(word & 0xffu, (word >> 8u) & 0xffu, (word >> 16u) & 0xffu, word >> 24u);
}

fn split_2(words: vec2u) -> array<u32, 4> {
  return array(words.x & 0xffffu, words.x >> 16u, words.y & 0xffffu, words.y >> 16u);
}

fn split_4(words: vec4u) -> array<u32, 4> {
  return array(words.x, words.y, words.z, words.w);
}

fn split_8(words: array<vec4u, 2>) -> array<vec2u, 4> {
  return array(words[0].xy, words[0].zw, words[1].xy, words[1].zw);
}

fn split_16(words: array<vec4u, 4>) -> array<vec4u, 4> {
  return words;
}

fn join_1(bits: array<u32, 4>) -> u32 {
  return bits[0] | (bits[1] << 8u) | (bits[2] << 16u) | (bits[3] << 24u);
}

fn join_2(bits: array<u32, 4>) -> vec2u {
  return vec2u(bits[0] | (bits[1] << 16u), bits[2] | (bits[3] << 16u));
}

fn join_4(bits: array<u32, 4>) -> vec4u {
  return vec4u(bits[0], bits[1], bits[2], bits[3]);
}

fn join_8(bits: array<vec2u, 4>) -> array<vec4u, 2> {
  return array(vec4u(bits[0], bits[1]), vec4u(bits[2], bits[3]));
}

fn join_16(bits: array<vec4u, 4>) -> array<vec4u, 4> {
  return bits;
}

// Writes one element of a word that other threads write too. Shift counts wrap at 32.
fn store_part_of_word(address: u32, bytes: u32, bits: u32) {
  let shift = address * bytes * 8u;
  let word = address / (4u / bytes);
  atomicAnd(&output[word], ~(((1u << (bytes * 8u)) - 1u) << shift));
  atomicOr(&output[word], bits << shift);
}

// The index of a workgroup in a grid that folds past the limit of one dimension.
fn tile_of(workgroup: vec3u) -> u32 {
  return workgroup.y * params.grid_width + workgroup.x;
}

// For workgroup memory in which each thread has a run of neighbours. Skipping every 33rd word puts
// the runs in different banks.
fn over_banks(index: u32) -> u32 {
  return index + index / 32u;
}
