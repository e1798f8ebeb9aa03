#pragma once

#include "kernels/addressing.hpp"
#include "kernels/geometry.hpp"

namespace wgt::kernels {

/// Writes what a family's hand-written WGSL calls, and gathers the launch's parameters:
///
/// - `Position`, an address for each operand; `origin()`; `locate_ROLE(start, index, step)`
/// - `Span`, the positions of a run of indices; `span_ROLE(run)`, and `inside_inner(run)` for one
///   that is known not to reach the end
/// - `Known`, the inputs and totals of one element; `Block`, those of two spans
/// - `fetch(base, down, across)` and `store(base, down, across, block)`
///
/// Spans clamp to the last index, so loads need no guards. Stores have them.
class KernelWriter {
 public:
  /// `widths` are the lengths of each role's spans: 1 or `vector_width`. If no operand moves as
  /// vectors along a role with a spread, that many neighbouring runs interleave their indices, so
  /// that neighbouring threads reach neighbouring elements.
  KernelWriter(const Step& step, const Geometry& geometry, const std::map<Role, int>& widths,
               const std::map<Role, int64_t>& spreads = {});

  void count(const std::string& name, int64_t value) { launch_.shader.counts[name] = value; }
  void flag(const std::string& name, bool value) { launch_.shader.flags[name] = value; }
  void code(std::string_view text) { code_ += text; }

  /// Declares `params.NAME`, a u32. Negative values wrap, as addresses do.
  void parameter(const std::string& name, int64_t value);

  /// Writes `fn NAME`, which loads the inputs that `value` needs.
  void write_fetch(std::string_view name, Role down, Role across, int value, bool through_totals);

  /// Writes `fn store`, and the type `Block`.
  void write_store(Role down, Role across);

  Launch finish(std::vector<std::string_view> family, int64_t tiles) &&;

 private:
  struct Access {
    std::string name;
    const Operand* operand;
    std::string buffer;  ///< Its own name, "output" if it is updated in place, or empty
    std::optional<Role> vector_role;
    int64_t origin = 0;  ///< Its offset from the start of its binding
  };

  void bind_output();
  void bind_input(int index);
  void write_look_up(const Access& table);
  void declare_constants();
  void write_positions();
  std::string quotient(Role role, const std::string& axis, int64_t size);
  void write_locate(Role role);
  void write_span(Role role, int64_t spread);
  static std::string load_expression(const Access& access);
  std::string store_statement() const;

  const Step& step_;
  const Geometry& geometry_;
  std::map<Role, int> widths_;
  std::vector<Access> accesses_;  ///< The output, then the inputs
  std::string parameter_fields_;
  std::string code_;
  Launch launch_;
};

}  // namespace wgt::kernels
