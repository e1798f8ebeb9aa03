#include <algorithm>

#include "fuzzing.hpp"

// Each operand takes a byte from the front for its shape.
void wgt::test::try_input(std::string_view input) {
  const size_t count = std::min<size_t>(static_cast<uint8_t>(input[0]) % 5, input.size() - 1);
  Arrays operands;
  for (const char byte : input.substr(1, count)) {
    Shape shape;
    for (unsigned bits = static_cast<uint8_t>(byte); bits > 3; bits /= 4) shape.push_back(bits % 4);
    operands.push_back(ones(shape));
  }
  read_all(einsum(input.substr(1 + count), operands));
}
