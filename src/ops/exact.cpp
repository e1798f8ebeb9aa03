#include "wgtensor/exact.hpp"

#include <utility>

namespace wgt {
namespace {

thread_local bool is_in_exact_scope = false;

}  // namespace

ExactScope::ExactScope(bool exact) : outer_(std::exchange(is_in_exact_scope, exact)) {}
ExactScope::~ExactScope() { is_in_exact_scope = outer_; }

bool is_exact() { return is_in_exact_scope; }

}  // namespace wgt
