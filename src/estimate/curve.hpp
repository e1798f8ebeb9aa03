#pragma once

#include <chrono>
#include <functional>
#include <vector>

namespace wgt::estimation {

/// Measured times for growing amounts of work.
class Curve {
 public:
  int size() const { return static_cast<int>(points_.size()); }

  void add(double work, double seconds);

  /// Whether it has a point at or past this much work, and so needs no more.
  bool covers(double work) const { return !points_.empty() && points_.back().work >= work; }

  /// Along the line through the two nearest points.
  double seconds_for(double work) const;

 private:
  struct Point {
    double work;
    double seconds;
  };

  std::vector<Point> points_;
};

/// Times one piece of work over several trials. It never waits: its caller does, between them.
class Stopwatch {
 public:
  /// With `is_streamed`, a trial repeats the work until the wait that ends it hardly counts.
  Stopwatch(std::function<void()> work, bool is_streamed)
      : work_(std::move(work)), is_streamed_(is_streamed) {}

  /// Ends the last trial. Returns true if it started another.
  bool advance();

  double seconds() const { return best_seconds_; }

 private:
  using Clock = std::chrono::steady_clock;

  std::function<void()> work_;
  bool is_streamed_;
  int repeats_ = 1;
  int started_ = 0;
  int counted_ = 0;
  Clock::time_point start_;
  double least_seconds_ = 0;  ///< For a trial to count
  double best_seconds_ = 0;
};

}  // namespace wgt::estimation
