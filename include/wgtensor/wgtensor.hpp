#pragma once

#include "wgtensor/array.hpp"
#include "wgtensor/creation.hpp"
#include "wgtensor/device.hpp"
#include "wgtensor/elementwise.hpp"
#include "wgtensor/error.hpp"
#include "wgtensor/exact.hpp"
#include "wgtensor/io.hpp"
#include "wgtensor/linalg.hpp"
#include "wgtensor/manipulation.hpp"
#include "wgtensor/random.hpp"
#include "wgtensor/reduction.hpp"
