// A custom operation on whole rows, however long they are.
#pragma once

#include "kukri/kukri.hpp"

struct UnitLength {
    float epsilon;

    template <class Rows, class Out, class In>
    KUKRI_DEVICE void operator()(Rows& rows, const Out& y, const In& input) const
    {
        const auto x = rows.Keep(input);
        rows.Store(y, x * rows.First(kukri::Rsqrt(rows.Sum(kukri::Square(x)) + epsilon)));
    }
};
