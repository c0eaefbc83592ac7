// A whole convolution in one launch, for use inside a kernel of your own.
#pragma once

#include "kukri/conv/cpu_conv.hpp"
#ifdef KUKRI_ARCH
#include "kukri/conv/cube_conv.hpp"
#include "kukri/conv/cube_filter.hpp"
#endif

namespace kukri {

/// The images are NHWC and the filter is plain. It checks nothing. On A2 it needs `__mix__(1, 2)`, and the tiling,
/// cores and workspace that a `ConvTiler` chose.
template <class ArchTag, class T, class Expression = Product<0>, class Out = DefaultOutput<T>>
struct ConvolutionKernel {
    using Params = ConvArguments<T, Out, std::decay_t<Expression>>;
    using Fusion = detail::FusionOf<std::decay_t<Expression>, Matrix<Out>, false, Beside<>>;

    KUKRI_DEVICE void operator()(const Params& args) const
    {
        KUKRI_PROBE(*this);
        Run(args, ArchTag{});
    }

private:
    static void Run(const Params& args, Arch::Cpu /*arch*/)
    {
        using Core = ThisCore<Arch::Cpu>;
        using Kernel = detail::CpuConvKernel<T, Fusion, Params>;
        const simd::ConvPlan plan = Kernel::PlanOf(args, static_cast<int>(Core::Count()));
        if (Core::Index() < plan.Workers()) Kernel{}({args, plan});
    }

#ifdef KUKRI_ARCH
    KUKRI_DEVICE static void Run(Params args, Arch::Npu /*arch*/)
    {
        const detail::Bundles bundles(args.shape, sizeof(T));
        const int64_t elements = args.shape.outChannels * bundles.pitch;
        auto* packed = (__gm__ T*)args.workspace.data;
        if (bundles.HasZeros()) {
            const auto zeros = Save(Output(packed, {elements}), 0.0F);
            ElementwiseKernel<ArchTag, std::decay_t<decltype(zeros)>>{}({zeros, {elements}});
            AwaitAllCores();
        }
        if (ThisCore<ArchTag>::HasVectorUnit())
            detail::PackFilterKernel<ArchTag, T>{}({args.shape, args.filter.data, packed});
        AwaitAllCores();
        args.filter.data = packed;
        args.workspace.data += bundles.PackedBytes(args.shape, sizeof(T));
        detail::CubeConvKernel<T, Fusion, Params>{}(args);
    }
#endif
};

} // namespace kukri
