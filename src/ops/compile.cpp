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

}  // namespace

struct Traces::Cache {
  std::mutex mutex;
  LruCache<std::vector<int64_t>, std::shared_ptr<TracedFunction>, HashWords> traces{max_signatures};
};

Traces::Traces() : cache_(std::make_unique<Cache>()) {}
Traces::~Traces() = default;

Arrays Traces::call(const Function& function, const Arrays& arguments) {
  // Whatever encloses the call must see its operations.
  if (device::Trace::current() != nullptr || device::Tape::is_recording())
    return function(arguments);
  std::unique_lock lock(cache_->mutex, std::try_to_lock);
  if (!lock) {
    const device::MayBlock waiting;
    lock.lock();
  }
  const std::shared_ptr<TracedFunction> traced = cache_->traces.get(signature_of(arguments), [&] {
    return std::make_shared<TracedFunction>(function, arguments);
  });
  lock.unlock();

  traced->check_aliases(arguments);
  // A view goes in as a copy, so that its place needs no trace of its own.
  Arrays whole;
  for (const Array& x : arguments) whole.push_back(is_whole(x) ? x : copy(x));
  Arrays outputs = traced->run(whole);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (traced->writes(i) && !is_whole(arguments[i])) arguments[i].assign(whole[i]);
  }
  return outputs;
}

Function compile(Function function) {
  return [function = std::move(function), traces = std::make_shared<Traces>()](
             const Arrays& arguments) { return traces->call(function, arguments); };
}

}  // namespace wgt
