#include "wgtensor/compile.hpp"

#include "core/hash.hpp"
#include "core/lru_cache.hpp"
#include "device/process.hpp"
#include "device/tape.hpp"
#include "device/traced_function.hpp"
#include "wgtensor/exact.hpp"
#include "wgtensor/manipulation.hpp"

namespace wgt {
namespace {

using device::TracedFunction;

constexpr size_t max_signatures = 64;

std::vector<int64_t> signature_of(const Arrays& arguments) {
  std::vector<int64_t> words{is_exact() ? 1 : 0};
  for (const Array& x : arguments) {
    words.insert(words.end(), {reinterpret_cast<intptr_t>(x.cell()->context),
                               static_cast<int64_t>(x.dtype()), x.ndim()});
    words.insert(words.end(), x.shape().begin(), x.shape().end());
  }
  return words;
}

bool is_whole(const Array& x) { return x.size() == x.cell()->size && is_row_major(x.layout()); }

Arrays run(TracedFunction& traced, const Arrays& arguments) {
  // A view goes in as a copy, so that its place needs no trace of its own.
  Arrays whole;
  for (const Array& x : arguments) whole.push_back(is_whole(x) ? x : copy(x));
  Arrays outputs = traced.run(whole);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (traced.writes(i) && !is_whole(arguments[i])) arguments[i].assign(whole[i]);
  }
  return outputs;
}

}  // namespace

struct Traces::Cache {
  std::shared_ptr<TracedFunction> get(const std::vector<int64_t>& signature,
                                      const Function& function, const Arrays& arguments) {
    const auto locked = device::acquire(mutex);
    return traces.get(signature,
                      [&] { return std::make_shared<TracedFunction>(function, arguments); });
  }

  std::mutex mutex;
  LruCache<std::vector<int64_t>, std::shared_ptr<TracedFunction>, HashWords> traces{max_signatures};
};

Traces::Traces() : cache_(std::make_unique<Cache>()) {}
Traces::~Traces() = default;

Arrays Traces::call(const Function& function, const Arrays& arguments) {
  // Whatever encloses the call must see its operations.
  if (device::Trace::current() != nullptr || device::Tape::is_recording()) {
    return function(arguments);
  }
  std::vector<int64_t> signature = signature_of(arguments);
  const std::shared_ptr<TracedFunction> traced = cache_->get(signature, function, arguments);
  const std::vector<size_t> entangled = traced->entangled(arguments);
  if (entangled.empty()) return run(*traced, arguments);

  // Another trace captures those very arrays, and so sees how they overlap.
  Arrays others = arguments;
  ptrdiff_t removed = 0;
  for (const size_t i : entangled) {
    const Array& x = arguments[i];
    signature.insert(signature.end(),
                     {-1, static_cast<int64_t>(i), reinterpret_cast<intptr_t>(x.cell().get()),
                      x.layout().offset});
    signature.insert(signature.end(), x.strides().begin(), x.strides().end());
    others.erase(others.begin() + (static_cast<ptrdiff_t>(i) - removed++));
  }
  const auto capturing = [&](Arrays given) {
    for (const size_t i : entangled) {
      given.insert(given.begin() + static_cast<ptrdiff_t>(i), arguments[i]);
    }
    return function(given);
  };
  return run(*cache_->get(signature, capturing, others), others);
}

Function compile(Function function) {
  return [function = std::move(function), traces = std::make_shared<Traces>()](
             const Arrays& arguments) { return traces->call(function, arguments); };
}

}  // namespace wgt
