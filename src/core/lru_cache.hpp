#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>

namespace wgt {

/// A map that forgets its least recently used entries when their weight passes a capacity.
template <class Key, class Value, class Hash>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// The value for `key`, from `make()` if there is none. It weighs 1, or what `weigh` says.
  template <class Make>
  const Value& get(const Key& key, Make make,
                   std::size_t (*weigh)(const Key&, const Value&) = nullptr) {
    auto found = entries_.find(key);
    if (found != entries_.end()) {
      order_.splice(order_.begin(), order_, found->second.place);
      return found->second.value;
    }
    Value value = make();
    const std::size_t weight = weigh != nullptr ? weigh(key, value) : 1;
    for (weight_ += weight; weight_ > capacity_ && !order_.empty(); order_.pop_back()) {
      const auto oldest = entries_.find(*order_.back());
      weight_ -= oldest->second.weight;
      entries_.erase(oldest);
    }
    found = entries_.emplace(key, Entry{std::move(value), weight, {}}).first;
    found->second.place = order_.insert(order_.begin(), &found->first);
    return found->second.value;
  }

  void clear() {
    order_.clear();
    entries_.clear();
    weight_ = 0;
  }

 private:
  struct Entry {
    Value value;
    std::size_t weight;
    typename std::list<const Key*>::iterator place;
  };

  std::size_t capacity_;
  std::size_t weight_ = 0;
  std::unordered_map<Key, Entry, Hash> entries_;
  std::list<const Key*> order_;  ///< Most recent first
};

}  // namespace wgt
