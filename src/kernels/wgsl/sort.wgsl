// A merge sort of dense rows of distinct uint64 keys. The first pass sorts tiles, each of which is
// one part of a long row or several short rows. Each later pass merges pairs of sorted runs.
//
// Merging follows Green, McColl and Bader's merge path: a binary search tells where any output
// position stands in both runs, so each thread can merge its own `each` keys.

const tile_size = threads * each;
const padding = vec2u(0xffffffffu);

alias Keys = array<vec2u, each>;

var<workgroup> tile_keys: array<vec2u, tile_size>;

// Two neighbouring sorted runs.
struct Runs {
  start: u32,
  middle: u32,
  end: u32,
}

// Threads read runs of keys side by side, and this spreads them over the banks.
fn place(index: u32) -> u32 {
  return index ^ (index / 16u % each);
}

fn key_at(index: u32, in_tile: bool) -> vec2u {
  if (in_tile) {
    return tile_keys[place(min(index, tile_size - 1u))];
  }
  return input0[index];
}

// How many of the first `count` merged keys come from the first run.
fn taken_from_first(runs: Runs, count: u32, in_tile: bool) -> u32 {
  var low = count - min(count, runs.end - runs.middle);
  var high = min(count, runs.middle - runs.start);
  while (low < high) {
    let guess = (low + high) / 2u;
    if (less_u64(key_at(runs.middle + count - 1u - guess, in_tile),
                 key_at(runs.start + guess, in_tile))) {
      high = guess;
    } else {
      low = guess + 1u;
    }
  }
  return low;
}

fn merge_from(runs: Runs, count: u32) -> Keys {
  let taken = taken_from_first(runs, count, true);
  var next = vec2u(runs.start + taken, runs.middle + count - taken);
  var first = select(padding, key_at(next.x, true), next.x < runs.middle);
  var second = select(padding, key_at(next.y, true), next.y < runs.end);
  var keys: Keys;
  for (var i = 0u; i < each; i++) {  // unroll
    let from_second = less_u64(second, first);
    keys[i] = select(first, second, from_second);
    next += vec2u(u32(!from_second), u32(from_second));
    let index = select(next.x, next.y, from_second);
    let key =
        select(padding, key_at(index, true), index < select(runs.middle, runs.end, from_second));
    first = select(key, first, from_second);
    second = select(second, key, from_second);
  }
  return keys;
}

fn publish(thread: u32, keys: Keys) {
  workgroupBarrier();
  for (var i = 0u; i < each; i++) {  // unroll
    tile_keys[place(thread * each + i)] = keys[i];
  }
  workgroupBarrier();
}

// The row and the column of a key of a tile. Short rows are padded to `params.pitch`.
fn cell_of(tile: u32, index: u32) -> vec2u {
  return vec2u(tile / params.row_tiles * (tile_size / params.pitch) + index / params.pitch,
               tile % params.row_tiles * tile_size + index % params.pitch);
}

fn exists(cell: vec2u) -> bool {
  return cell.x < params.batch_count && cell.y < params.length;
}

fn sort_tile(tile: u32, thread: u32) {
  var keys: Keys;
  for (var i = 0u; i < each; i++) {  // unroll
    let cell = cell_of(tile, thread * each + i);
    keys[i] = padding;
    if (exists(cell)) {
      keys[i] = input0[locate_batch(origin(), cell.x, 0u).input0 + cell.y];
    }
  }
  for (var turn = 0u; turn < each; turn++) {  // unroll
    for (var pair = 0u; pair < pairs; pair++) {  // unroll
      const low = 2u * pair + turn % 2u;
      const high = min(low + 1u, each - 1u);
      let both = array(keys[low], keys[high]);
      let swaps = less_u64(both[1], both[0]);
      keys[low] = select(both[0], both[1], swaps);
      keys[high] = select(both[1], both[0], swaps);
    }
  }
  publish(thread, keys);
  for (var length = each; length < params.pitch; length *= 2u) {
    let start = thread * each & ~(2u * length - 1u);
    publish(thread,
            merge_from(Runs(start, start + length, start + 2u * length), thread * each - start));
  }
}

fn merge_tile(tile: u32, thread: u32) {
  let cell = cell_of(tile, 0u);
  let row = locate_batch(origin(), cell.x, 0u).input0;
  let start = cell.y & ~(2u * params.run - 1u);
  let runs = Runs(row + start, row + min(start + params.run, params.length),
                  row + min(start + 2u * params.run, params.length));
  let size = min(tile_size, params.length - cell.y);
  let before = cell.y - start;
  let first = taken_from_first(runs, before, false);
  let from_first = taken_from_first(runs, before + size, false) - first;
  for (var i = 0u; i < each; i++) {  // unroll
    let index = min(i * threads + thread, size - 1u);
    let source =
        select(runs.middle + before - first - from_first, runs.start + first, index < from_first);
    tile_keys[place(i * threads + thread)] = input0[source + index];
  }
  workgroupBarrier();
  publish(thread, merge_from(Runs(0u, from_first, size), min(thread * each, size)));
}

@compute @workgroup_size(threads)
fn main(@builtin(workgroup_id) workgroup: vec3u, @builtin(local_invocation_index) thread: u32) {
  let tile = tile_of(workgroup);
  if (tile >= params.tiles) {
    return;
  }
  if (merges) {
    merge_tile(tile, thread);
  } else {
    sort_tile(tile, thread);
  }
  for (var i = 0u; i < each; i++) {  // unroll
    let cell = cell_of(tile, i * threads + thread);
    if (exists(cell)) {
      output[locate_batch(origin(), cell.x, 0u).output + cell.y] =
          key_at(i * threads + thread, true);
    }
  }
}
