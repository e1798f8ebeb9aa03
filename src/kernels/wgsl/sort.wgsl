// A stable merge sort of dense rows. The first pass sorts tiles, each of which is
// one part of a long row or several short rows. Each later pass merges pairs of sorted runs.
//
// Merging follows Green, McColl and Bader's merge path: a binary search tells where any output
// position stands in both runs, so each thread can merge its own `each` items.

const tile_size = threads * each;

alias Entry = vec2u;
alias Entries = array<Entry, each>;

var<workgroup> items: array<Item, tile_size>;

fn precedes(a: Entry, b: Entry) -> bool {
  return a.y < b.y;
}

// Two neighbouring sorted runs.
struct Runs {
  start: u32,
  middle: u32,
  end: u32,
}

// Threads read runs of items side by side, and this spreads them over the banks.
fn place(index: u32) -> u32 {
  return index ^ (index / (2u * each) % each);
}

fn entry_at(index: u32) -> Entry {
  return entry_of(items[place(min(index, tile_size - 1u))]);
}

// Before any item is there, the same memory holds a few words.
fn word_at(index: u32) -> u32 {
  return entry_of(items[index]).x;
}

// The least and the most of the first `count` merged items that can come from the first run.
fn bounds_of(runs: Runs, count: u32) -> vec2u {
  return vec2u(count - min(count, runs.end - runs.middle), min(count, runs.middle - runs.start));
}

// How many do, for runs in the tile.
fn taken_from_first(runs: Runs, count: u32) -> u32 {
  var bounds = bounds_of(runs, count);
  while (bounds.x < bounds.y) {
    let guess = (bounds.x + bounds.y) / 2u;
    if (precedes(entry_at(runs.middle + count - 1u - guess), entry_at(runs.start + guess))) {
      bounds.y = guess;
    } else {
      bounds.x = guess + 1u;
    }
  }
  return bounds.x;
}

// Whether more than `guess` do, for runs in the input.
fn takes_more(runs: Runs, count: u32, guess: u32, most: u32) -> bool {
  return guess < most && !precedes(entry_of(input0[runs.middle + count - 1u - guess]),
                                   entry_of(input0[runs.start + guess]));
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
        items[2u * end] = Item(select(guess - step + 1u, guess, lane == 0u));
        items[2u * end + 1u] = Item(min(guess, bounds.y));
      }
    }
    workgroupBarrier();
    bounds = vec2u(word_at(end % 2u * 2u), word_at(end % 2u * 2u + 1u));
    workgroupBarrier();
  }
  let taken = vec2u(word_at(0u), word_at(2u));
  workgroupBarrier();
  return taken;
}

fn merge_from(runs: Runs, count: u32) -> Entries {
  let taken = taken_from_first(runs, count);
  var next = vec2u(runs.start + taken, runs.middle + count - taken);
  var first = entry_at(next.x);
  var second = entry_at(next.y);
  var entries: Entries;
  for (var i = 0u; i < each; i++) {  // unroll
    let from_second = (next.x >= runs.middle) | ((next.y < runs.end) & precedes(second, first));
    entries[i] = select(first, second, from_second);
    next += vec2u(u32(!from_second), u32(from_second));
    let entry = entry_at(select(next.x, next.y, from_second));
    first = select(entry, first, from_second);
    second = select(second, entry, from_second);
  }
  return entries;
}

fn publish(thread: u32, entries: Entries) {
  workgroupBarrier();
  for (var i = 0u; i < each; i++) {  // unroll
    items[place(thread * each + i)] = item_of(entries[i]);
  }
  workgroupBarrier();
}

// The row and the column of an item of a tile. Short rows are padded to a power of two.
fn cell_of(tile: u32, index: u32) -> vec2u {
  let first_row = tile / params.row_tiles * (tile_size >> params.pitch_log2);
  return vec2u(first_row + (index >> params.pitch_log2),
               tile % params.row_tiles * tile_size + extractBits(index, 0u, params.pitch_log2));
}

fn exists(cell: vec2u) -> bool {
  return cell.x < params.batch_count && cell.y < params.length;
}

fn sort_tile(tile: u32, thread: u32) {
  var entries: Entries;
  for (var i = 0u; i < each; i++) {  // unroll
    let cell = cell_of(tile, thread * each + i);
    entries[i] = entry_of(last_item);
    if (exists(cell)) {
      entries[i] = entry_of(input0[locate_batch(origin(), cell.x, 0u).input0 + cell.y]);
    }
  }
  for (var turn = 0u; turn < each; turn++) {  // unroll
    for (var pair = 0u; pair < pairs; pair++) {  // unroll
      const low = 2u * pair + turn % 2u;
      const high = min(low + 1u, each - 1u);
      let both = array(entries[low], entries[high]);
      let swaps = precedes(both[1], both[0]);
      entries[low] = select(both[0], both[1], swaps);
      entries[high] = select(both[1], both[0], swaps);
    }
  }
  publish(thread, entries);
  for (var length = each; length < (1u << params.pitch_log2); length *= 2u) {
    let start = (thread * each) & ~(2u * length - 1u);
    publish(thread,
            merge_from(Runs(start, start + length, start + 2u * length),
                       thread * each - start));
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
    items[place(i * threads + thread)] = input0[source + index];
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
          items[place(i * threads + thread)];
    }
  }
}
