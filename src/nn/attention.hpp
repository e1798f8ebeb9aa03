#pragma once

#include "wgtensor/nn.hpp"

namespace wgt::nn {

/// Checked arguments. The arrays share a dtype, and have the axes (batch, heads of keys, queries
/// for each of those heads, sequence, features).
struct Attention {
  Array query;
  Array key;        ///< With one in place of the queries for each head
  Array value;      ///< Likewise
  MaybeArray bias;  ///< Floats that broadcast to the scores
  MaybeArray key_length;
  bool is_causal;
  double scale;
  int64_t all_queries;      ///< Of which `query` may be a block
  int64_t first_query = 0;  ///< Of that block

  int64_t queries() const { return query.shape()[3]; }
  int64_t keys() const { return key.shape()[3]; }
};

/// In one kernel that stores no scores. Returns nothing where none suits the device and the sizes.
MaybeArray attend_in_kernel(const Attention& attention);

}  // namespace wgt::nn
