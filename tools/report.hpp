#pragma once

#include "bench/case.hpp"

// These print to standard output, and return whether every result was right.
namespace wgt::tools {

enum class Format : uint8_t { table, json };

void report_devices(Format format);
bool report_speed(Device device, const bench::Options& options, Format format);
bool report_accuracy(Device device, int64_t samples, Format format);

}  // namespace wgt::tools
