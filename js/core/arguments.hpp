#pragma once

#include <wgtensor/wgtensor.hpp>

#include "wire.hpp"

namespace wgt::js {

/// One argument of a call. It converts to what a parameter needs, or throws `DtypeError`.
class Argument {
 public:
  Argument(std::string_view function, const Value& value) : function_(function), value_(&value) {}

  bool is_given() const { return value_->tag != Tag::none; }
  bool is_list() const { return value_->tag == Tag::list; }
  bool is_text() const { return value_->tag == Tag::text; }
  std::vector<Argument> items() const;

  const Array& array() const;
  Operand operand() const;
  Scalar scalar() const;
  bool boolean() const;
  int64_t integer() const;
  double real() const;
  const std::string& text() const;
  Dtype dtype() const;
  Device device() const;  ///< The default one unless it is given
  Dims dims() const;
  Axes axes() const;  ///< All unless they are given
  Selector selector() const;

  template <class T>
  T& object() const {
    if (!value_->object) refuse("an object of this library");
    return *static_cast<T*>(value_->object.get());
  }

  /// The position of the text in a list of choices.
  int choice(std::initializer_list<std::string_view> choices) const;

  template <class T>
  auto as() const;

 private:
  [[noreturn]] void refuse(std::string_view expected) const;

  std::string_view function_;
  const Value* value_;
};

template <class T>
concept Optional = std::same_as<T, std::optional<typename T::value_type>>;

template <class T>
concept List = std::same_as<T, std::vector<typename T::value_type>>;

// clang-format off
template <class T>
auto Argument::as() const {
  if constexpr (std::same_as<T, Argument>) return *this;
  else if constexpr (std::same_as<T, Array>) return std::cref(array());
  else if constexpr (std::same_as<T, Operand>) return operand();
  else if constexpr (std::same_as<T, Scalar>) return scalar();
  else if constexpr (std::same_as<T, bool>) return boolean();
  else if constexpr (std::same_as<T, int64_t>) return integer();
  else if constexpr (std::same_as<T, double>) return real();
  else if constexpr (std::same_as<T, Dtype>) return dtype();
  else if constexpr (std::same_as<T, Device>) return device();
  else if constexpr (std::same_as<T, Dims>) return dims();
  else if constexpr (std::same_as<T, Axes>) return axes();
  else if constexpr (std::same_as<T, Selector>) return selector();
  else if constexpr (std::same_as<T, Function>) return object<Function>();
  else if constexpr (Optional<T>) return is_given() ? T(as<typename T::value_type>()) : T();
  else if constexpr (List<T>) {
    T list;
    for (const Argument& item : items()) list.push_back(item.as<typename T::value_type>());
    return list;
  } else return T(text());
}
// clang-format on

}  // namespace wgt::js
