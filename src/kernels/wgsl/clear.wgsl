// Fills a binding with zeros.

struct Params {
  grid_width: u32,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(1) var<storage, read_write> output: array<u32>;

@compute @workgroup_size(256)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let index = tile_of(workgroup) * 256u + thread;
  if (index < arrayLength(&output)) {
    output[index] = 0u;
  }
}
