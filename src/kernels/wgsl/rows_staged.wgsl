// Dense rows that are not whole vectors leave through workgroup memory, a piece at a time.
// Neighbouring threads then write neighbouring words, and only the two ends need atomics.

// `index` is the block's place in its piece.
fn put(base: Position, rows: Span, span: Span, block: Block, index: u32) {
  for (var i = 0u; i < inner_width; i++) {  // unroll
    if (i < span.valid) {
      subtotals[over_banks(index + i)] = result_bits(block[i]);
    }
  }
}

// The piece is the `size` elements from `start` in the rows of this tile, or as many as there are.
fn finish_piece(thread: u32, row_tile: u32, start: u32, size: u32) {
  workgroupBarrier();
  let first = params.output_origin + row_tile * teams * params.inner_count + start;
  let rows = min(teams, params.batch_count - row_tile * teams);
  let count = min(size, rows * params.inner_count - start);
  let skipped = first % per_word;
  for (var at = thread * per_word; at < skipped + count; at += threads * per_word) {
    var word = 0u;
    let is_whole = per_word == 1u || (at >= skipped && at + per_word <= skipped + count);
    for (var i = 0u; i < per_word; i++) {  // unroll
      let index = at + i - skipped;
      let bits = subtotals[over_banks(min(index, count - 1u))];
      word |= bits << (i * 32u / per_word);
      if (!is_whole && index < count) {
        store_element(first + index, bits);
      }
    }
    if (is_whole) {
      store_word((first + at - skipped) / per_word, word);
    }
  }
  workgroupBarrier();
}
