// A custom operation, as a formula in its arguments.
#pragma once

#include "kukri/kukri.hpp"

struct SoftCap {
    float cap;

    template <class X>
    KUKRI_DEVICE auto operator()(const X& x) const
    {
        return kukri::Tanh(x * (1 / cap)) * cap;
    }
};
