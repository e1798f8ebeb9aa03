// The calls of rows_staged.wgsl, for rows that each thread stores by itself.

fn put(base: Position, rows: Span, span: Span, block: Block, index: u32) {
  store(base, rows, span, block);
}

fn finish_piece(thread: u32, row_tile: u32, start: u32, size: u32) {
}
