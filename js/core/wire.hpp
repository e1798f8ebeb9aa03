#pragma once

#include <wgtensor/array.hpp>

// Arguments and results cross as a list of doubles: each a tag, and then what it needs.
// wire.ts is the other side.
namespace wgt::js {

enum class Tag : uint8_t {
  none,
  number,    ///< The number
  boolean,   ///< 0 or 1
  bigint,    ///< The nearest double, then the high and the low word of its two's complement
  complex,   ///< Both parts
  array,     ///< The address of an `Array`. One in a result is new, and JavaScript owns it.
  object,    ///< Likewise, the negated address of an `Object`
  function,  ///< In arguments only: the number of a JavaScript function of tensors
  text,      ///< The count, then each byte of its UTF-8. In a result, as `bytes`.
  list,      ///< The count, then each item
  bytes,     ///< In results only: an address and a count, good until the next call
};

/// Something else that JavaScript holds. It knows the type.
using Object = std::shared_ptr<void>;

/// A decoded argument.
struct Value {
  Tag tag = Tag::none;
  Scalar number;
  const Array* array = nullptr;
  Object object;  ///< For a function, a `Function` that calls it
  std::string text;
  std::vector<Value> items;
};

/// The one list, which holds a call's arguments and then its result.
std::vector<double>& wire();

/// Decodes the value at `next`, and moves past it.
Value decode(const double*& next);

/// Encodes a result.
class Writer {
 public:
  void write(std::nullopt_t /*none*/) { append(Tag::none, {}); }
  void write(double number) { append(Tag::number, {number}); }
  void write(int64_t number) { write(static_cast<double>(number)); }
  void write(const void* address) {
    write(static_cast<double>(reinterpret_cast<uintptr_t>(address)));
  }
  void write(bool truth) { append(Tag::boolean, {truth ? 1.0 : 0.0}); }
  void write(Array x);
  void write(Object object);
  void write(std::string_view text) { write_bytes(std::string(text), Tag::text); }
  void write(Dtype dtype) { write(to_string(dtype)); }
  void write(const Dims& dims) { write(std::vector(dims.begin(), dims.end())); }

  template <class Item>
  void write(const std::vector<Item>& items) {
    begin_list(items.size());
    for (const Item& item : items) write(item);
  }

  template <class... Items>
  void write_list(const Items&... items) {
    begin_list(sizeof...(items));
    (write(items), ...);
  }

  void begin_list(size_t count) { append(Tag::list, {static_cast<double>(count)}); }
  void write_bytes(std::string bytes, Tag tag = Tag::bytes);

 private:
  void append(Tag tag, std::initializer_list<double> numbers);

  size_t size_ = 0;
  bool has_lent_ = false;  ///< Until then, the bytes of an earlier result are still held
};

}  // namespace wgt::js
