// In place of this folder's other files, for the module that has only arrays.

#include "functions.hpp"

namespace wgt::js {

void define_networks() {}
void define_transforms() {}

}  // namespace wgt::js
