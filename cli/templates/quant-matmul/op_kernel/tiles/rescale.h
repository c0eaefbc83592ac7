// A custom operation, as a formula in its arguments.
#pragma once

#include "kukri/kukri.hpp"

struct Rescale {
    template <class X>
    KUKRI_DEVICE auto operator()(const X& sums, const X& ofChannel, const X& ofToken) const
    {
        return sums * ofChannel * ofToken;
    }
};
