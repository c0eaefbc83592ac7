#include "conv/depthwise.hpp"

#include <algorithm>

#include "kernel_set.hpp"
#include "memory.hpp"

namespace kukri::simd {
namespace {

constexpr int64_t kChannels = DepthwiseRow::kChannels, kTilePixels = 448;

int64_t Reach(const WindowAxis& axis, int64_t outputs)
{
    return (outputs - 1) * axis.stride + (axis.taps - 1) * axis.dilation + 1;
}

void* At(const void* data, DType type, int64_t offset)
{
    return static_cast<char*>(const_cast<void*>(data)) + offset * SizeOf(type);
}

} // namespace

struct Depthwise::Room {
    float *patch, *planes, *sums, *weights, *start;
};

Depthwise::Depthwise(const ConvProblem& problem)
    : problem_(problem),
      down_(problem.windows.down),
      across_(problem.windows.across),
      rows_(std::clamp<int64_t>(kTilePixels / across_.outputs, 1, down_.outputs)),
      cols_(std::min(across_.outputs, kTilePixels))
{
}

bool Depthwise::Takes(const ConvProblem& problem)
{
    return problem.windows.channels == 1 && problem.outChannels == problem.groups && problem.groups > 1 &&
           (problem.input != DType::Int8 || problem.Depth() <= 1024);
}

bool Depthwise::Fits() const
{
    return static_cast<double>(Reach(down_, rows_)) * static_cast<double>(Reach(across_, cols_)) <= 32768;
}

int64_t Depthwise::PatchFloats() const { return Reach(down_, rows_) * Reach(across_, cols_) * kChannels; }

int64_t Depthwise::Tiles() const
{
    return problem_.batch * CeilDiv(down_.outputs, rows_) * CeilDiv(across_.outputs, cols_) *
           CeilDiv(problem_.groups, kChannels);
}

void Depthwise::Run(int64_t firstTile, int64_t endTile, const ConvSink& sink) const
{
    const int64_t taps = problem_.Depth(), pitch = Reach(across_, cols_) * kChannels, sums = kTilePixels * kChannels;
    const int64_t planes = std::max(sums, pitch);
    auto* first =
        reinterpret_cast<float*>(ThreadScratch((PatchFloats() + planes + sums + (taps + 1) * kChannels) * kWordBytes));
    float* second = first + PatchFloats();
    const Room room{first, second, second + planes, second + planes + sums, second + planes + sums + taps * kChannels};
    std::vector<int64_t> offsets(taps);
    for (int64_t tap = 0; tap < taps; ++tap)
        offsets[tap] = tap / across_.taps * down_.dilation * pitch + tap % across_.taps * across_.dilation * kChannels;

    const int64_t blocks = CeilDiv(problem_.groups, kChannels), along = CeilDiv(across_.outputs, cols_),
                  below = CeilDiv(down_.outputs, rows_);
    for (int64_t tile = firstTile; tile < endTile; ++tile) {
        const int64_t channel = tile % blocks * kChannels, channels = std::min(kChannels, problem_.groups - channel);
        const int64_t col = tile / blocks % along * cols_, row = tile / blocks / along % below * rows_,
                      image = tile / blocks / along / below;
        const GemmTile outputs{row, col, std::min(rows_, down_.outputs - row), std::min(cols_, across_.outputs - col)};
        Stage(room, image, channel, channels, outputs);
        for (int64_t y = 0; y < outputs.rows; ++y) {
            ActiveElementwise().depthwise({room.sums + y * outputs.cols * kChannels, outputs.cols,
                                           room.patch + y * down_.stride * pitch, across_.stride * kChannels,
                                           offsets.data(), taps, room.weights, room.start, channels});
        }
        Deliver(room, image, {row * across_.outputs + col, channel, outputs.rows * outputs.cols, channels}, sink);
    }
}

void Depthwise::Stage(const Room& room, int64_t image, int64_t channel, int64_t channels, const GemmTile& outputs) const
{
    const DType type = problem_.input;
    const int64_t taps = problem_.Depth(), all = problem_.groups, width = Reach(across_, cols_),
                  plane = down_.extent * across_.extent;
    std::fill_n(room.weights, (taps + 1) * kChannels, 0);
    Load({room.weights, taps, channels, kChannels}, {At(problem_.filter, type, channel * taps), type, 1, taps});
    if (problem_.bias != nullptr && type != DType::Int8)
        std::copy_n(static_cast<const float*>(problem_.bias) + channel, channels, room.start);

    const int64_t left = outputs.col * across_.stride - across_.before;
    const int64_t first = std::clamp<int64_t>(-left, 0, width), end = std::clamp(across_.extent - left, first, width);
    for (int64_t row = 0; row < Reach(down_, outputs.rows); ++row) {
        float* dst = room.patch + row * width * kChannels;
        const int64_t y = outputs.row * down_.stride - down_.before + row, pixel = y * across_.extent + left + first;
        const int64_t count = y < 0 || y >= down_.extent ? 0 : end - first;
        std::fill_n(dst, (channels < kChannels ? width : first) * kChannels, 0);
        std::fill(dst + (first + count) * kChannels, dst + width * kChannels, 0);
        if (count == 0) continue;
        if (problem_.windows.channelsLast) {
            Load({dst + first * kChannels, count, channels, kChannels},
                 {At(problem_.windows.data, type, (image * plane + pixel) * all + channel), type, all, 1});
        } else {
            Load({room.planes, channels, count, count},
                 {At(problem_.windows.data, type, (image * all + channel) * plane + pixel), type, plane, 1});
            Transpose(dst + first * kChannels, kChannels, room.planes, count, channels, count, kWordBytes);
        }
    }
}

/// `part` is pixels by channels.
void Depthwise::Deliver(const Room& room, int64_t image, const GemmTile& part, const ConvSink& sink) const
{
    const bool integers = problem_.input == DType::Int8, turns = !problem_.windows.channelsLast;
    Tile sums{room.sums, part.rows, part.cols, kChannels};
    if (integers) Store({sums.data, DType::Int32, kChannels, 1}, sums);
    if (integers && problem_.bias != nullptr) {
        const auto* bias = static_cast<const uint32_t*>(problem_.bias) + part.col;
        auto* values = reinterpret_cast<uint32_t*>(sums.data);
        for (int64_t row = 0; row < part.rows; ++row, values += kChannels)
            std::transform(bias, bias + part.cols, values, values, std::plus<>());
    }
    if (turns) {
        Transpose(room.planes, part.rows, room.sums, kChannels, part.rows, part.cols, kWordBytes);
        sums = {room.planes, part.cols, part.rows, part.rows};
    }
    const GemmTile at{turns ? part.col : part.row, turns ? part.row : part.col, sums.rows, sums.cols};
    if (problem_.toSink) return sink.take(sink.context, image, at, sums.data, sums.pitch);
    const int64_t pitch = turns ? problem_.Pixels() : problem_.groups;
    void* dst = At(problem_.y, problem_.output, image * problem_.Pixels() * problem_.groups + at.row * pitch + at.col);
    integers ? CopyRows(dst, pitch, sums.data, sums.pitch, sums.rows, sums.cols, kWordBytes, false)
             : Store({dst, problem_.output, pitch, 1}, sums);
}

} // namespace kukri::simd
