// The choices that a description may leave until run time. Each is read only by the option named beside it.
#pragma once

#include "kukri/core/shape.hpp"

namespace kukri {

enum class Bands : uint8_t {
    Rows,    ///< a band spans all columns
    Columns, ///< a band spans all rows
    Longer,  ///< bands of rows if M > N, else of columns; decided at run time
};

struct Tiling {
    static constexpr int kStreamK = 0;
    static constexpr int kMaxSlices = 1024;

    GemmShape l1{}, l0{};                    ///< RuntimeTiles. A tile of all zeros is left to the library
    bool shuffleK = true, residentA = false; ///< RuntimeLoop
    Bands bands = Bands::Longer;             ///< RuntimeSwizzle
    int thickness = 3;                       ///< RuntimeSwizzle
    int slices = 1;                          ///< RuntimeSplit: of K, or kStreamK
    bool repack = true;                      ///< Prologue<Repack>
};

} // namespace kukri
