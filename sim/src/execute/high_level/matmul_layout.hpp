// Where the Matmul object finds the elements of a matrix in ND or NZ format.
#pragma once

#include "execute/units.hpp"
#include "kukri/sim/instruction.hpp"

namespace kukri::sim::matmul {

struct Span {
    int64_t first, count;
};

struct Layout {
    int64_t Index(int64_t row, int64_t col) const
    {
        return group == 0 ? row * pitch + col : (col / group * pitch + row) * group + col % group;
    }

    /// Cuts the columns where a row stops being contiguous.
    template <class Visitor>
    void ForEachStretch(Span cols, const Visitor& visit) const
    {
        for (int64_t col = cols.first, end = col + cols.count, next = 0; col < end; col = next) {
            next = group == 0 ? end : std::min(end, (col / group + 1) * group);
            visit(Span{col, next - col});
        }
    }

    void Record(Instruction& instruction, const char* role, Span rows, Span cols, bool write) const
    {
        const int64_t bits = WidthOf(operand);
        ForEachStretch(cols, [&](Span part) {
            const Footprint footprint = Bytes(CeilDiv(part.count * bits, 8))
                                            .Repeat(rows.count, (group == 0 ? pitch : group) * bits / 8)
                                            .At(Index(rows.first, part.first) * bits / 8);
            write ? instruction.Writes(role, operand, footprint, AlignmentOf(operand.memory))
                  : instruction.Reads(role, operand, footprint, AlignmentOf(operand.memory));
        });
    }

    Operand operand;
    int64_t group; ///< the columns of a fractal, or 0 for ND
    int64_t pitch; ///< elements in a row of ND; rows in a column of fractals
};

} // namespace kukri::sim::matmul
