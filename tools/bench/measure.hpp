#pragma once

#include <wgtensor/profile.hpp>

#include "case.hpp"

namespace wgt::bench {

struct Timing {
  double milliseconds = 0;
  double bytes = 0;  ///< Of the inputs and the result, each counted once
  double flops = 0;
  int64_t scratch_bytes = 0;  ///< The most that it held besides those
  std::vector<int64_t> positions;
  std::vector<double> samples;  ///< The result at those positions, for other libraries to match
  Profile profile;              ///< Of one call, where the device has timestamps
  std::string failure;

  double gigabytes_per_second() const { return bytes / milliseconds / 1e6; }
  double teraflops_per_second() const { return flops / milliseconds / 1e9; }
};

/// Times a case through the public API, and checks its result against the host.
Timing measure(const Case& one, Device device, bool runs_once);

}  // namespace wgt::bench
