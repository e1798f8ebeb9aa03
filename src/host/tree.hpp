#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace wgt::host {

/// Combines terms in the order that every device uses: each level joins neighbours, and an odd last
/// one moves up unchanged. `join(earlier, later)` leaves its result in `later`.
template <class Term, class Join>
class Tree {
 public:
  explicit Tree(Join join) : join_(join) {}

  /// Takes the term's value and leaves it a spare one, so that vectors are reused.
  void push(Term& term) {
    // The finished subtrees are the set bits of the count, and a push is a binary increment.
    const auto level = static_cast<size_t>(std::countr_one(count_++));
    for (size_t i = 0; i < level; ++i) join_(subtrees_[i], term);
    if (level == subtrees_.size()) subtrees_.push_back(term);
    std::swap(subtrees_[level], term);
  }

  /// The total of at least one term. The tree is empty afterwards.
  Term finish() {
    Term total = subtrees_[std::countr_zero(count_)];
    while ((count_ &= count_ - 1) != 0) join_(subtrees_[std::countr_zero(count_)], total);
    return total;
  }

 private:
  Join join_;
  std::vector<Term> subtrees_;
  uint64_t count_ = 0;
};

}  // namespace wgt::host
