// Sums up how a benchmark's cases compare with a peer.
#pragma once

#include <cmath>
#include <cstdio>

#include "kukri/sim/printable.hpp"

namespace kukri::bench {

struct Ratios {
    void Add(double ratio, const std::string& shape)
    {
        logSum += std::log(ratio);
        ++count;
        if (ratio >= worst) return;
        worst = ratio;
        worstShape = shape;
    }

    void Print() const
    {
        if (count == 0) return;
        std::printf("\nGeometric mean %.2f, worst %.2f (%s).\n", std::exp(logSum / count), worst,
                    sim::Printable(worstShape).c_str());
    }

    double logSum = 0, worst = INFINITY;
    int count = 0;
    std::string worstShape;
};

} // namespace kukri::bench
