#pragma once

#include "webgpu/connection.hpp"

namespace wgt::webgpu {

/// The queries that time the passes of one batch.
class Timestamps {
 public:
  explicit Timestamps(Connection& connection);

  WGPUPassTimestampWrites around(uint32_t pass) const;

  /// Encodes a copy of both times of the first `passes` to the start of a buffer.
  void copy(WGPUCommandEncoder encoder, size_t passes, WGPUBuffer destination) const;

 private:
  Owned<WGPUQuerySet> queries_;
  Owned<WGPUBuffer> resolved_;
};

}  // namespace wgt::webgpu
