// A high-level call, as one vector instruction that works in float on whole rows.
//
// Unwritten values are loaded as NaN, and a NaN result of a tainted call counts as unwritten. So a formula needs no
// rule of its own for them, as long as it passes NaN on.
#pragma once

#include <cmath>

#include "kukri/sim/high_level/common.hpp"
#include "runtime/core.hpp"

namespace kukri::sim::vec {

using Row = std::vector<float>;

/// A matrix in UB. One whose operand is unbound is absent, and storing to it does nothing.
struct Matrix {
    bool Present() const { return operand.memory != Memory::None; }

    const char* role;
    Operand operand;
    int64_t rows, cols, pitch; ///< in elements
};

inline Matrix Vector(const char* role, const Operand& operand, int64_t count)
{
    return {role, operand, 1, count, count};
}

class Formula {
public:
    /// Issues the instruction. Absent matrices are skipped. A chip file lists its recipe under `family`, or else under
    /// the call's name.
    Formula(Core& core, std::initializer_list<Matrix> inputs, std::initializer_list<Matrix> outputs, const Operand& tmp,
            const char* family = nullptr);

    /// False if the effect is to be left out.
    explicit operator bool() const { return computes_; }

    Row Load(const Matrix& matrix, int64_t row);
    /// Of a tensor, or else the scalar repeated.
    Row Load(const Matrix& matrix, int64_t row, float scalar)
    {
        return matrix.Present() ? Load(matrix, row) : Row(matrix.cols, scalar);
    }
    /// Integers are rounded and clamped. What `values` lacks of the row becomes 0.
    void Store(const Matrix& matrix, int64_t row, const Row& values);

private:
    Core& core_;
    uint8_t worst_ = 0;
    bool computes_;
};

/// These pass NaN on.
inline float Max(float a, float b) { return a > b || std::isnan(a) ? a : b; }
inline float Min(float a, float b) { return a < b || std::isnan(a) ? a : b; }

} // namespace kukri::sim::vec
