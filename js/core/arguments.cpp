#include "arguments.hpp"

#include <algorithm>

#include "core/element.hpp"
#include "core/text.hpp"

namespace wgt::js {

void Argument::refuse(std::string_view expected) const {
  std::string given = "nothing";
  if (value_->tag == Tag::array) {
    given = "a tensor";
  } else if (value_->tag == Tag::list) {
    given = "a list";
  } else if (value_->tag == Tag::text) {
    given = wgt::text(R"("{}")", value_->text);
  } else if (value_->tag == Tag::boolean) {
    given = "a boolean";
  } else if (is_given()) {
    given = wgt::text("{}", value_->number);
  }
  throw DtypeError(wgt::text("{}: expected {}, and got {}", function_, expected, given));
}

std::vector<Argument> Argument::items() const {
  if (!is_list()) refuse("a list");
  std::vector<Argument> items;
  for (const Value& item : value_->items) items.emplace_back(function_, item);
  return items;
}

const Array& Argument::array() const {
  if (value_->array == nullptr) refuse("a tensor, as asarray makes");
  return *value_->array;
}

Operand Argument::operand() const {
  if (value_->array != nullptr) return *value_->array;
  if (!is_given() || value_->tag > Tag::complex) refuse("a number, or a tensor as asarray makes");
  return value_->number;
}

Scalar Argument::scalar() const {
  if (!is_given() || value_->tag > Tag::complex) refuse("a number");
  return value_->number;
}

bool Argument::boolean() const {
  if (value_->tag != Tag::boolean) refuse("true or false");
  return value_->number.bits() != 0;
}

int64_t Argument::integer() const {
  const Scalar& number = value_->number;
  const bool is_negative_zero = number.kind() == Kind::floating && number.real() == 0;
  if (!is_negative_zero && (!is_integer(number.kind()) || !fits(number, int64))) {
    refuse("an integer");
  }
  return static_cast<int64_t>(number.bits());
}

double Argument::real() const {
  if (value_->tag != Tag::number) refuse("a number");
  return value_->number.real();
}

const std::string& Argument::text() const {
  if (value_->tag != Tag::text) refuse("a string");
  return value_->text;
}

Dtype Argument::dtype() const {
  for (int i = 0; i < dtype_count; ++i) {
    if (value_->text == to_string(static_cast<Dtype>(i))) return static_cast<Dtype>(i);
  }
  refuse(R"(the name of a dtype, such as "float32")");
}

Device Argument::device() const {
  if (!is_given()) return default_device();
  return choice({"gpu", "host"}) == 0 ? Device::open("gpu", LimitsMode::adapter) : Device::host();
}

Dims Argument::dims() const {
  if (!is_list()) return integer();
  Dims dims;
  for (const Value& item : value_->items) dims.push_back(Argument(function_, item).integer());
  return dims;
}

Axes Argument::axes() const { return is_given() ? Axes(dims()) : all_axes; }

// indexing.ts writes a slice as a list of three.
Selector Argument::selector() const {
  if (value_->array != nullptr) return *value_->array;
  if (!is_given()) return Index(newaxis);
  if (value_->text == "...") return Index(ellipsis);
  if (!is_list()) return Index(integer());
  const auto parts = as<std::vector<std::optional<int64_t>>>();
  return Index(Slice{parts.at(0), parts.at(1), parts.at(2).value_or(1)});
}

int Argument::choice(std::initializer_list<std::string_view> choices) const {
  const auto* found = std::ranges::find(choices, value_->text);
  if (found == choices.end()) refuse("one of " + join({choices.begin(), choices.end()}, ", "));
  return static_cast<int>(found - choices.begin());
}

}  // namespace wgt::js
