#include "device/replay.hpp"

#include <algorithm>
#include <utility>

#include "device/cell.hpp"

namespace wgt::device {
namespace {

/// Not an `Error`, so that nothing on the way catches it.
struct Stopped : std::exception {};

thread_local Replay* current_replay = nullptr;

}  // namespace

struct Replay::Answer {
  graph::NodePtr node;
  bool has_come = false;
  std::vector<std::byte> bytes;
  std::exception_ptr failure;
};

Replay* Replay::current() { return current_replay; }

void Replay::stop() { throw Stopped(); }

bool Replay::attempt(const std::function<void()>& call) {
  next_ = 0;
  // A call may call back into its caller's language, and so make another.
  const auto restore = [outer = std::exchange(current_replay, this)](Replay*) {
    current_replay = outer;
  };
  const std::unique_ptr<Replay, decltype(restore)> guard(this, restore);
  try {
    call();
  } catch (const Stopped&) {
    return false;
  }
  return true;
}

void Replay::read(const Array& x, std::span<std::byte> destination) {
  if (!may_read_) stop();
  if (next_ == answers_.size()) {
    const auto answer = std::make_shared<Answer>(Answer{x.cell()->node()});
    x.download_async([answer](std::vector<std::byte> bytes, const std::exception_ptr& failure) {
      *answer = {answer->node, true, std::move(bytes), failure};
    });
    answers_.push_back(answer);
  }
  const Answer& answer = *answers_[next_++];
  x.device().poll();
  if (!answer.has_come) stop();
  if (answer.failure) std::rethrow_exception(answer.failure);
  std::ranges::copy(answer.bytes, destination.begin());
  // An earlier attempt computed it, so this one need not.
  x.cell()->replace(answer.node);
}

}  // namespace wgt::device
