#include <algorithm>
#include <cctype>
#include <map>

#include "core/text.hpp"
#include "ops/promotion.hpp"
#include "wgtensor/wgtensor.hpp"

namespace wgt {

using namespace ops;

namespace {

/// An array, and a label for each axis: a letter, or below those, a place in the ellipsis.
struct Term {
  Array array;
  Dims labels;
};

template <class Predicate>
Dims labels_where(const Dims& labels, Predicate predicate) {
  Dims result;
  for (const int64_t label : labels) {
    if (predicate(label) && !contains(result, label)) result.push_back(label);
  }
  return result;
}

Dims axes_of(const Dims& labels, const Term& term) {
  Dims axes;
  for (const int64_t label : labels) {
    axes.push_back(std::ranges::find(term.labels, label) - term.labels.begin());
  }
  return axes;
}

/// The labels of one subscript, given how many axes an ellipsis in it stands for.
Dims parse_labels(std::string_view subscript, int64_t ellipsis_axes) {
  Dims labels;
  const size_t dots = subscript.find("...");
  for (size_t i = 0; i < subscript.size(); ++i) {
    if (i == dots) {
      for (int64_t place = ellipsis_axes; place > 0; --place) labels.push_back(-place);
      i += 2;
    } else if (std::isalpha(static_cast<unsigned char>(subscript[i])) != 0) {
      labels.push_back(subscript[i]);
    } else {
      throw ValueError(text(R"(einsum: "{}" may hold only letters and one "...")", subscript));
    }
  }
  return labels;
}

/// A sum of products over labelled axes, contracted one pair of terms at a time.
class Contraction {
 public:
  Contraction(std::string subscripts, const std::vector<Array>& operands) {
    std::erase(subscripts, ' ');
    const size_t arrow = subscripts.find("->");
    std::string inputs = subscripts.substr(0, arrow) + ",";
    if (std::ranges::count(inputs, ',') != std::ssize(operands)) {
      throw ValueError(
          text(R"(einsum: "{}" does not describe {} operands)", subscripts, operands.size()));
    }
    Dtype dtype = operands[0].dtype();
    for (const Array& x : operands) dtype = promote("einsum", dtype, x.dtype());
    for (const Array& x : operands) {
      check_same_device("einsum", operands[0], x);
      add_term(as(x, dtype), inputs.substr(0, inputs.find(',')));
      inputs.erase(0, inputs.find(',') + 1);
    }
    read_output(arrow == std::string::npos ? std::nullopt
                                           : std::optional(subscripts.substr(arrow + 2)));
  }

  Array evaluate() {
    for (size_t i = 0; i < terms_.size(); ++i) terms_[i] = summed(terms_[i], needed_outside(i, i));
    while (terms_.size() > 1) {
      const auto [first, second] = best_pair();
      terms_[first] = product(terms_[first], terms_[second], needed_outside(first, second));
      terms_.erase(terms_.begin() + static_cast<ptrdiff_t>(second));
    }
    return permute_dims(terms_[0].array, axes_of(output_, terms_[0]));
  }

 private:
  void add_term(const Array& x, const std::string& subscript) {
    const Dims labels = parse_labels(subscript, x.ndim() - parse_labels(subscript, 0).size());
    if (labels.size() != x.ndim()) {
      throw ShapeError(text(R"(einsum: "{}" does not describe shape {})", subscript, x.shape()));
    }
    // A repeated label takes a diagonal.
    Term term{x, labels_where(labels, [](int64_t) { return true; })};
    Layout layout{Shape::filled(term.labels.size(), -1), Strides::filled(term.labels.size(), 0),
                  x.layout().offset};
    const Dims places = axes_of(labels, term);
    for (int axis = 0; axis < x.ndim(); ++axis) {
      const int64_t size = x.shape()[axis];
      int64_t& known = sizes_.try_emplace(labels[axis], size).first->second;
      if (known == 1) known = size;
      const int64_t own = layout.shape[places[axis]];
      if ((size != known && size != 1) || (own >= 0 && own != size)) {
        throw ShapeError(text(R"(einsum: axis {} of shape {}, "{}", should have size {})", axis,
                              x.shape(), subscript, own >= 0 ? own : known));
      }
      layout.shape[places[axis]] = size;
      layout.strides[places[axis]] += x.strides()[axis];
      ++occurrences_[labels[axis]];
    }
    term.array = view(x, layout);
    terms_.push_back(term);
  }

