// Subgroup matrices of float16, with sums in float32. `matrix_0`, `matrix_1` and `matrix_depth` are
// the rows, the columns and the inner size of the adapter's product.
//
// A team is a subgroup that has a part of the workgroup's tile. There are enough threads for all
// teams to have the largest subgroups. If they are smaller, the spare ones only help to move data.

enable f16;
enable chromium_experimental_subgroup_matrix;
diagnostic(off, chromium.subgroup_matrix_uniformity);

alias Left = subgroup_matrix_left<f16, matrix_depth, matrix_0>;
alias Right = subgroup_matrix_right<f16, matrix_1, matrix_depth>;
alias Sums = subgroup_matrix_result<f32, matrix_1, matrix_0>;
