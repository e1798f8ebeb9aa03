// The module's exports, which core.ts calls. No exception may leave one: it would leak the stack.

#include <algorithm>
#include <list>

#include "device/context.hpp"
#include "device/replay.hpp"
#include "functions.hpp"
#include "port.hpp"

namespace wgt::js {
namespace {

/// What a call returns. The wire then holds the result, a `PendingCall`, or an error's name and
/// text.
enum class Outcome : uint8_t { done, waiting, failed };

/// A call that may read from the device, with its arguments as they were when it began.
struct PendingCall {
  // NOLINTNEXTLINE(misc-no-recursion): as deep as the arguments.
  void keep(Value& value, bool is_written) {
    for (Value& item : value.items) keep(item, false);
    if (value.array == nullptr) return;

    value.array =
        &arrays.emplace_back(is_written ? *value.array : device::snapshot_of(*value.array));
  }

  const Callable* function;
  std::vector<Value> arguments;
  bool exact = is_exact();
  std::list<Array> arrays;
  device::Replay replay{true};
};

Outcome fail(std::string_view name, std::string_view message) {
  Writer().write_list(name, message);
  return Outcome::failed;
}

Outcome guarded(const std::function<Outcome()>& run) noexcept {
  // clang-format off
  try { return run(); }
  catch (const ShapeError& error) { return fail("ShapeError", error.what()); }
  catch (const ValueError& error) { return fail("ValueError", error.what()); }
  catch (const DtypeError& error) { return fail("DtypeError", error.what()); }
  catch (const IndexError& error) { return fail("IndexError", error.what()); }
  catch (const graph::NoRoom& error) { return fail("NoRoom", error.what()); }
  catch (const MemoryError& error) { return fail("MemoryError", error.what()); }
  catch (const FailedRead& error) { return fail("FailedRead", error.what()); }
  catch (const DeviceError& error) { return fail("DeviceError", error.what()); }
  catch (const FileError& error) { return fail("FileError", error.what()); }
  catch (const std::bad_alloc&) { return fail("NoRoom", {}); }
  catch (const std::length_error&) { return fail("NoRoom", {}); }
  catch (const std::exception& error) { return fail("Error", error.what()); }
  // clang-format on
}

/// Those that are not given are `Tag::none`.
void decode_arguments(const Callable& function, size_t count, std::vector<Value>& arguments) {
  arguments.reserve(function.arity);
  for (const double* next = wire().data(); arguments.size() < count;) {
    arguments.push_back(decode(next));
  }
  arguments.resize(function.arity);
}

bool attempt(device::Replay& replay, const Callable& function, std::span<const Value> arguments) {
  const auto call = [&] {
    Writer result;
    function.invoke(function, arguments, result);
  };
  return replay.attempt(std::cref(call));
}

Outcome attempt(std::unique_ptr<PendingCall> pending) {
  const ExactScope mode(pending->exact);
  if (attempt(pending->replay, *pending->function, pending->arguments)) return Outcome::done;
  Writer().write(pending.release());
  return Outcome::waiting;
}

}  // namespace

std::vector<Callable>& functions() {
  static std::vector<Callable> table;
  return table;
}

/// Fills the table. The result lists its names.
WGT_EXPORT("start") Outcome start() {
  return guarded([] {
    for (const auto define_part : {define_operations, define_devices, define_transfers,
                                   define_files, define_networks, define_transforms}) {
      define_part();
    }
    std::vector<std::string_view> names;
    for (const Callable& function : functions()) names.emplace_back(function.name);
    Writer().write(names);
    return Outcome::done;
  });
}

/// The address of the wire, with room for this many numbers, or null if there is none.
WGT_EXPORT("reserve") double* reserve(size_t count) noexcept try {
  wire().resize(std::max(wire().size(), count));
  return wire().data();
} catch (const std::exception&) {
  return nullptr;
}

WGT_EXPORT("wireLength") size_t wire_length() { return wire().size(); }

/// A call that must not read from the device: `waiting` says that it would.
WGT_EXPORT("call") Outcome call(size_t index, size_t count) {
  return guarded([=] {
    std::vector<Value> arguments;
    decode_arguments(functions()[index], count, arguments);
    device::Replay replay(false);
    return attempt(replay, functions()[index], arguments) ? Outcome::done : Outcome::waiting;
  });
}

WGT_EXPORT("begin") Outcome begin(size_t index, size_t count, bool writes_first) {
  return guarded([=] {
    auto pending = std::make_unique<PendingCall>(PendingCall{&functions()[index]});
    decode_arguments(*pending->function, count, pending->arguments);
    for (Value& value : pending->arguments) {
      pending->keep(value, writes_first && &value == pending->arguments.data());
    }
    return attempt(std::move(pending));
  });
}

WGT_EXPORT("resume") Outcome resume(PendingCall* pending) {
  return guarded([=] { return attempt(std::unique_ptr<PendingCall>(pending)); });
}

WGT_EXPORT("dispose") void dispose(Array* x) { delete x; }
WGT_EXPORT("disposeObject") void dispose_object(Object* object) { delete object; }

}  // namespace wgt::js
