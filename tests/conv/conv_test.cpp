// Convolution against plain loops, on the CPU with each instruction set and on the virtual NPU. The values are small
// whole numbers, so every sum is exact and only the last rounding counts.
#include <gmock/gmock.h>

#include <random>

#include "kukri/conv/convolution.hpp"
#include "support/sampling.hpp"

namespace kukri::test {
namespace {

using Random = std::mt19937;
using testing::HasSubstr;

int64_t OneOf(Random& random, const std::vector<int64_t>& values) { return values[random() % values.size()]; }

Slide DrawSlide(Random& random)
{
    Slide slide{OneOf(random, {1, 2, 7, 12, 19}),
                OneOf(random, {1, 1, 2, 3, 3, 5}),
                OneOf(random, {1, 1, 1, 2, 3}),
                {OneOf(random, {0, 0, 1, 1, 4}), OneOf(random, {0, 0, 1, 3})},
                OneOf(random, {1, 1, 1, 2})};
    slide.extent += Max(slide.Reach() - slide.Padded(), 0);
    return slide;
}

ConvShape DrawShape(Random& random)
{
    const int64_t groups = OneOf(random, {1, 1, 1, 2, 5, 35}), kind = OneOf(random, {0, 1, 2, 3, 3, 3});
    const int64_t in = groups > 5 ? OneOf(random, {1, 1, 1, 3}) : OneOf(random, {1, 3, 8, 16, 40, 70});
    const int64_t out = groups > 5 ? OneOf(random, {1, 1, 1, 2}) : OneOf(random, {1, 5, 16, 33, 90});
    ConvShape shape{OneOf(random, {1, 2, 3}),
                    groups * in,
                    groups * out,
                    DrawSlide(random),
                    DrawSlide(random),
                    groups,
                    static_cast<ImageLayout>(random() % 2)};
    if (kind == 0) shape.height = {}, shape.width.extent *= 40;
    if (kind == 1) shape.height = {shape.height.extent}, shape.width = {shape.width.extent};
    return shape;
}

std::string Describe(const ConvShape& shape)
{
    std::string text = Concat(shape.batch, 'x', shape.channels, '>', shape.outChannels, " groups ", shape.groups,
                              shape.ChannelsLast() ? " NHWC" : " NCHW");
    for (const Slide& slide : {shape.height, shape.width})
        text += ' ' + Extents{slide.extent,         slide.taps,          slide.stride,
                              slide.padding.before, slide.padding.after, slide.dilation}
                          .Text();
    return text;
}

template <class T>
std::vector<T> Whole(Random& random, int64_t count, int most)
{
    std::vector<T> values(count);
    for (T& value : values)
        value = static_cast<T>(static_cast<float>(static_cast<int>(random() % (2 * most + 1)) - most));
    return values;
}

template <class ArchTag, class T>
struct Trial {
    using Sum = Accumulator<T>;

    Trial(const ConvShape& given, Random& random)
        : shape(given),
          hostX(Whole<T>(random, shape.batch * shape.channels * shape.InPixels(), sizeof(T) == 1 ? 127 : 3)),
          hostFilter(Whole<T>(random, shape.FilterElements(), sizeof(T) == 1 ? 127 : 3)),
          hostBias(Whole<Sum>(random, random() % 2 * shape.outChannels, 50)),
          x(hostX),
          filter(hostFilter)
    {
        for (Sum& value : hostBias) value += sizeof(T) == 1 ? (1 << 25) + 1 : 0; // which no float holds
        bias = DeviceArray<ArchTag, Sum>(hostBias);
        cores = static_cast<int>(random() % 4);
        if (random() % 2 == 0) packed.emplace(shape, filter.Data());
        if (random() % 3 == 0)
            tiling = {OneOf(random, {5, 16, 64}), OneOf(random, {7, 16, 48}), OneOf(random, {32, 96, 288})};
    }

    int64_t Place(int64_t image, int64_t channel, int64_t channels, int64_t pixel, int64_t pixels) const
    {
        return image * channels * pixels +
               (shape.ChannelsLast() ? pixel * channels + channel : channel * pixels + pixel);
    }

