#pragma once

#include "graph/backend.hpp"
#include "webgpu/port.hpp"

namespace wgt::gpu {

/// Evaluates graphs as fused kernels on the device behind a port.
std::unique_ptr<graph::Backend> make_backend(std::unique_ptr<webgpu::Port> port);

}  // namespace wgt::gpu
