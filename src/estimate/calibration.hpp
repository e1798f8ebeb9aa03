#pragma once

#include <optional>

#include "estimate/curve.hpp"
#include "wgtensor/array.hpp"
#include "wgtensor/estimate.hpp"

namespace wgt::estimation {

/// The runs behind one `estimate`, in steps, so that a browser can do the waiting.
/// Only one may be under way at a time.
class Calibration {
 public:
  Calibration(std::string_view name, const Shape& shape, Dtype dtype, Device device);

  /// Returns true if it started work. Call it again once the device has finished all it has.
  bool advance();

  /// Once `advance` has returned false.
  Estimate result() const;

 private:
  /// A curve, and how to extend it with runs on square matrices.
  struct Series {
    Curve* curve;
    double wanted_work;
    int64_t item_bytes;
    std::function<double(int64_t side)> work_of;
    std::function<Stopwatch(int64_t side)> prepare;
  };

  bool extend(const Series& series);

  std::vector<Series> series_;  ///< The device, the host, uploads and downloads
  std::optional<Stopwatch> running_;
};

}  // namespace wgt::estimation
