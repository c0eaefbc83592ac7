// A convolution as GEMMs. With channels last a group is windows * filter^T, over all images. Otherwise each group of
// each image is filter * windows. Either way the result lands in its own layout.
#include <algorithm>
#include <numeric>

#include "conv/depthwise.hpp"
#include "kukri/simd/threads.hpp"
#include "memory.hpp"

namespace kukri::simd {
namespace {

/// Then the image is the matrix of its windows.
bool IsPointwise(const WindowAxis& axis) { return axis.taps == 1 && axis.stride == 1 && axis.outputs == axis.extent; }

const char* At(const void* data, DType type, int64_t offset)
{
    return data == nullptr ? nullptr : static_cast<const char*>(data) + offset * SizeOf(type);
}

} // namespace

std::vector<PackedMatrix> PackFilter(const ConvProblem& problem)
{
    std::vector<PackedMatrix> groups;
    const int64_t depth = problem.Depth(), cols = problem.outChannels / problem.groups;
    for (int64_t group = 0; group < problem.groups && problem.windows.channelsLast && !Depthwise::Takes(problem);
         ++group)
        groups.emplace_back(problem.input, MatrixRef{At(problem.filter, problem.input, group * cols * depth), 1, depth},
                            depth, cols);
    return groups;
}

ConvPlan::ConvPlan(const ConvProblem& problem, const GemmTuning& tuning)
    : problem_(problem), tuning_(tuning), depthwise_(Depthwise::Takes(problem) && Depthwise(problem).Fits())
{
    constexpr double kProductsPerThread = 2e5;
    const int threads = tuning.threads > 0 ? tuning.threads : NumThreads();
    if (depthwise_) {
        tiles_ = Depthwise(problem).Tiles();
    } else {
        if (!problem.windows.channelsLast) std::swap(tuning_.tileRows, tuning_.tileCols);
        products_ = problem.groups * (problem.windows.channelsLast ? 1 : problem.batch);
        // A few products are cut up until the threads can have equal shares.
        tuning_.threads =
            products_ >= 4 * int64_t{threads} ? 1 : static_cast<int>(threads / std::gcd(products_, threads));
        Windows windows{};
        const GemmPlan plan = PlanOf(0, windows);
        tiles_ = CeilDiv(ShapeOfProduct().rows, plan.TileRows()) * CeilDiv(ShapeOfProduct().cols, plan.TileCols());
    }
    const double products = static_cast<double>(problem.batch * problem.Pixels() * problem.outChannels) *
                            static_cast<double>(problem.Depth() + 16);
    workers_ = static_cast<int>(std::clamp<double>(
        products / kProductsPerThread, 1, static_cast<double>(std::min<int64_t>(threads, products_ * tiles_))));
}

GemmTile ConvPlan::ShapeOfProduct() const
{
    const int64_t channels = problem_.outChannels / problem_.groups;
    return problem_.windows.channelsLast ? GemmTile{0, 0, problem_.batch * problem_.Pixels(), channels}
                                         : GemmTile{0, 0, channels, problem_.Pixels()};
}

GemmPlan ConvPlan::PlanOf(int64_t product, Windows& windows) const
{
    const ConvProblem& all = problem_;
    const int64_t group = product % all.groups, channels = all.outChannels / all.groups, depth = all.Depth();
    const bool last = all.windows.channelsLast;
    const int64_t plane = last ? 1 : all.windows.down.extent * all.windows.across.extent;
    windows = all.windows;
    windows.data = At(windows.data, all.input, product * windows.channels * plane);
    const char* filter = At(all.filter, all.input, group * channels * depth);

    GemmProblem problem{ShapeOfProduct().rows, ShapeOfProduct().cols, depth, all.input, all.output, {}, {}};
    problem.a = last ? MatrixRef{windows.data, windows.allChannels, 1} : MatrixRef{filter, depth, 1};
    problem.b = last ? MatrixRef{filter, 1, depth} : MatrixRef{windows.data, plane, 1};
    if (!IsPointwise(windows.down) || !IsPointwise(windows.across)) problem.windows = &windows;
    if (all.packed != nullptr) problem.packedB = all.packed + group;
    problem.c = const_cast<char*>(At(all.y, all.output, product * channels * (last ? 1 : all.Pixels())));
    problem.ldc = last ? all.outChannels : all.Pixels();
    problem.biasType = AccumulatorOf(all.input);
    problem.bias = At(all.bias, problem.biasType, group * channels);
    problem.biasPerRow = !last && all.bias != nullptr;
    problem.toSink = all.toSink;
    return GemmPlan(problem, tuning_);
}

void ConvPlan::Run(int worker, const ConvSink& sink) const
{
    const int64_t first = products_ * tiles_ * worker / workers_, end = products_ * tiles_ * (worker + 1) / workers_;
    if (depthwise_) return Depthwise(problem_).Run(first, end, sink);
    for (int64_t product = first / tiles_; product * tiles_ < end; ++product)
        Multiply(product, std::max<int64_t>(first - product * tiles_, 0), std::min(end - product * tiles_, tiles_),
                 sink);
}

void ConvPlan::Multiply(int64_t product, int64_t firstTile, int64_t endTile, const ConvSink& sink) const
{
    const int64_t channel = product % problem_.groups * (problem_.outChannels / problem_.groups),
                  pixels = problem_.Pixels();
    const auto take = [&](const GemmTile& part, const void* sums, int64_t pitch) {
        if (!problem_.windows.channelsLast)
            return sink.take(sink.context, product / problem_.groups,
                             {channel + part.row, part.col, part.rows, part.cols}, sums, pitch);
        for (int64_t row = part.row, rows = 0; row < part.row + part.rows; row += rows) {
            rows = std::min(part.row + part.rows - row, pixels - row % pixels);
            sink.take(sink.context, row / pixels, {row % pixels, channel + part.col, rows, part.cols},
                      At(sums, DType::Float32, (row - part.row) * pitch), pitch);
        }
    };
    const GemmSink byImage{[](const void* context, const GemmTile& part, const void* sums, int64_t pitch) {
                               (*static_cast<decltype(&take)>(context))(part, sums, pitch);
                           },
                           &take};
    Windows windows{};
    const GemmPlan plan = PlanOf(product, windows);
    const GemmTile all = ShapeOfProduct();
    const int64_t across = CeilDiv(all.cols, plan.TileCols());
    for (int64_t tile = firstTile; tile < endTile; ++tile) {
        const int64_t row = tile / across * plan.TileRows(), col = tile % across * plan.TileCols();
        plan.Multiply({row, col, std::min(plan.TileRows(), all.rows - row), std::min(plan.TileCols(), all.cols - col)},
                      problem_.toSink ? &byImage : nullptr);
    }
}

std::string ConvPlan::Explain() const
{
    const std::string threads = " on " + std::to_string(workers_) + (workers_ == 1 ? " thread" : " threads");
    if (depthwise_) return "the depthwise loop, in " + std::to_string(tiles_) + " tiles" + threads;
    Windows windows{};
    const std::string each = PlanOf(0, windows).Explain();
    return products_ == 1 ? each : std::to_string(products_) + " products" + threads + "; each has\n" + each;
}

} // namespace kukri::simd
