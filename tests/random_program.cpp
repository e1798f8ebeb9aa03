#include "random_program.hpp"

#include <cmath>
#include <random>

#include "core/dtype.hpp"
#include "core/layout.hpp"
#include "core/text.hpp"
#include "support.hpp"

namespace wgt::test {
namespace {

class RandomProgram {
 public:
  RandomProgram(uint32_t seed, uint32_t variant, int64_t size)
      : random_(seed), numbers_(seed * 7919 + variant), size_(size) {
    dtype_ = any_dtype();
  }

  ProgramResult run() {
    std::vector<Array> alive{input(random_shape())};
    for (int step = 0; step < 12; ++step) {
      const Array x = below(3) == 0 ? alive[below(std::ssize(alive))] : alive.back();
      alive.push_back(operate(below(3) == 0 ? any_view(x) : x, alive));
      note(text("-> {} {} {}\n", alive.back().dtype(), alive.back().shape(),
                alive.back().strides()));
      if (below(8) == 0) eval(alive.back());
      if (below(4) != 0) alive.erase(alive.begin() + below(std::ssize(alive) - 1));
    }
    return {alive, trace_};
  }

 private:
  // Not a standard distribution, whose results differ between libraries.
  int64_t below(int64_t bound) { return static_cast<int64_t>(random_()) % bound; }
  int64_t number_below(int64_t bound) { return static_cast<int64_t>(numbers_()) % bound; }

  Dtype any_dtype() {
    constexpr std::array dtypes{float32,  float32, float32, float32, float16,
                                bfloat16, int32,   int64,   uint8,   int16};
    return dtypes[below(dtypes.size())];
  }

  void note(std::string_view what) { trace_ += text("{} ", what); }

  Shape random_shape() {
    Shape shape;
    int64_t left = size_;
    for (int64_t axes = 1 + below(4); axes > 0; --axes) {
      const auto share = static_cast<int64_t>(std::pow(left, 1.0 / static_cast<double>(axes)));
      int64_t size = axes == 1 ? share / 2 + 1 + number_below(share)
                               : 1 + number_below(below(3) == 0 ? 4 : 3 * share);
      if (below(2) == 0) size = round_up(size, 4);
      shape.push_back(size);
      left = std::max<int64_t>(left / size, 1);
    }
    return select_axes({shape, shape}, permutation(shape.size())).shape;
  }

  Dims permutation(int rank) {
    Dims axes = normalize_axes("", all_axes, rank);
    for (int i = 1; i < rank; ++i) std::swap(axes[i], axes[below(i + 1)]);
    return axes;
  }

  Dims some_axes(int rank) {
    return rank == 0 ? Dims{} : slice_of(permutation(rank), 0, 1 + static_cast<int>(below(rank)));
  }

  /// New data of this shape, which may be permuted, flipped or offset in memory.
  Array input(const Shape& shape) {
    const Dtype dtype = below(6) == 0 ? any_dtype() : dtype_;
    if (shape.empty() || below(2) == 0) return noise(shape, dtype, numbers_());
    const Dims order = permutation(shape.size());
    Shape padded = select_axes({shape, shape}, order).shape;
    const int64_t margin = below(3) * 2;
    padded.back() += margin;
    Dims inverse = order;
    for (int i = 0; i < order.size(); ++i) inverse[order[i]] = i;
    const Array x =
        permute_dims(noise(padded, dtype, numbers_())[{ellipsis, Slice{margin}}], inverse);
    return below(4) == 0 ? flip(x, some_axes(x.ndim())) : x;
  }

  /// Something that broadcasts to the shape of `x`.
  Array partner(const Array& x, const std::vector<Array>& alive) {
    for (const Array& other : alive) {
      if (below(2) == 0 && broadcasts_to(other.shape(), x.shape())) return other;
    }
    Shape shape = x.shape();
    for (int64_t& size : shape) size = below(3) == 0 ? 1 : size;
    return input(shape);
  }

  Array sliced(const Array& x) {
    std::vector<Index> indices;
    for (const int64_t size : x.shape()) {
      const int64_t step = std::array{1, 1, 1, 2, -1, -3}[below(6)];
      const int64_t skipped = below(std::min<int64_t>(size, 5));
      indices.emplace_back(below(2) == 0 ? Slice{}
                                         : Slice{step > 0 ? skipped : -1 - skipped, {}, step});
    }
    return x.at(indices);
  }

  Array any_view(const Array& x) {
    const int64_t choice = below(5);
    note(text("view{}", choice));
    if (choice == 0) return sliced(x);
    if (choice == 1) return reshape(x, x.size() % 6 == 0 ? Shape{3, -1, 2} : Shape{-1});
    if (choice == 2 && x.size() < size_) return broadcast_to(x, joined({1 + below(5)}, x.shape()));
    return permute_dims(x, permutation(x.ndim()));
  }

