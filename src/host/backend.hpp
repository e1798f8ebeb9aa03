#pragma once

#include "graph/backend.hpp"

namespace wgt::host {

DeviceInfo device_info();

/// Evaluates one node at a time in plain C++, with no fusion.
std::unique_ptr<graph::Backend> make_backend();

}  // namespace wgt::host
