// The parts of a plan that its source files share.
#pragma once

#include <algorithm>

#include "kernel_set.hpp"
#include "memory.hpp"

namespace kukri::simd {

/// One thread's product of `rows` lines of x with `cols` lines of y.
struct GemmPlan::Job {
    Operand x, y;
    int64_t rows, cols, depth;
    int64_t firstCol; // locates y among pre-packed panels or quantised rows
    Output out;       // at the job's first element; holds the transpose when the plan is swapped
    const char* bias; // at that element's column (or row) of C, or null
    const GemmSink* sink = nullptr;
    int64_t rowOfC = 0, colOfC = 0; // of the first element

    /// `part` is within the job, and oriented as C is.
    void HandOver(const GemmTile& part, const char* sums, int64_t pitch) const
    {
        sink->take(sink->context, {rowOfC + part.row, colOfC + part.col, part.rows, part.cols}, sums,
                   pitch / kWordBytes);
    }
};

/// Where things lie in a thread's working memory, in bytes from its start; packed y comes first.
struct GemmPlan::Scratch {
    int64_t staging, stagingPitch;
    int64_t start;
    int64_t sums, sumsPitch;
    int64_t total;
};

/// The problem's quantised B from one of its columns on.
QuantizedRows QuantizedFrom(const GemmProblem& problem, int64_t row);

/// Rows that the dot-product path finishes at a time.
constexpr int64_t kDotRows = 4096;

/// Tiles and blocks end on panel borders, so that a column meets the same kernel however C is cut.
inline int64_t ColumnUnit(const KernelSet& kernels) { return std::max(kernels.panelCols, kGroupCols); }

/// Of so much K in a pre-packed panel. Values that are widened later have a step each.
inline int64_t StoredSteps(const KernelSet& kernels, int64_t depth)
{
    return kernels.widens ? depth : CeilDiv(depth, kernels.valuesPerWord);
}

} // namespace kukri::simd
