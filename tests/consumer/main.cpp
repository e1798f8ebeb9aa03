#include <iostream>
#include <wgtensor/wgtensor.hpp>

int main() try {
  const wgt::Array x = wgt::reshape(wgt::arange(4.0), {2, 2});
  std::cout << x.device().info().backend << '\n' << wgt::matmul(x, x.T()) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
