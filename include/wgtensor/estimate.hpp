#pragma once

#include "wgtensor/device.hpp"
#include "wgtensor/dtype.hpp"
#include "wgtensor/shape.hpp"

namespace wgt {

/// Seconds for one operation, once its kernel is compiled.
struct Estimate {
  double host = 0;                ///< On the host device
  double gpu = 0;                 ///< In a stream of work whose data stays on the device
  double gpu_with_transfers = 0;  ///< With the inputs uploaded and the result read
};

/// Predicts times from short runs on this device and on the host, which are remembered.
///
/// `operation` is the name of an elementwise function, or sum, max, softmax, cumulative_sum or sort
/// along the last axis, or transpose. `shape` is that of its inputs; for matmul it is (rows, inner,
/// columns).
Estimate estimate(std::string_view operation, const Shape& shape, Dtype dtype = float32,
                  Device device = default_device());

}  // namespace wgt
