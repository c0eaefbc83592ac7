// What the high-level calls share. Each runs as one vector instruction that computes its formula in float.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

/// Expands `Define(tmp, parameter...)` for a call's two overloads: with a scratch tensor, and without.
#define KUKRI_SIM_OPTIONAL_TMP(Define) Define(tmp, const LocalTensor<uint8_t>& tmp, ) Define(kukri::sim::Operand{}, )

namespace kukri::sim::vec {

/// The optional arguments that end many calls.
struct Extras {
    KUKRI_SIM_CALL Extras() {}
    KUKRI_SIM_CALL explicit Extras(uint32_t elements) : count(elements) {}
    KUKRI_SIM_CALL explicit Extras(const Operand& scratch) : tmp(scratch) {}
    KUKRI_SIM_CALL Extras(const Operand& scratch, uint32_t elements) : tmp(scratch), count(elements) {}

    KUKRI_SIM_CALL int64_t CountOr(int64_t whole) const { return count < 0 ? whole : count; }

    Operand tmp;
    int64_t count = -1;
};

/// A tensor, or else one number.
struct Input {
    Operand tensor;
    float scalar = 0;
};

template <class T>
KUKRI_SIM_CALL Input InputOf(const AscendC::LocalTensor<T>& tensor)
{
    return {tensor, 0};
}

KUKRI_SIM_CALL float WidenScalar(Type type, uint64_t bits);

template <class T>
KUKRI_SIM_CALL Input InputOf(const T& scalar)
{
    return {{}, WidenScalar(kTypeOf<T>, BitsOf(scalar))};
}

struct Extents {
    int64_t rows, cols;
};

/// From a tensor's ShapeInfo: all but the last axis are rows.
KUKRI_SIM_CALL inline Extents ExtentsOf(const uint32_t* shape, int rank)
{
    Extents extents{1, rank > 0 ? shape[rank - 1] : 0};
    for (int i = 0; i + 1 < rank; ++i) extents.rows *= shape[i];
    return extents;
}

} // namespace kukri::sim::vec
