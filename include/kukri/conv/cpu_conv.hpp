// A convolution on the CPU. The SIMD core multiplies, and hands over each band of sums while it is still in the cache.
#pragma once

#include "kukri/arch/runtime.hpp"
#include "kukri/conv/arguments.hpp"
#include "kukri/gemm/block/block_epilogue.hpp"
#include "kukri/simd/convolution.hpp"

namespace kukri::detail {

/// Without its arrays.
inline simd::ConvProblem CpuProblemOf(const ConvShape& shape, DType input, DType output)
{
    const auto axis = [](const Slide& slide) {
        return simd::WindowAxis{slide.extent, slide.Outputs(), slide.taps,
                                slide.stride, slide.dilation,  slide.padding.before};
    };
    return {{nullptr, axis(shape.height), axis(shape.width), shape.channels / shape.groups, shape.channels,
             shape.ChannelsLast()},
            shape.batch,
            shape.groups,
            shape.outChannels,
            input,
            output,
            nullptr};
}

inline simd::GemmTuning CpuTuningOf(const ConvTiling& tiling, int threads)
{
    return {threads, tiling.pixels, tiling.channels, tiling.depth};
}

template <class T, class Fusion, class Arguments>
struct CpuConvKernel {
    struct Params {
        const Arguments& args;
        const simd::ConvPlan& plan;
    };

    static simd::ConvPlan PlanOf(const Arguments& args, int threads)
    {
        simd::ConvProblem problem = CpuProblemOf(args.shape, DTypeOf<T>(), DTypeOf<typename Fusion::Out>());
        problem.windows.data = (const void*)args.x.data;
        problem.filter = (const void*)args.filter.data;
        problem.packed = args.filter.panels;
        problem.bias = (const void*)args.bias.data;
        problem.y = (void*)args.y.data;
        problem.toSink = !kDirect;
        return {problem, CpuTuningOf(args.tiling, threads)};
    }

    void operator()(const Params& params) const
    {
        const auto worker = static_cast<int>(ThisCore<Arch::Cpu>::Index());
        if constexpr (kDirect) {
            params.plan.Run(worker, {});
        } else {
            constexpr int64_t kElements = Epilogue::Unit::MostElements(Fusion::kNeeds);
            typename Epilogue::Unit unit(Fusion::kNeeds, kElements);
            const Finisher finisher{{params.args, unit, kElements},
                                    params.args.shape.outChannels * params.args.shape.OutPixels()};
            params.plan.Run(worker, {Finish, &finisher});
        }
    }

private:
    using Sum = Accumulator<T>;
    using Epilogue = BlockEpilogue<Arch::Cpu, Fusion, Arguments>;
    static constexpr bool kDirect = Fusion::kIdentity && kIsOneOf<typename Fusion::Out, Sum, DefaultOutput<T>>;

    struct Finisher {
        Epilogue epilogue;
        int64_t imageElements;
    };

    static void Finish(const void* context, int64_t image, const simd::GemmTile& part, const void* sums, int64_t pitch)
    {
        const auto& [epilogue, imageElements] = *static_cast<const Finisher*>(context);
        epilogue(
            Task{{part.row, part.col, part.rows, part.cols}, 0, 0, {0, 0, image * imageElements}, {0, 0, 0, image}},
            SumsAt<Sum>{{{(const __gm__ Sum*)sums, pitch, 1}}});
    }
};

} // namespace kukri::detail
