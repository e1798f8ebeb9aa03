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

fn key_at(index: u32) -> vec2u {
  return tile_keys[place(min(index, tile_size - 1u))];
}

// The least and the most of the first `count` merged keys that can come from the first run.
fn bounds_of(runs: Runs, count: u32) -> vec2u {
  return vec2u(count - min(count, runs.end - runs.middle), min(count, runs.middle - runs.start));
}

// How many do, for runs in the tile.
fn taken_from_first(runs: Runs, count: u32) -> u32 {
  var bounds = bounds_of(runs, count);
  while (bounds.x < bounds.y) {
    let guess = (bounds.x + bounds.y) / 2u;
    if (less_u64(key_at(runs.middle + count - 1u - guess), key_at(runs.start + guess))) {
      bounds.y = guess;
    } else {
      bounds.x = guess + 1u;
    }
  }
  return bounds.x;
}

// Whether more than `guess` do, for runs in the input.
fn takes_more(runs: Runs, count: u32, guess: u32, most: u32) -> bool {
  return guess < most &&
         less_u64(input0[runs.start + guess], input0[runs.middle + count - 1u - guess]);
}

// How many do at both ends of a tile. Each probe waits for memory, so for each end 17 threads probe
// at once, and the one that finds the change narrows the bounds for all.
fn taken_at_ends(runs: Runs, counts: vec2u, thread: u32) -> vec2u {
  let end = thread / 32u;
  let lane = thread % 32u;
  let count = counts[end % 2u];
  var bounds = bounds_of(runs, count);
  for (var reach = params.run; reach > 0u; reach /= 16u) {
    let step = (bounds.y - bounds.x) / 16u + 1u;
    let guess = bounds.x + lane * step;
    if (end < 2u && lane <= 16u) {
      let is_past_last = lane == 0u || takes_more(runs, count, guess - step, bounds.y);
      if (is_past_last & !takes_more(runs, count, guess, bounds.y)) {
        tile_keys[end] = vec2u(select(guess - step + 1u, guess, lane == 0u), min(guess, bounds.y));
      }
    }
    workgroupBarrier();
    bounds = tile_keys[end % 2u];
    workgroupBarrier();
  }
  let taken = vec2u(tile_keys[0].x, tile_keys[1].x);
  workgroupBarrier();
  return taken;
}

fn merge_from(runs: Runs, count: u32) -> Keys {
  let taken = taken_from_first(runs, count);
  var next = vec2u(runs.start + taken, runs.middle + count - taken);
  var first = select(padding, key_at(next.x), next.x < runs.middle);
  var second = select(padding, key_at(next.y), next.y < runs.end);
  var keys: Keys;
  for (var i = 0u; i < each; i++) {  // unroll
    let from_second = less_u64(second, first);
    keys[i] = select(first, second, from_second);
    next += vec2u(u32(!from_second), u32(from_second));
    let index = select(next.x, next.y, from_second);
    let key =
        select(padding, key_at(index), index < select(runs.middle, runs.end, from_second));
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
    let start = (thread * each) & ~(2u * length - 1u);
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
  let taken = taken_at_ends(runs, vec2u(before, before + size), thread);
  let first = taken.x;
  let from_first = taken.y - first;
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
          key_at(i * threads + thread);
    }
  }
}
