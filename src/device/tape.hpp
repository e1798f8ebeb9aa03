#pragma once

#include <set>

#include "graph/node.hpp"
#include "wgtensor/array.hpp"

namespace wgt::device {

/// How floats were computed from some inputs. A node forgets that once it is stored.
class Tape {
 public:
  /// A node's recipe, or a rule of its own. The arrays never see a later write.
  struct Step {
    Arrays results;
    Arrays inputs;
    graph::NodeKind kind = graph::NodeKind::routine;
    graph::Op op = graph::Op::cast;
    std::vector<Layout> places;
    Function rule;  ///< Gives the cotangent of each input from those of the results
  };

  /// While one is alive, what this thread records goes on a tape too, or with null on none.
  class Scope {
   public:
    explicit Scope(Tape* tape);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    friend class Tape;

    Tape* tape_;
    Scope* outer_;
  };

  static bool is_recording();

  /// Adds a new node to each open tape that follows one of its inputs.
  static void note(const graph::NodePtr& node, Context& context);
  static void note(const Step& step);

  void follow(const Array& x);
  bool follows(const Array& x) const;
  const std::vector<Step>& steps() const { return steps_; }

 private:
  std::set<graph::NodePtr> followed_;
  std::vector<Step> steps_;
};

}  // namespace wgt::device