    double Exact(int64_t image, int64_t out, int64_t pixel) const
    {
        const Slide &down = shape.height, &across = shape.width;
        const int64_t in = shape.channels / shape.groups, first = out / (shape.outChannels / shape.groups) * in;
        double sum = hostBias.empty() ? 0 : hostBias[out];
        for (int64_t tap = 0; tap < shape.Taps(); ++tap) {
            const int64_t row =
                pixel / across.Outputs() * down.stride + tap / across.taps * down.dilation - down.padding.before;
            const int64_t col =
                pixel % across.Outputs() * across.stride + tap % across.taps * across.dilation - across.padding.before;
            for (int64_t c = 0; c < in && row >= 0 && row < down.extent && col >= 0 && col < across.extent; ++c) {
                sum +=
                    static_cast<float>(
                        hostX[Place(image, first + c, shape.channels, row * across.extent + col, shape.InPixels())]) *
                    static_cast<float>(hostFilter[Place(out, c, in, tap, shape.Taps())]);
            }
        }
        return sum;
    }

    /// `finish(sum, channel, index)` is the epilogue. The workspace is full of NaN.
    template <class Conv, class Finish, class... Expression>
    void Expect(const Finish& finish, const Expression&... expression) const
    {
        using Out = typename decltype(typename Conv::Arguments{}.MatrixC())::Element;
        SCOPED_TRACE(Concat(Describe(shape), " tiling ", tiling.pixels, ", ", tiling.channels, ", ", tiling.depth,
                            packed ? " packed" : ""));
        const int64_t pixels = shape.OutPixels();
        const DeviceArray<ArchTag, Out> y(shape.batch * shape.outChannels * pixels);
        typename Conv::Arguments args{{shape, x.Data(), filter.Data(), y.Data(), bias.Data(), tiling, cores},
                                      expression...};
        if (packed) args.filter = *packed;
        const DeviceArray<ArchTag, uint8_t> workspace(std::vector<uint8_t>(Conv::GetWorkspaceSize(args), 0xFF));
        args.workspace = {workspace.Data(), workspace.Size()};
        const Status status = Conv{}(args);
        ASSERT_TRUE(status.Ok()) << status.Message();
        const std::vector<Out> result = y.ToHost();
        for (int64_t i = 0; i < static_cast<int64_t>(result.size()); ++i) {
            const int64_t image = i / pixels / shape.outChannels, out = i / pixels % shape.outChannels;
            const int64_t index = Place(image, out, shape.outChannels, i % pixels, pixels);
            const auto wanted =
                static_cast<Out>(static_cast<Accumulator<Out>>(finish(Exact(image, out, i % pixels), out, index)));
            ASSERT_EQ(static_cast<Accumulator<Out>>(result[index]), static_cast<Accumulator<Out>>(wanted))
                << image << ", " << out << ", " << i % pixels;
        }
    }

    void ExpectPlain() const
    {
        Expect<Convolution<ArchTag, T>>([](double sum, int64_t, int64_t) { return sum; });
    }

