// The cases, and what each element of the result should be in fp64.
#include "kukri/ops/reference.hpp"

using namespace kukri::ops;

KUKRI_TEST(my_operator, test)
{
    // Square images and filters, with the padding that keeps the size.
    test.sizes = {"batch", "side", "channels", "out_channels", "filter"};
    test.usual = "4x28x128x128x3";
    test.cases = {"1x1x1x1x1", "2x9x3x20x5", "1x14x64x70x3"};
    test.operations = [](const Sizes& size) {
        const double taps = std::pow(size.at("side") * size.at("filter"), 2);
        return 2 * taps * size.at("batch") * size.at("channels") * size.at("out_channels");
    };
    test.problem = [](const Sizes& size, DType type) {
        const auto squares = [&](const char* count, const char* side) {
            return TensorDesc::Dense(type, {size.at(count), size.at(side), size.at(side), size.at("channels")});
        };
        const TensorDesc bias = TensorDesc::Dense(type, {size.at("out_channels")});
        const Dims padding{(size.at("filter") - 1) / 2, size.at("filter") / 2};
        return Problem{{squares("batch", "side"), squares("out_channels", "filter"), bias},
                       {{"padding", Dims{padding[0], padding[1], padding[0], padding[1]}}}};
    };
    test.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output, int64_t index) {
        const TensorRef x = InputOf(problem, inputs, 0), w = InputOf(problem, inputs, 1);
        const int64_t side = x.desc.shape[1], channels = x.desc.shape[3], filter = w.desc.shape[1];
        const int64_t out = index % w.desc.shape[0], pixel = index / w.desc.shape[0],
                      depth = filter * filter * channels;
        const Expected sum = Summed(InputOf(problem, inputs, 2).At(out), depth, [&](int64_t i) {
            const int64_t down = i / channels / filter - (filter - 1) / 2,
                          across = i / channels % filter - (filter - 1) / 2;
            const int64_t row = pixel / side % side + down, col = pixel % side + across;
            if (row < 0 || row >= side || col < 0 || col >= side) return 0.0;
            return x.At((pixel + down * side + across) * channels + i % channels) * w.At(out * depth + i);
        });
        const auto swish = [&](double value) { return value / (1 + std::exp(-problem.Get<double>("beta") * value)); };
        return Rounded(output, Applied(sum, swish));
    };
}
