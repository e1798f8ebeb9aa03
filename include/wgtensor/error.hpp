#pragma once

#include <stdexcept>

namespace wgt {

/// The base of everything the library throws. Arrays keep their values after any error.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// An argument has a value that the operation cannot use.
struct ValueError : Error {
  using Error::Error;
};

/// Shapes, axes or permutations do not fit together, or a size overflows.
struct ShapeError : ValueError {
  using ValueError::ValueError;
};

/// An axis is out of range.
struct AxisError : ShapeError {
  using ShapeError::ShapeError;
};

/// The operation does not exist for these dtypes.
struct DtypeError : Error {
  using Error::Error;
};

/// An index or a view reaches outside its array.
struct IndexError : Error {
  using Error::Error;
};

/// An array is too large for the device, or memory ran out.
struct MemoryError : Error {
  using Error::Error;
};

/// A device is missing, lost or unfit, or arrays of two devices met.
struct DeviceError : Error {
  using Error::Error;
};

/// A file cannot be read or written, or is not what it should be.
struct FileError : Error {
  using Error::Error;
};

}  // namespace wgt
