#pragma once

#include "casters.hpp"

// Functions take lists and NumPy's data wherever they take an array. What those become depends on
// the other arguments: `doubles == [0.1]` must not go through float32, nor to another device.
namespace wgt::python {

/// An argument as it was given.
struct Loose {
  const Array* array = nullptr;
  Scalar number;
  nb::handle foreign;  ///< Set if it is neither an array nor a plain number
  std::optional<Array> converted;
};

bool parse_loose(nb::handle object, Loose& loose);

/// The array of a call that decides how its foreign arguments are converted.
class Company {
 public:
  void meet(const Loose& given);
  void meet(const std::optional<Loose>& given) {
    if (given) meet(*given);
  }
  void meet(const auto& /*other*/) {}

  /// Lists take `dtype` if it is given.
  Operand operand(Loose& given, std::optional<Dtype> dtype = {}) const;
  const Array& array(Loose& given) const;

 private:
  const Array* leader_ = nullptr;
};

template <class Parameter>
struct Loosened {
  using Type = Parameter;
  // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it lives through the call.
  static Parameter settle(Type given, const Company& /*company*/) { return given; }
};

template <>
struct Loosened<const Array&> {
  using Type = Loose&;
  static const Array& settle(Type given, const Company& company) { return company.array(given); }
};

template <>
struct Loosened<const Operand&> {
  using Type = Loose&;
  static Operand settle(Type given, const Company& company) { return company.operand(given); }
};

template <>
struct Loosened<const std::optional<Operand>&> {
  using Type = std::optional<Loose>&;
  static std::optional<Operand> settle(Type given, const Company& company) {
    return given ? std::optional(company.operand(*given)) : std::nullopt;
  }
};

/// `function`, with its arrays and operands taken loosely.
template <class Result, class... Parameters>
auto loose(Result (*function)(Parameters...)) {
  return [function](Loosened<Parameters>::Type... given) {
    Company company;
    (company.meet(std::as_const(given)), ...);
    return function(Loosened<Parameters>::settle(given, company)...);
  };
}

/// The same for a method, whose first parameter is always an array.
template <class Result, class First, class... Parameters>
auto loose_method(Result (*function)(First, Parameters...)) {
  return [loosened = loose(function)](const Array& self, Loosened<Parameters>::Type... given) {
    Loose first{.array = &self};
    return loosened(first, given...);
  };
}

}  // namespace wgt::python

template <>
struct nanobind::detail::type_caster<wgt::python::Loose> {
  NB_TYPE_CASTER(wgt::python::Loose,
                 const_name<wgt::Array>() + const_name(" | numpy.typing.ArrayLike"))
  bool from_python(handle source, uint32_t /*flags*/, cleanup_list* /*cleanup*/) noexcept {
    return wgt::python::parse_loose(source, value);
  }
};
