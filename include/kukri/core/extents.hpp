// The shape, or the strides, of an array of several dimensions.
#pragma once

#include <string>

#include "kukri/core/shape.hpp"

namespace kukri {

/// Written as a list, such as `{m, n}`. The last value always lies in the last place, as broadcasting aligns them.
struct Extents {
    static constexpr int kMaxRank = 6;
    static constexpr int kRows = kMaxRank - 2, kCols = kMaxRank - 1;

    template <class... Values, class = std::enable_if_t<(std::is_integral_v<Values> && ...)>>
    KUKRI_HOST_DEVICE constexpr Extents(Values... values)
    {
        static_assert(sizeof...(Values) <= kMaxRank, "Kukri: an array has at most 6 dimensions");
        (Append(static_cast<int64_t>(values)), ...);
    }

    /// The rank must be below kMaxRank.
    KUKRI_HOST_DEVICE constexpr void Append(int64_t value)
    {
        for (int place = 0; place < kCols; ++place) at[place] = at[place + 1];
        at[kCols] = value;
        ++rank;
    }

    KUKRI_HOST_DEVICE constexpr int64_t Product() const
    {
        int64_t product = 1;
        for (const int64_t value : at) product *= value;
        return product;
    }

    /// As Python prints it.
    std::string Text() const
    {
        std::string text;
        for (int place = kMaxRank - rank; place < kMaxRank; ++place)
            text += (text.empty() ? "" : ", ") + std::to_string(at[place]);
        return "(" + text + (rank == 1 ? ",)" : ")");
    }

    int64_t at[kMaxRank] = {1, 1, 1, 1, 1, 1};
    int rank = 0;
};

} // namespace kukri
