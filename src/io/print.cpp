#include <ostream>

#include "core/element.hpp"
#include "core/shape.hpp"
#include "io/number_text.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {
namespace {

// NumPy's default print options.
constexpr int64_t summary_threshold = 1000;
constexpr int64_t edge_items = 3;
constexpr size_t line_width = 75;

/// The first and last few items of each long axis. Only these are downloaded.
Array edges_of(const Array& x) {
  // One view holds both ends, through an extra axis of size 2 for each long one.
  Layout ends{.offset = x.layout().offset};
  for (int axis = 0; axis < x.ndim(); ++axis) {
    const int64_t size = x.shape()[axis];
    const int64_t stride = x.strides()[axis];
    const bool is_long = size > 2 * edge_items;
    ends.shape = joined(ends.shape, is_long ? Dims{2, edge_items} : Dims{size});
    ends.strides =
        joined(ends.strides, is_long ? Dims{(size - edge_items) * stride, stride} : Dims{stride});
  }
  return {x.cell(), ends};
}

std::vector<Scalar> values_of(const Array& x) {
  std::vector<std::byte> bytes(x.nbytes());
  x.download(bytes);
  std::vector<Scalar> values;
  for (size_t at = 0; at < bytes.size(); at += itemsize(x.dtype())) {
    values.push_back(read_element(x.dtype(), &bytes[at]));
  }
  return values;
}

class Printer {
 public:
  explicit Printer(const Array& x)
      : shape_(x.shape()),
        is_summary_(x.size() > summary_threshold),
        words_(io::format_elements(values_of(is_summary_ ? edges_of(x) : x), x.dtype())) {}

  // NOLINTNEXTLINE(misc-no-recursion): one level for each axis.
  std::string print(int axis) {
    const bool has_gap = is_summary_ && shape_[axis] > 2 * edge_items;
    const bool is_last = axis == shape_.size() - 1;
    const std::string indent(axis + 1, ' ');
    std::string result = "[";
    size_t column = indent.size();
    for (int64_t i = 0; i < (has_gap ? 2 * edge_items + 1 : shape_[axis]); ++i) {
      const std::string item = has_gap && i == edge_items ? "..."
                               : is_last                  ? words_[next_++]
                                                          : print(axis + 1);
      if (i > 0 && !is_last) {
        result += std::string(shape_.size() - 1 - axis, '\n') + indent;
      } else if (i > 0 && column + 1 + item.size() > line_width - indent.size()) {
        result.erase(result.find_last_not_of(' ') + 1);
        result += "\n" + indent;
        column = indent.size();
      } else if (i > 0) {
        result += ' ';
        ++column;
      }
      result += item;
      column += item.size();
    }
    return result + "]";
  }

 private:
  Shape shape_;
  bool is_summary_;
  std::vector<std::string> words_;
  size_t next_ = 0;
};

}  // namespace

std::string to_string(const Array& x) {
  if (x.size() == 0) return "[]";
  if (x.ndim() == 0) return io::format_scalar(values_of(x)[0], x.dtype());
  return Printer(x).print(0);
}

std::ostream& operator<<(std::ostream& stream, const Array& x) { return stream << to_string(x); }

}  // namespace wgt