    ConvShape shape;
    std::vector<T> hostX, hostFilter;
    std::vector<Sum> hostBias;
    DeviceArray<ArchTag, T> x, filter;
    DeviceArray<ArchTag, Sum> bias{size_t{0}};
    std::optional<PackedFilter<ArchTag, T>> packed;
    ConvTiling tiling;
    int cores = 0;
};

template <class ArchTag>
void Sample(Random& random, int rounds)
{
    for (int round = 0; round < rounds && !testing::Test::HasFailure(); ++round) {
        Trial<ArchTag, half>(DrawShape(random), random).ExpectPlain();
        Trial<ArchTag, bfloat16_t>(DrawShape(random), random).ExpectPlain();
        Trial<ArchTag, float>(DrawShape(random), random).ExpectPlain();
        Trial<ArchTag, int8_t>(DrawShape(random), random).ExpectPlain();
    }
}

template <class ArchTag>
using Conv = testing::Test;
using Architectures = testing::Types<Arch::Cpu, Arch::Npu>;
TYPED_TEST_SUITE(Conv, Architectures, );

TYPED_TEST(Conv, RandomCases)
{
    Random random(0);
    Sample<TypeParam>(random, Rounds(50));
}

TEST(CpuConv, EachInstructionSet)
{
    ForEachIsa([] {
        Random random(1);
        Sample<Arch::Cpu>(random, 15);
    });
}

TYPED_TEST(Conv, LargeFiltersDeepChannelsAndEmptyShapes)
{
    const Slide three{9, 3, 1, 1}, wide{33, 31, 1, 15}, patches{64, 32, 32}, atrous{40, 3, 1, 36, 36};
    const ConvShape shapes[] = {{1, 600, 270, three, three},
                                {1, 3, 3, wide, wide, 3},
                                {1, 3, 20, patches, patches},
                                {1, 40, 8, atrous, atrous},
                                {1, 2, 2, {300, 3, 7, 100, 100}, {300, 3, 1, 100, 100}, 2},
                                {1, 2, 3, {2}, {70000, 2}},
                                {0, 4, 4, three, three},
                                {2, 4, 0, three, three}};
    Random random(2);
    for (ConvShape shape : shapes) {
        for (const ImageLayout layout : {ImageLayout::Nchw, ImageLayout::Nhwc}) {
            if (shape.height.extent == 300 && !std::is_same_v<TypeParam, Arch::Cpu>)
                continue; // its window overflows L1
            shape.layout = layout;
            Trial<TypeParam, half> trial(shape, random);
            trial.tiling = {};
            trial.ExpectPlain();
        }
    }
}

TYPED_TEST(Conv, Epilogues)
{
    Random random(3);
    for (int round = 0; round < 30; ++round) {
        const ConvShape shape = DrawShape(random);
        const std::vector<float> scales = Whole<float>(random, shape.outChannels, 2);
        const std::vector<half> residuals = Whole<half>(random, shape.batch * shape.outChannels * shape.OutPixels(), 9);
        const DeviceArray<TypeParam, float> scale(scales);
        const DeviceArray<TypeParam, half> residual(residuals);
        const Trial<TypeParam, half> trial(shape, random);
        const auto block = Relu(acc * PerChannel(scale.Data(), shape) + LikeResult(residual.Data(), shape));
        trial.template Expect<Convolution<TypeParam, half, ElementC<float>, Epilogue<decltype(block)>>>(
            [&](double sum, int64_t channel, int64_t index) {
                return std::max(sum * scales[channel] + static_cast<float>(residuals[index]), 0.0);
            },
            block);
        trial.template Expect<Convolution<TypeParam, half, Epilogue<decltype(Relu(acc))>>>(
            [](double sum, int64_t, int64_t) { return std::max(sum, 0.0); });
    }
}

template <class ArchTag, class Spoil>
std::string Refusal(const Spoil& spoil)
{
    const Slide side{8, 3};
    const DeviceArray<ArchTag, half> x(4 * 64), filter(std::vector<half>(6 * 4 * 9, 0.0F)), y(6 * 36);
    typename Convolution<ArchTag, half>::Arguments args{{{1, 4, 6, side, side}, x.Data(), filter.Data(), y.Data()}};
    const PackedFilter<ArchTag, half> packed(args.shape, filter.Data());
    spoil(args, packed);
    return Convolution<ArchTag, half>{}(args).Message();
}

TYPED_TEST(Conv, EachMistakeIsNamed)
{
    using Arguments = ConvOperands<half, half>;
    const std::pair<void (*)(Arguments&), const char*> mistakes[] = {
        {[](Arguments& args) { args.shape.groups = 4; }, "6 output channels, which 4 groups do not divide"},
        {[](Arguments& args) { args.shape.width.dilation = 4; },
         "in width, the filter spans 9, which is larger than the 8"},
        {[](Arguments& args) { args.shape.height.stride = 0; }, "in height, the stride is 0"},
        {[](Arguments& args) { args.shape.height.padding = -1; }, "the padding is -1"},
        {[](Arguments& args) { args.shape.batch = INT64_MAX; }, "more than 2^56"},
        {[](Arguments& args) { args.filter = nullptr; }, "the filter is null"},
        {[](Arguments& args) { args.x = args.y.data; }, "overlaps"},
        {[](Arguments& args) { args.tiling.depth = -1; }, "a depth of -1"}};
    for (const auto& mistake : mistakes)
        EXPECT_THAT(Refusal<TypeParam>([&](Arguments& args, const auto&) { mistake.first(args); }),
                    HasSubstr(mistake.second));
    const auto otherLayout = [](Arguments& args, const auto& packed) {
        args.filter = packed, args.shape.layout = ImageLayout::Nhwc;
    };
    EXPECT_THAT(Refusal<TypeParam>(otherLayout), HasSubstr("packed as 6x4x3x3 in 1 groups for NCHW"));
}

TEST(CubeConv, StatesItsLimits)
{
    const auto refusal = [](const auto& spoil) {
        return Refusal<Arch::Npu>([&](auto& args, const auto&) { spoil(args); });
    };
    EXPECT_THAT(refusal([](auto& args) { args.shape.width.stride = 64; }), HasSubstr("strides up to 63"));
    EXPECT_THAT(refusal([](auto& args) {
                    args.workspace = {args.y.data, 32};
                }),
                HasSubstr("the workspace has 32 bytes"));
    const Slide wide{300, 3, 1, 0, 100};
    EXPECT_THAT(ConvTiler({{1, 1, 1, wide, wide}}, 1).CheckShape().Message(), HasSubstr("more than L1 holds"));
}

} // namespace
} // namespace kukri::test
