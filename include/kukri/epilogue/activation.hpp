// An activation that is chosen at run time, so that one kernel serves them all: see `Activate`.
#pragma once

#include <cstdint>

namespace kukri {

struct Activation {
    enum Function : uint8_t { None, Relu, LeakyRelu, Gelu, GeluTanh, Silu, Sigmoid, Tanh, Clamp };

    Function function = None;
    float slope = 0.01F;       ///< of LeakyRelu
    float least = 0, most = 0; ///< of Clamp
};

} // namespace kukri
