// A custom operation, as a formula in its arguments.
#pragma once

#include "kukri/kukri.hpp"

struct Swish {
    float beta;

    template <class X>
    KUKRI_DEVICE auto operator()(const X& x) const
    {
        return x * kukri::Sigmoid(x * beta);
    }
};
