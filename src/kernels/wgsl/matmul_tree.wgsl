// The summation of matmul.wgsl in exact mode: rounded products in the tree of neighbours. A thread
// has one block of results, and `depth` is 16.

alias Sums = array<Quad, 4>;

// Entry n holds a finished subtree of 2^n products whenever bit n of their count is set.
var<private> subtrees: array<Sums, 32>;

// Products of factors that are 0 or above 2^-40 are multiples of 2^-126, and so are their sums.
// Until a smaller factor turns up nothing can be subnormal, and nothing needs a flush.
var<workgroup> has_tiny_factor: atomic<u32>;

fn begin(thread: u32) {
  if (thread == 0u) {
    atomicStore(&has_tiny_factor, 0u);
  }
  workgroupBarrier();
}

fn inspect(quad: Quad) -> Quad {
  if (any((bitcast<vec4u>(quad) & vec4u(~sign_mask)) - 1u < vec4u(87u << 23u))) {
    atomicStore(&has_tiny_factor, 1u);
  }
  return quad;
}

fn join_quads(a: Quad, b: Quad) -> Quad {
  return Quad(careful_add(a.x, b.x), careful_add(a.y, b.y), careful_add(a.z, b.z),
              careful_add(a.w, b.w));
}

// Adds a subtree of 2^height products, which follows `count` earlier products.
fn push(subtree: Sums, height: u32, count: u32) {
  var sums = subtree;
  var level = height;
  for (; ((count >> level) & 1u) != 0u; level++) {
    for (var i = 0u; i < 4; i++) {  // unroll
      sums[i] = join_quads(subtrees[level][i], sums[i]);
    }
  }
  subtrees[level] = sums;
}

fn accumulate_carefully(lane: vec2u, step: u32) {
  for (var k = 0u; k < depth; k++) {
    let left = left_quad(k, lane, 0u);
    let right = right_quad(k, lane, 0u);
    var products: Sums;
    // Written out, this takes SwiftShader minutes to compile.
    for (var i = 0u; i < 16u; i++) {
      products[i / 4u][i % 4u] = careful_multiply(left[i / 4u], right[i % 4u]);
    }
    push(products, 0u, step * depth + k);
  }
}

fn round_quad(x: Quad) -> Quad {
  return Quad(round_to_dtype(x.x), round_to_dtype(x.y), round_to_dtype(x.z), round_to_dtype(x.w));
}

fn products_at(k: u32, lane: vec2u) -> Sums {
  let left = left_quad(k, lane, 0u);
  let right = right_quad(k, lane, 0u);
  var products: Sums;
  for (var i = 0u; i < 4; i++) {  // unroll
    products[i] = round_quad(fma(Quad(left[i]), right, Quad(params.negative_zero)));
  }
  return products;
}

fn add_sums(a: Sums, b: Sums) -> Sums {
  var sums: Sums;
  for (var i = 0u; i < 4; i++) {  // unroll
    sums[i] = round_quad(fma(a[i], Quad(params.one), b[i]));
  }
  return sums;
}

fn sum_of_four(k: u32, lane: vec2u) -> Sums {
  return add_sums(add_sums(products_at(k, lane), products_at(k + 1u, lane)),
                  add_sums(products_at(k + 2u, lane), products_at(k + 3u, lane)));
}

fn accumulate(lane: vec2u, step: u32) {
  if (atomicLoad(&has_tiny_factor) != 0u) {
    accumulate_carefully(lane, step);
    return;
  }
  let earlier = add_sums(sum_of_four(0u, lane), sum_of_four(4u, lane));
  let later = add_sums(sum_of_four(8u, lane), sum_of_four(12u, lane));
  push(add_sums(earlier, later), 4u, step * depth);
}

fn total(index: u32, steps: u32) -> Quad {
  var sums = Quad(params.negative_zero);
  for (var left = steps * depth; left != 0u; left &= left - 1u) {
    sums = join_quads(subtrees[firstTrailingBit(left)][index], sums);
  }
  return Quad(canonical(sums.x), canonical(sums.y), canonical(sums.z), canonical(sums.w));
}
