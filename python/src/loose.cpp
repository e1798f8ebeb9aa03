#include "loose.hpp"

namespace wgt::python {
namespace {

bool has_doubles(const Array& x) { return x.dtype() == float64 || x.dtype() == complex128; }

}  // namespace

bool parse_loose(nb::handle object, Loose& loose) try {
  loose = {};
  if (nb::try_cast(object, loose.array, false) && loose.array != nullptr) return true;
  if (parse_scalar(object, false, loose.number)) return true;
  loose.foreign = object;
  return nb::isinstance(object, helper("wgtensor._conversion", "FOREIGN_DATA"));
} catch (const nb::python_error&) {
  return false;
}

void Company::meet(const Loose& given) {
  if (given.array != nullptr && (leader_ == nullptr || has_doubles(*given.array))) {
    leader_ = given.array;
  }
}

Operand Company::operand(Loose& given, std::optional<Dtype> dtype) const {
  if (given.array != nullptr) return *given.array;
  if (!given.foreign.is_valid()) return given.number;
  const std::optional<Device> device =
      leader_ != nullptr ? std::optional(leader_->device()) : std::nullopt;
  const bool keeps_doubles = leader_ != nullptr && has_doubles(*leader_);
  return given.converted.emplace(nb::cast<Array>(
      helper("wgtensor._conversion", "as_operand")(given.foreign, dtype, device, keeps_doubles)));
}

const Array& Company::array(Loose& given) const {
  const Operand settled = operand(given);
  if (settled.array() != nullptr) return *settled.array();
  return given.converted.emplace(
      full({}, given.number, {}, leader_ != nullptr ? leader_->device() : default_device()));
}

}  // namespace wgt::python
