// Instantiates every kernel for one format. This is the header that a file of isa/ includes.
#pragma once

#include "kernels/attention.hpp"
#include "kernels/band.hpp"
#include "kernels/chain.hpp"
#include "kernels/depthwise.hpp"
#include "kernels/dots.hpp"
#include "kernels/few_queries.hpp"
#include "kernels/formats.hpp"
#include "kernels/quantized.hpp"
#include "kernels/rotary.hpp"
#include "kernels/rows.hpp"

namespace kukri::simd {

template <class Format>
int64_t Spin(int64_t rounds)
{
    using Isa = typename Format::Isa;
    using Arithmetic = typename Format::Arithmetic;
    constexpr int kChains = Isa::kRegisters * 3 / 4;
    typename Arithmetic::Sum sums[kChains] = {};
    typename Isa::Words operand{};
    for (int64_t round = 0; round < rounds; ++round) {
        KUKRI_UNROLL
        for (int half = 0; half < 2; ++half) {
            KUKRI_UNROLL
            for (int i = half; i < kChains; i += 2) {
                Isa::Hide(operand);
                sums[i] = Arithmetic::Step(sums[i], operand, operand);
                Isa::Hide(sums[i]);
            }
        }
    }
    return rounds * kChains * Isa::kLanes * Format::kValuesPerWord * 2;
}

template <class Format>
constexpr AttentionKernels MakeAttentionKernels()
{
    if constexpr (Format::Arithmetic::kFloat) {
        using Loops = PanelAttention<Format>;
        return {&Loops::Stage, &Loops::Score, &Loops::Hide, &Loops::Absorb};
    } else {
        return {};
    }
}

template <class Format>
constexpr KernelSet MakeKernelSet()
{
    using Isa = typename Format::Isa;
    return {Isa::kLanes,
            Isa::kLanes * Isa::kPanelVectors,
            Format::kValuesPerWord,
            kCopiesX<Format> ? INT64_MAX : 0,
            Format::kWidens,
            Format::Arithmetic::kFlipX != 0,
            &Packer<Format>::Pack,
            &MultiplyBand<Format>,
            &Dots<Format>::Run,
            &Storer<typename Format::Arithmetic>::Store,
            &Spin<Format>,
            MakeAttentionKernels<Format>()};
}

/// The three floating-point types go through the float multiply-add.
template <class Isa, class Int8Format>
constexpr IsaKernels MakeIsaKernels()
{
    using Arithmetic = FloatArithmetic<Isa>;
    using Loops = Elementwise<Isa>;
    using Moves = Transfer<Isa>;
    return {MakeKernelSet<Singles<Arithmetic, Float32Source<Isa>>>(),
            MakeKernelSet<Singles<Arithmetic, Float16Source<Isa>>>(),
            MakeKernelSet<Singles<Arithmetic, BFloat16Source<Isa>>>(),
            MakeKernelSet<Int8Format>(),
            {&Loops::Binary, &Loops::Unary, &Loops::Select, &Loops::KeepWhere, &Loops::Reduce, &Moves::Load,
             &Moves::Store, &Moves::CopyRows, &Moves::Transpose, &ChainLoop<Isa>::Run, &RunRows<Isa>, &Rotate<Isa>,
             &FewQueryAttention<Isa>::Score, &FewQueryAttention<Isa>::Absorb, &Unfolder<Isa>::Columns,
             &DepthwiseLoop<Isa>::Run},
            {Isa::kLanes, &Quantized<Isa>::Dots, &Quantized<Isa>::Widen}};
}

} // namespace kukri::simd
