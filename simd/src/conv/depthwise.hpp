// A convolution with one channel in each group. A tile's patch of the image becomes floats with the channels last and
// the padding filled in, so one loop serves every type and layout.
#pragma once

#include "kukri/simd/convolution.hpp"

namespace kukri::simd {

class Depthwise {
public:
    explicit Depthwise(const ConvProblem& problem);

    /// Whether the problem is depthwise, with sums that floats hold exactly if they are integers.
    static bool Takes(const ConvProblem& problem);
    /// Whether a patch is small, which a wide dilation prevents.
    bool Fits() const;

    int64_t Tiles() const;
    void Run(int64_t firstTile, int64_t endTile, const ConvSink& sink) const;

private:
    struct Room;

    int64_t PatchFloats() const;
    void Stage(const Room& room, int64_t image, int64_t channel, int64_t channels, const GemmTile& outputs) const;
    void Deliver(const Room& room, int64_t image, const GemmTile& part, const ConvSink& sink) const;

    const ConvProblem& problem_;
    const WindowAxis &down_, &across_;
    int64_t rows_, cols_; // of outputs in a tile
};

} // namespace kukri::simd
