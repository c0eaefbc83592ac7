// The end of a residual block: a 3x3 convolution with a packed filter, a scale for each channel, the shortcut, and
// ReLU.
#include "support.hpp"

using namespace kukri;
using namespace example;

void Run()
{
    constexpr int64_t kSide = 14, kChannels = 24, kElements = kSide * kSide * kChannels;
    const std::vector<half> hostX = Random<half>(kElements, 1), hostFilter = Random<half>(kChannels * 9 * kChannels, 2);
    const std::vector<float> hostScale = Random<float>(kChannels, 3);
    const Array<half> x(hostX), plain(hostFilter), y(kElements);
    const Array<float> scale(hostScale);

    const Slide side{kSide, /*taps=*/3, /*stride=*/1, /*padding=*/1};
    const ConvShape shape{1, kChannels, kChannels, side, side, /*groups=*/1, ImageLayout::Nhwc};
    const PackedFilter<Target, half> filter(shape, plain.Data());
    const auto block = Relu(acc * PerChannel(scale.Data(), shape) + LikeResult(x.Data(), shape));
    Convolution<Target, half, Epilogue<decltype(block)>>{}({{shape, x.Data(), filter, y.Data()}, block})
        .ThrowIfFailed();

    Compare("residual block", y, [&](int64_t i) {
        double sum = 0;
        for (int64_t k = 0; k < 9 * kChannels; ++k) {
            const int64_t row = i / kChannels / kSide + k / kChannels / 3 - 1,
                          col = i / kChannels % kSide + k / kChannels % 3 - 1;
            if (Min(row, col) < 0 || Max(row, col) >= kSide) continue;
            sum += double{float(hostX[(row * kSide + col) * kChannels + k % kChannels])} *
                   float(hostFilter[i % kChannels * 9 * kChannels + k]);
        }
        return std::max(sum * hostScale[i % kChannels] + float(hostX[i]), 0.0);
    });
}

int main() { return Main(Run); }
