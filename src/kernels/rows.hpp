#pragma once

#include "kernels/kernel_writer.hpp"

// What reduce.wgsl and scan.wgsl share.
namespace wgt::kernels {

/// A team of `lanes` threads holds one part of a row, or of `width` rows side by side.
struct RowTile {
  bool is_along = true;
  int64_t threads = usual_threads;
  int64_t lanes = 1;
  int64_t chunks = 1;
  int width = vector_width;
  bool is_staged = false;  ///< Whether results leave through workgroup memory

  int batch_width() const { return is_along ? 1 : width; }
  int inner_width() const { return is_along ? width : 1; }
  int64_t rows() const { return threads / lanes * batch_width(); }
  std::string_view store_file() const { return is_staged ? "rows_staged" : "rows_direct"; }
  int64_t span() const { return lanes * chunks * inner_width(); }
};

/// The size of the step's totals in registers.
int total_bytes(const Step& step);

/// The tile for rows that lie across memory. Its span may fall short of `length`.
RowTile tile_across(const Step& step, int64_t length, int64_t threads = usual_threads,
                    int64_t teams = 16);

/// Whether its results are dense rows that are not whole vectors: see rows_staged.wgsl.
bool needs_staging(const Step& step);

/// Starts a kernel with the tile's constants, `fetch`, `store`, the type `Total`, and for each
/// total `term_N(known)`, `identity_N()`, `combine_N(earlier, later)` and `finish_N(total)`.
KernelWriter start_row_kernel(const Step& step, const Geometry& geometry, const RowTile& tile);

}  // namespace wgt::kernels
