#include "wire.hpp"

#include <cmath>
#include <list>
#include <utility>

#include "port.hpp"
#include "wgtensor/error.hpp"

WGT_IMPORT("wireMoved") void web_wire_moved();
/// Takes a list of arrays from the wire, and leaves another there. Returns false if it threw.
WGT_IMPORT("callFunction") bool web_call_function(double function);
WGT_IMPORT("dropFunction") void web_drop_function(double function);

namespace wgt::js {
namespace {

/// JavaScript has one type of number. A whole one goes as an integer, so `x + 1` keeps its dtype.
Scalar number_from(double number) {
  const bool is_whole = std::abs(number) < 0x1p53 && number == std::trunc(number) &&
                        (number != 0 || !std::signbit(number));
  return is_whole ? Scalar(static_cast<int64_t>(number)) : Scalar(number);
}

Scalar bigint_from(double nearest, double high, double low) {
  const uint64_t bits = static_cast<uint64_t>(high) << 32 | static_cast<uint64_t>(low);
  if (static_cast<double>(static_cast<int64_t>(bits)) == nearest) return static_cast<int64_t>(bits);
  return static_cast<double>(bits) == nearest ? Scalar(bits) : Scalar::wide_integer(nearest);
}

double number_of(const void* address) {
  return static_cast<double>(reinterpret_cast<uintptr_t>(address));
}

// NOLINTNEXTLINE(misc-no-recursion): a result holds no function.
Object function_from(double id) {
  const std::shared_ptr<void> lease(nullptr, [id](void*) { web_drop_function(id); });
  return std::make_shared<Function>([id, lease](const Arrays& arguments) {
    Writer().write(arguments);
    // core.ts throws the function's own error in place of this one.
    if (!web_call_function(id)) throw Error("a function threw");
    const double* next = wire().data();
    Arrays results;
    for (const Value& item : decode(next).items) results.push_back(*item.array);
    return results;
  });
}

}  // namespace

std::vector<double>& wire() {
  static std::vector<double> numbers(256);
  return numbers;
}

// NOLINTNEXTLINE(misc-no-recursion): wire.ts bounds the depth.
Value decode(const double*& next) {
  Value value{static_cast<Tag>(*next++)};
  if (value.tag == Tag::none) return value;
  const double first = *next++;
  switch (value.tag) {
    case Tag::number: value.number = number_from(first); break;
    case Tag::boolean: value.number = first != 0; break;
    case Tag::bigint:
      value.number = bigint_from(first, next[0], next[1]);
      next += 2;
      break;
    case Tag::complex: value.number = Scalar::complex(first, *next++); break;
    case Tag::array:
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      value.array = reinterpret_cast<const Array*>(static_cast<uintptr_t>(first));
      break;
    case Tag::object:
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      value.object = *reinterpret_cast<const Object*>(static_cast<uintptr_t>(-first));
      break;
    case Tag::function: value.object = function_from(first); break;
    case Tag::text:
      value.text.resize(static_cast<size_t>(first));
      for (char& byte : value.text) byte = static_cast<char>(static_cast<uint8_t>(*next++));
      break;
    default:
      value.items.resize(static_cast<size_t>(first));
      for (Value& item : value.items) item = decode(next);
  }
  return value;
}

void Writer::append(Tag tag, std::initializer_list<double> numbers) {
  std::vector<double>& list = wire();
  if (size_ + 1 + numbers.size() > list.size()) {
    list.resize(2 * list.size());
    web_wire_moved();
  }
  list[size_++] = static_cast<double>(tag);
  for (const double number : numbers) list[size_++] = number;
}

void Writer::write(Array x) { append(Tag::array, {number_of(new Array(std::move(x)))}); }

void Writer::write(Object object) {
  append(Tag::object, {-number_of(new Object(std::move(object)))});
}

void Writer::write_bytes(std::string bytes, Tag tag) {
  static std::list<std::string> lent;
  if (!std::exchange(has_lent_, true)) lent.clear();
  const std::string& kept = lent.emplace_back(std::move(bytes));
  append(tag, {number_of(kept.data()), static_cast<double>(kept.size())});
}

}  // namespace wgt::js