  void read_output(const std::optional<std::string>& subscript) {
    const auto ellipsis_axes =
        std::ranges::count_if(sizes_, [](const auto& entry) { return entry.first < 0; });
    if (!subscript) {
      for (const auto& [label, count] : occurrences_) {
        if (label < 0 || count == 1) output_.push_back(label);
      }
      return;
    }
    output_ = parse_labels(*subscript, ellipsis_axes);
    if (ellipsis_axes > 0 && !contains(output_, -1)) {
      throw ValueError(text(R"(einsum: the output "{}" needs the inputs' "...")", *subscript));
    }
    if (output_ != labels_where(output_, [&](int64_t label) { return sizes_.contains(label); })) {
      throw ValueError(text(
          R"(einsum: the output "{}" repeats a label, or has one that no input has)", *subscript));
    }
  }

  Dims needed_outside(size_t first, size_t second) const {
    Dims needed = output_;
    for (size_t i = 0; i < terms_.size(); ++i) {
      if (i != first && i != second) needed = joined(needed, terms_[i].labels);
    }
    return needed;
  }

  Shape shape_of(const Dims& labels) const {
    Shape shape;
    for (const int64_t label : labels) shape.push_back(sizes_.at(label));
    return shape;
  }

  double size_of(const Dims& labels) const {
    double size = 1;
    for (const int64_t label : labels) size *= static_cast<double>(sizes_.at(label));
    return size;
  }

  /// Greedily, the pair that shrinks the data most, and then the one with the least work.
  std::pair<size_t, size_t> best_pair() const {
    std::map<std::pair<double, double>, std::pair<size_t, size_t>> pairs;
    for (size_t second = 1; second < terms_.size(); ++second) {
      for (size_t first = 0; first < second; ++first) {
        const Dims both = joined(terms_[first].labels, terms_[second].labels);
        const Dims needed = needed_outside(first, second);
        const double kept =
            size_of(labels_where(both, [&](int64_t label) { return contains(needed, label); }));
        const double growth = kept - size_of(terms_[first].labels) - size_of(terms_[second].labels);
        pairs.try_emplace({growth, size_of(labels_where(both, [](int64_t) { return true; }))},
                          first, second);
      }
    }
    return pairs.begin()->second;
  }

  /// The term at its full shape, summed over the labels that nothing else needs.
  Term summed(const Term& term, const Dims& needed) const {
    const Array whole = broadcast_to(term.array, shape_of(term.labels));
    const Dims lone =
        labels_where(term.labels, [&](int64_t label) { return !contains(needed, label); });
    if (lone.empty()) return {whole, term.labels};
    return {sum(whole, axes_of(lone, term), false, whole.dtype()),
            labels_where(term.labels, [&](int64_t label) { return contains(needed, label); })};
  }

  Term product(const Term& a, const Term& b, const Dims& needed) const {
    const auto shared = [&](bool is_needed) {
      return labels_where(a.labels, [&](int64_t label) {
        return contains(b.labels, label) && contains(needed, label) == is_needed;
      });
    };
    const Dims batch = shared(true);
    const Dims inner = shared(false);
    const Dims rows =
        labels_where(a.labels, [&](int64_t label) { return !contains(b.labels, label); });
    const Dims columns =
        labels_where(b.labels, [&](int64_t label) { return !contains(a.labels, label); });
    const auto matrices = [&](const Term& term, const Dims& down, const Dims& across) {
      const Array arranged =
          permute_dims(term.array, axes_of(joined(joined(batch, down), across), term));
      return reshape(arranged, joined(shape_of(batch), {element_count(shape_of(down)),
                                                        element_count(shape_of(across))}));
    };
    const Dims labels = joined(joined(batch, rows), columns);
    return {
        reshape(matmul(matrices(a, rows, inner), matrices(b, inner, columns)), shape_of(labels)),
        labels};
  }

  std::vector<Term> terms_;
  Dims output_;
  std::map<int64_t, int64_t> sizes_;
  std::map<int64_t, int> occurrences_;
};

}  // namespace

Array einsum(std::string_view subscripts, const std::vector<Array>& operands) {
  return Contraction(std::string(subscripts), operands).evaluate();
}

}  // namespace wgt
