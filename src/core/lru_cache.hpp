#pragma once

#include <cstddef>
#include <list>
#include <unordered_map>

namespace wgt {

/// A map that forgets its least recently used entry when it is full.
template <class Key, class Value, class Hash>
class LruCache {
 public:
  explicit LruCache(std::size_t capacity) : capacity_(capacity) {}

  /// The value for `key`, from `make()` if there is none.
  template <class Make>
  const Value& get(const Key& key, Make make) {
    auto found = entries_.find(key);
    if (found != entries_.end()) {
      order_.splice(order_.begin(), order_, found->second.place);
      return found->second.value;
    }
    Value value = make();
    if (entries_.size() >= capacity_) {
      entries_.erase(entries_.find(*order_.back()));
      order_.pop_back();
    }
    found = entries_.emplace(key, Entry{std::move(value), {}}).first;
    found->second.place = order_.insert(order_.begin(), &found->first);
    return found->second.value;
  }

  void clear() {
    order_.clear();
    entries_.clear();
  }

 private:
  struct Entry {
    Value value;
    typename std::list<const Key*>::iterator place;
  };

  std::size_t capacity_;
  std::unordered_map<Key, Entry, Hash> entries_;
  std::list<const Key*> order_;  ///< Most recent first
};

}  // namespace wgt
