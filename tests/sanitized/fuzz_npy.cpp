#include "fuzzing.hpp"

// The first byte chooses how much of a valid file is around the rest.
void wgt::test::try_input(std::string_view input) {
  std::string bytes(input.substr(1));
  if (input[0] % 4 > 1) bytes = "{'descr': '>i2', 'fortran_order': True, 'shape': (" + bytes + "}";
  if (input[0] % 4 > 0) {
    bytes = "\x93NUMPY\x01" + little_endian(bytes.size() << 8, 3) + bytes + std::string(512, 'x');
  }
  read_all(load(file_with(bytes)));
}
