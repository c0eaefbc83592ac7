// CATLASS's kernels, each as options of our one GEMM.
#pragma once

#include "kukri/catlass/parts.hpp"

namespace Catlass::Gemm::Kernel {
namespace detail {

/// `Result` is a GemmType.
template <class Block, class Scheduler, class Result, class... More>
class Base {
    using T = typename Block::ElementA;
    using Out = typename Result::Element;
    using Loop = typename Block::DispatchPolicy::template Loop<T>;
    using L1 = typename Block::L1TileShape;
    using L0 = typename Block::L0TileShape;
    // We leave the top 256 bytes of L1 alone, so a tile that would fill it gets half the depth.
    static constexpr bool kFillsL1 = Loop::kL1Stages * (L1::M + L1::N) * L1::K * sizeof(T) == 512 << 10;
    static constexpr int64_t kDepth = kFillsL1 ? L1::K / 2 : L1::K;

public:
    using ArchTag = Arch::AtlasA2;
    using BlockMmad = Block;
    using Native =
        kukri::Gemm<ArchTag, T, kukri::ElementB<typename Block::ElementB>, kukri::ElementC<Out>,
                    kukri::LayoutA<typename Block::LayoutA::template Native<T>>,
                    kukri::LayoutB<typename Block::LayoutB::template Native<T>>,
                    kukri::LayoutC<typename Result::Layout::template Native<Out>>, kukri::L1Tile<L1::M, L1::N, kDepth>,
                    kukri::L0Tile<L0::M, L0::N, kukri::Min(L0::K, kDepth)>, Loop,
                    kukri::Schedule<typename Scheduler::Native>, More...>;

    struct Params {
        KUKRI_HOST_DEVICE Params() {}

        /// For a kernel of your own.
        KUKRI_HOST_DEVICE Params(const GemmCoord& shape, GM_ADDR a, const typename Block::LayoutA& ofA, GM_ADDR b,
                                 const typename Block::LayoutB& ofB, GM_ADDR c, const typename Result::Layout& ofC)
        {
            native.shape = shape.sides;
            native.a = {(const __gm__ T*)a, ofA.ld};
            native.b = {(const __gm__ T*)b, ofB.ld};
            native.c = {(__gm__ Out*)c, ofC.ld};
        }

        typename Native::Arguments native{};
    };

    KUKRI_DEVICE void operator()(const Params& params) const { typename Native::Kernel{}(params.native); }

protected:
    template <class Arguments>
    KUKRI_HOST_DEVICE static Params Dense(const Arguments& args, GM_ADDR result)
    {
        const GemmCoord& shape = args.problemShape;
        return {shape,
                args.ptrA,
                Block::LayoutA::template MakeLayout<T>(shape.m(), shape.k()),
                args.ptrB,
                Block::LayoutB::template MakeLayout<T>(shape.k(), shape.n()),
                result,
                Result::Layout::template MakeLayout<Out>(shape.m(), shape.n())};
    }

    template <class Expression>
    KUKRI_HOST_DEVICE static Params Fused(Params params, const Expression& epilogue, GM_ADDR workspace)
    {
        params.native.epilogue = epilogue;
        // The caller has asked for its size, and does not pass it.
        params.native.workspace = {workspace, workspace == nullptr ? 0 : SIZE_MAX};
        return params;
    }
};

struct EpilogueArguments {
    GemmCoord problemShape;
    size_t elementSize; ///< of C, which never reaches memory here
    GM_ADDR ptrA;
    GM_ADDR ptrB;
    GM_ADDR ptrD;
};

using Sums = kukri::Product<0>;
template <class Epilogue>
using OfD = kukri::InputArray<typename Epilogue::D::Element>;

template <class Epilogue>
KUKRI_HOST_DEVICE auto Dequantized(GM_ADDR scale, GM_ADDR tokenScale, const GemmCoord& shape)
{
    return Sums{} * kukri::PerColumn((__gm__ typename Epilogue::Scale*)scale, shape.n()) *
           kukri::PerRow((__gm__ typename Epilogue::TokenScale*)tokenScale, shape.m());
}

} // namespace detail

template <class Block, class Epilogue, class Scheduler>
struct BasicMatmul : detail::Base<Block, Scheduler, GemmType<typename Block::ElementC, typename Block::LayoutC>> {
    static_assert(std::is_void_v<Epilogue>, "Kukri: the epilogue of BasicMatmul is void");

