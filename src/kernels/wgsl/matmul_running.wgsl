// The default summation of matmul.wgsl: one running sum for each result, in order of inner index.

var<private> sums: array<Quad, blocks_0 * blocks_1 * 4u>;

fn begin(thread: u32) {
}

fn inspect(quad: Quad) -> Quad {
  return quad;
}

fn accumulate(lane: vec2u, step: u32) {
  for (var k = 0u; k < depth; k++) {  // unroll
    var right: array<Quad, blocks_1>;
    for (var across = 0u; across < blocks_1; across++) {  // unroll
      right[across] = right_quad(k, lane, across);
    }
    for (var down = 0u; down < blocks_0; down++) {  // unroll
      let left = left_quad(k, lane, down);
      for (var across = 0u; across < blocks_1; across++) {  // unroll
        for (var i = 0u; i < 4; i++) {  // unroll
          const index = (down * blocks_1 + across) * 4u + i;
          sums[index] = multiply_add(Quad(left[i]), right[across], sums[index]);
        }
      }
    }
  }
}

fn total(index: u32, steps: u32) -> Quad {
  return sums[index];
}
