#pragma once

#include "kernels/addressing.hpp"
#include "kernels/geometry.hpp"

// Each family turns a step whose operands fit their bindings into one launch.
namespace wgt::kernels {

/// For a step with no totals.
Launch launch_map(Step step, const Geometry& geometry);

/// For a step with reductions. Its rows, or their parts, must be no longer than `reduction_span`.
Launch launch_reduction(const Step& step, const Geometry& geometry);

/// How many inner positions one workgroup reduces: a power of two.
int64_t reduction_span(const Step& step, const Geometry& geometry);

/// Whether a workgroup follows rows through memory, as opposed to reading across many.
bool reduces_along_rows(const Step& step);

int64_t longest_resident_row(const Geometry& geometry);
int64_t longest_resident_column(const Geometry& geometry);

/// For a step with a product.
Launch launch_matmul(const Step& step, const Geometry& geometry);

/// How many inner positions one workgroup sums. Only shapes decide it, since it changes the bits.
int64_t matmul_span(const Step& step);

/// For a step with a scan.
Launch launch_scan(const Step& step, const Geometry& geometry);

/// For a step with a routine, whose buffers must each fit a binding.
std::vector<Launch> launch_routine(const Step& step, const Geometry& geometry);

/// One pass of a sort. From runs of 1 it makes sorted runs of `sorted_tile`; any others it doubles.
Launch launch_sort(const Step& step, const Geometry& geometry, int64_t sorted_run);

/// As many as fill the 16 KiB of workgroup memory that every GPU has.
inline int64_t sorted_tile(const Step& step) { return 16384 / itemsize(step.output.dtype); }

}  // namespace wgt::kernels
