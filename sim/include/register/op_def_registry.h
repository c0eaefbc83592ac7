// The macros with which an operator project registers its definitions and callbacks.
#pragma once

// Projects use these without including them.
#include <array>
#include <cassert>
#include <cfloat>
#include <climits>
#include <cmath>
#include <functional>
#include <iostream>
#include <memory>
#include <numeric>
#include <set>
#include <sstream>
#include <unordered_map>

#include "graph/tensor.h"
#include "kukri/sim/project/package.hpp"

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OP_ADD(Type, ...)                                                     \
    KUKRI_SIM_ON_LOAD = ::kukri::sim::ThisPackage().definitions.emplace_back( \
        ::kukri::sim::Package::Definition{#Type, []() -> ::ops::OpDef { return Type(#Type); }, {__FILE__, __LINE__}})
#define REGISTER_OP_AICORE_CONFIG(Type, soc, function) \
    KUKRI_SIM_ON_LOAD = ::kukri::sim::ThisPackage().configs[#Type][#soc] = function
// NOLINTEND(bugprone-macro-parentheses)

#define IMPL_OP(Type) KUKRI_SIM_ON_LOAD = ::kukri::sim::ThisPackage().implementations[#Type]
#define IMPL_OP_OPTILING(Type) IMPL_OP(Type)
#define IMPL_OP_INFERSHAPE(Type) IMPL_OP(Type)