    struct Arguments {
        GemmCoord problemShape;
        GM_ADDR ptrA;
        GM_ADDR ptrB;
        GM_ADDR ptrC;
    };

    KUKRI_HOST_DEVICE static auto ToUnderlyingArguments(const Arguments& args, GM_ADDR /*workspace*/)
    {
        return BasicMatmul::Dense(args, args.ptrC);
    }
};

template <class Block, class Epilogue, class Scheduler>
using BasicMatmulPreload = BasicMatmul<Block, Epilogue, Scheduler>;

// The design template's spellings.
template <class Block, class Epilogue, class Scheduler>
using BasicMatmulKernel = BasicMatmul<Block, Epilogue, Scheduler>;
template <class Block, class Epilogue, class Scheduler>
using PreloadMatmulKernel = BasicMatmulPreload<Block, Epilogue, Scheduler>;

template <class Block, class Epilogue, class Scheduler>
struct MatmulActivation : detail::Base<Block, Scheduler, typename Epilogue::D,
                                       kukri::Epilogue<decltype(Epilogue::Op::Of(detail::Sums{}))>> {
    using Arguments = detail::EpilogueArguments;

    KUKRI_HOST_DEVICE static auto ToUnderlyingArguments(const Arguments& args, GM_ADDR workspace)
    {
        return MatmulActivation::Fused(MatmulActivation::Dense(args, args.ptrD), Epilogue::Op::Of(detail::Sums{}),
                                       workspace);
    }
};

template <class Block, class Epilogue, class Scheduler>
struct MatmulEpilogue
    : detail::Base<Block, Scheduler, typename Epilogue::D,
                   kukri::Epilogue<decltype(Epilogue::Op::Of(detail::Sums{}, detail::OfD<Epilogue>{}))>> {
    using Arguments = detail::EpilogueArguments;

    KUKRI_HOST_DEVICE static auto ToUnderlyingArguments(const Arguments& args, GM_ADDR workspace)
    {
        const auto x = kukri::Input((__gm__ typename Epilogue::D::Element*)args.ptrD,
                                    {args.problemShape.m(), args.problemShape.n()});
        return MatmulEpilogue::Fused(MatmulEpilogue::Dense(args, args.ptrD), Epilogue::Op::Of(detail::Sums{}, x),
                                     workspace);
    }
};

template <class Block, class Epilogue, class Scheduler, uint32_t kWorkspaceStages>
struct QuantMatmulMultiStageWorkspace
    : detail::Base<Block, Scheduler, typename Epilogue::D,
                   kukri::Epilogue<decltype(detail::Dequantized<Epilogue>(nullptr, nullptr, {}))>> {
    struct Arguments {
        GemmCoord problemShape;
        uint32_t aicCoreNum;
        GM_ADDR ptrA;
        GM_ADDR ptrB;
        GM_ADDR ptrScale;
        GM_ADDR ptrPerTokenScale;
        GM_ADDR ptrD;
    };

    KUKRI_HOST_DEVICE static auto ToUnderlyingArguments(const Arguments& args, GM_ADDR workspace)
    {
        using Self = QuantMatmulMultiStageWorkspace;
        return Self::Fused(Self::Dense(args, args.ptrD),
                           detail::Dequantized<Epilogue>(args.ptrScale, args.ptrPerTokenScale, args.problemShape),
                           workspace);
    }
};

} // namespace Catlass::Gemm::Kernel
