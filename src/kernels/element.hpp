#pragma once

#include <array>
#include <string>
#include <string_view>

#include "core/dtype.hpp"

// How single elements look in WGSL. The string arguments are expressions.
namespace wgt::kernels {

/// The type that holds an element's bits as they lie in memory.
std::string_view bits_type(Dtype dtype);

/// The type in which it is computed: f32, i32 or u32 up to 32 bits, and otherwise its bits.
std::string_view register_type(Dtype dtype);

std::string decode(Dtype dtype, const std::string& bits);
std::string encode(Dtype dtype, const std::string& value);

/// Rounds or wraps a value of the register type to one that the dtype holds.
std::string narrow(Dtype dtype, const std::string& value);

/// An expression for a number that is known when the shader is written.
std::string literal(Dtype dtype, const Scalar& number);

/// The real and the imaginary part, and the reverse for a complex dtype.
std::array<std::string, 2> parts_of(Dtype dtype, const std::string& value);
std::string join_parts(Dtype dtype, const std::string& real, const std::string& imaginary);

/// What `astype` does. `value` may be repeated, so it should be a name.
std::string cast(Dtype from, Dtype to, const std::string& value);

/// The statement that stores the `bits` of one element at `address` in the output.
std::string store_one(Dtype dtype);

}  // namespace wgt::kernels
