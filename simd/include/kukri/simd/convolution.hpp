// Convolution on the CPU: a GEMM for each group, one of whose operands is the image's windows, or a depthwise loop.
#pragma once

#include <vector>

#include "kukri/simd/gemm.hpp"

namespace kukri::simd {

struct ConvProblem {
    Windows windows; ///< of the first group and image
    int64_t batch, groups, outChannels;
    DType input, output;
    /// (outChannels, channels, y, x), or with channels last (outChannels, y, x, channels)
    const void* filter;
    const PackedMatrix* packed = nullptr; ///< as from `PackFilter`, if that gave any
    const void* bias = nullptr;           ///< of the accumulator's type
    void* y = nullptr;
    bool toSink = false;

    int64_t Pixels() const { return windows.down.outputs * windows.across.outputs; }
    int64_t Depth() const { return windows.channels * windows.down.taps * windows.across.taps; }
};

/// The panels of each group, or none where the filter is read in place. It needs only the filter's own extents.
std::vector<PackedMatrix> PackFilter(const ConvProblem& problem);

/// Receives the sums in parts of one image's matrix, which is pixels by channels if they come last, and else the
/// reverse.
struct ConvSink {
    void (*take)(const void* context, int64_t image, const GemmTile& part, const void* sums, int64_t pitchElements);
    const void* context;
};

class ConvPlan {
public:
    /// The problem must be valid and not empty. The tuning's rows are pixels and its columns channels.
    ConvPlan(const ConvProblem& problem, const GemmTuning& tuning);

    int Workers() const { return workers_; }
    /// Each worker calls this. Without `toSink`, the sink is not used.
    void Run(int worker, const ConvSink& sink) const;
    std::string Explain() const;

private:
    /// `windows` must outlive the result.
    GemmPlan PlanOf(int64_t product, Windows& windows) const;
    GemmTile ShapeOfProduct() const;
    void Multiply(int64_t product, int64_t firstTile, int64_t endTile, const ConvSink& sink) const;

    ConvProblem problem_;
    GemmTuning tuning_;
    bool depthwise_;
    int64_t products_ = 1, tiles_ = 1; // of each product
    int workers_ = 1;
};

} // namespace kukri::simd
