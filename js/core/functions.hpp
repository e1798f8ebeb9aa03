#pragma once

#include <utility>

#include "arguments.hpp"

// The table of what JavaScript can call.
namespace wgt::js {

struct Callable {
  const char* name;
  void (*target)();
  /// Converts the arguments, calls the target, and writes its result.
  void (*invoke)(const Callable& self, std::span<const Value> arguments, Writer& result);
  size_t arity;
};

// There is one of these for each signature, not for each function, which keeps the module small.
template <class Result, class... Parameters>
void invoke(const Callable& self, std::span<const Value> arguments, Writer& result) {
  const auto target = reinterpret_cast<Result (*)(Parameters...)>(self.target);
  [&]<size_t... i>(std::index_sequence<i...>) {
    const auto call = [&] {
      return target(Argument(self.name, arguments[i]).as<std::remove_cvref_t<Parameters>>()...);
    };
    if constexpr (std::is_void_v<Result>) {
      call();
      result.write(std::nullopt);
    } else {
      result.write(call());
    }
  }(std::index_sequence_for<Parameters...>());
}

/// For a target that writes its own result.
template <class... Parameters>
void invoke_writing(const Callable& self, std::span<const Value> arguments, Writer& result) {
  const auto target = reinterpret_cast<void (*)(Writer&, Parameters...)>(self.target);
  [&]<size_t... i>(std::index_sequence<i...>) {
    target(result, Argument(self.name, arguments[i]).as<std::remove_cvref_t<Parameters>>()...);
  }(std::index_sequence_for<Parameters...>());
}

std::vector<Callable>& functions();

template <class Result, class... Parameters>
void define(const char* name, Result (*target)(Parameters...)) {
  functions().push_back({name, reinterpret_cast<void (*)()>(target), invoke<Result, Parameters...>,
                         sizeof...(Parameters)});
}

template <class... Parameters>
void define(const char* name, void (*target)(Writer&, Parameters...)) {
  functions().push_back({name, reinterpret_cast<void (*)()>(target), invoke_writing<Parameters...>,
                         sizeof...(Parameters)});
}

void define_operations();
void define_devices();
void define_transfers();
void define_files();
void define_networks();
void define_transforms();

}  // namespace wgt::js
