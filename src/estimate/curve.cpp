#include "estimate/curve.hpp"

#include <algorithm>

namespace wgt::estimation {
namespace {

// A browser's clock may tick only ten times in a millisecond, and its waits may take several.
constexpr double least_streamed_seconds = 0.003;
constexpr double enough_streamed_seconds = 0.02;
constexpr int counted_trials = 3;

}  // namespace

void Curve::add(double work, double seconds) {
  // More work takes no less time, so an earlier point that did was disturbed.
  for (Point& point : points_) point.seconds = std::min(point.seconds, seconds);
  points_.push_back({work, seconds});
}

double Curve::seconds_for(double work) const {
  const Point& last = points_.back();
  if (work <= points_[0].work) return points_[0].seconds;
  if (size() == 1) return last.seconds * work / last.work;
  size_t next = 1;
  while (next + 1 < points_.size() && points_[next].work < work) ++next;
  const Point& low = points_[next - 1];
  const Point& high = points_[next];
  return low.seconds + (high.seconds - low.seconds) * (work - low.work) / (high.work - low.work);
}

bool Stopwatch::advance() {
  const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count();
  // The first trial compiles and allocates. The second is mostly the wait.
  if (started_ == 2 && is_streamed_) {
    least_seconds_ = std::clamp(4 * elapsed, least_streamed_seconds, enough_streamed_seconds);
  }
  if (started_ > 1 && counted_ == 0 && elapsed < least_seconds_) {
    repeats_ *= 4;
  } else if (started_ > 1) {
    best_seconds_ =
        counted_++ == 0 ? elapsed / repeats_ : std::min(best_seconds_, elapsed / repeats_);
    if (counted_ == counted_trials) return false;
  }
  ++started_;
  start_ = Clock::now();
  for (int i = 0; i < repeats_; ++i) work_();
  return true;
}

}  // namespace wgt::estimation
