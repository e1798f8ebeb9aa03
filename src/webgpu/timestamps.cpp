#include "webgpu/timestamps.hpp"

#include "webgpu/port.hpp"
#include "wgtensor/error.hpp"

namespace wgt::webgpu {
namespace {

constexpr WGPUQuerySetDescriptor query_set{.type = WGPUQueryType_Timestamp,
                                           .count = 2 * max_dispatches};

}  // namespace

Timestamps::Timestamps(Connection& connection)
    : queries_(api().DeviceCreateQuerySet(connection.device(), &query_set), api().QuerySetRelease),
      resolved_(connection.create_buffer(query_set.count * sizeof(uint64_t),
                                         WGPUBufferUsage_QueryResolve | WGPUBufferUsage_CopySrc)) {
  if (!resolved_) throw MemoryError("profile: the device has no room for its timestamps");
}

WGPUPassTimestampWrites Timestamps::around(uint32_t pass) const {
  return {.querySet = queries_.get(),
          .beginningOfPassWriteIndex = 2 * pass,
          .endOfPassWriteIndex = 2 * pass + 1};
}

void Timestamps::copy(WGPUCommandEncoder encoder, size_t passes, WGPUBuffer destination) const {
  const auto count = static_cast<uint32_t>(2 * passes);
  api().CommandEncoderResolveQuerySet(encoder, queries_.get(), 0, count, resolved_.get(), 0);
  api().CommandEncoderCopyBufferToBuffer(encoder, resolved_.get(), 0, destination, 0,
                                         count * sizeof(uint64_t));
}

}  // namespace wgt::webgpu