  Array unary(const Array& x) {
    const bool can_round = is_exact() && is_floating(x.dtype());
    switch (below(can_round ? 9 : 5)) {
      case 0: return x * 3 - 1;
      case 1: return abs(x) + arange(x.ndim() == 0 ? 1 : x.shape().back(), int32) % 5;
      case 2: return astype(x > 0, dtype_);
      case 3: return copy(x, Order::column_major);
      case 4: return relu(x);
      case 5: return sqrt(abs(x));
      case 6: return exp(x * 0.25);
      case 7: return softmax(x, some_axes(x.ndim()));
      default: return var(x, some_axes(x.ndim()), true);
    }
  }

  Array binary(const Array& x, const Array& y) {
    switch (below(is_exact() ? 5 : 4)) {
      case 0: return x + y;
      case 1: return x * y;
      case 2: return maximum(y, x);
      case 3: return where(x < y, x, y + 1);
      default: return x / y;
    }
  }

  Array reduced(const Array& x, bool keepdims) {
    const Dims axes = some_axes(x.ndim());
    const int64_t choice = below(5);
    note(text("reduce{} {}", choice, axes));
    if (choice == 0) return max(x, axes, keepdims);
    if (choice == 1) return astype(argmin(x, axes, keepdims), x.dtype());
    return astype(sum(x, axes, keepdims), x.dtype());
  }

  Array multiplied(const Array& x) {
    // A running sum of floats is exact only for small whole numbers.
    const auto tame = [](const Array& a) {
      return is_exact() || !is_floating(a.dtype()) ? a : astype(a > 0, a.dtype());
    };
    const int64_t inner = x.shape().back();
    const int64_t other =
        1 + below(std::clamp<int64_t>(std::min(2 * inner, 8 * size_ / inner), 1, 70));
    if (x.ndim() == 1 || below(2) == 0) return matmul(tame(x), tame(input({inner, other})));
    return matmul(tame(input({other, inner})), tame(x.mT()));
  }

  Array written(const Array& x, const std::vector<Array>& alive) {
    const Array target = may_overlap(x.layout()) ? copy(x) : x;
    const Array part = sliced(target);
    const Array value = below(4) == 0 ? flip(part) : astype(partner(part, alive), x.dtype());
    if (below(2) == 0) {
      part += value;
    } else {
      part.assign(value);
    }
    return target;
  }

  /// Scans, sorts, gathers and scatters.
  Array rearranged(const Array& x) {
    const int64_t axis = below(x.ndim());
    const int64_t choice = below(4);
    note(text("rearrange{} {}", choice, axis));
    if (choice == 0) return astype(cumulative_sum(astype(x > 0, int32), axis, int32), x.dtype());
    // A sorted row must fit the tiny binding.
    if (choice == 1 && x.shape()[axis] < 8000) return sort(x, axis, below(2) == 0);
    const Array indices =
        noise(std::min<int64_t>(x.shape()[axis], 4000), int32, numbers_()) * 31 % x.shape()[axis];
    Array taken = take(x, indices, axis);
    if (choice == 2) return taken;
    const Array target = copy(x);
    scatter_add(moveaxis(target, axis, 0), {indices}, moveaxis(taken, axis, 0));
    return target;
  }

  /// Of a short program. Its numbers are small and whole, so that no sum's order matters.
  Array gradient(const Array& x, const std::vector<Array>& alive) {
    const auto tame = [](const Array& a) { return astype(a > 0, float32) + 1; };
    const Array other = tame(partner(x, alive));
    note("gradient");
    const Loss loss = [&](const Arrays& given) {
      const Array product = any_view(given[0] * given[1] - 2);
      const Array y = may_overlap(product.layout()) ? copy(product) : product;
      const Array part = sliced(y);
      if (below(2) == 0) part.assign(relu(flip(part)));
      const Array total = sum(y, some_axes(y.ndim()), true);
      return sum(where(total > y, y, y * y) * tame(input(y.shape())));
    };
    return grad(loss)({tame(x), other})[below(2)];
  }

  Array operate(const Array& x, const std::vector<Array>& alive) {
    const int64_t choice = x.ndim() == 0 ? 0 : below(15);
    note(text("step{} on {} {}", choice, x.shape(), x.strides()));
    if (x.size() < size_ / 50 && below(2) == 0) return input(random_shape());
    if (x.size() > 4 * size_) return reduced(x, false);
    switch (choice) {
      case 0:
      case 1:
      case 2: return binary(x, partner(x, alive));
      case 3:
      case 4: return unary(x);
      case 5: return reduced(x, below(2) == 0);
      case 6:
      case 7: return binary(x, reduced(x, true));
      case 8: return multiplied(x);
      case 9: return concat({x, input(x.shape())}, below(x.ndim()));
      case 10:
      case 11: return rearranged(x);
      case 12: return gradient(x, alive);
      default: return written(x, alive);
    }
  }

  std::mt19937 random_;
  std::mt19937 numbers_;
  int64_t size_;
  Dtype dtype_;
  std::string trace_;
};

}  // namespace

ProgramResult run_random_program(uint32_t seed, uint32_t variant, int64_t size) {
  return RandomProgram(seed, variant, size).run();
}

}  // namespace wgt::test
