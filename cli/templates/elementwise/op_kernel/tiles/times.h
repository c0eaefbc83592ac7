// A custom operation on tiles of floats. The library cuts the tiles, converts them and synchronises.
#pragma once

#include "kukri/kukri.hpp"

struct Times {
    float alpha;

    template <class Tile>
    KUKRI_DEVICE void Compute(const Tile& y, const Tile& x) const
    {
        kukri::Mul(y, x, alpha);
    }
};
