// C = A * B + bias, from one description:
//
//     using Matmul = kukri::Gemm<kukri::Arch::AtlasA2, half, kukri::LayoutB<kukri::ColumnMajor>>;
//     kukri::Status status = Matmul{}({{m, n, k}, a, b, c});
//
// The builder fills in every option that is left out, and assembles the layers. They can be named directly too.
#pragma once

#include "kukri/gemm/block/block_mmad.hpp"
#include "kukri/gemm/device/device_gemm.hpp"
#include "kukri/gemm/kernel/gemm_kernel.hpp"
#include "kukri/gemm/scheduler/swizzle.hpp"

namespace kukri {
namespace detail {

using GemmKeys = KeySet<key::ElementB, key::ElementC, key::LayoutA, key::LayoutB, key::LayoutC, key::Bias, key::L1Tile,
                        key::L0Tile, key::MainLoop, key::Schedule, Beside<>>;

template <class... Options>
struct OptionRules {
    static void Report()
    {
        static_assert(
            GemmKeys::kKnows<Options...>,
            "Kukri: the options of Gemm are ElementB, ElementC, LayoutA, LayoutB, LayoutC, Bias, L1Tile, L0Tile, "
            "RuntimeTiles, MainLoop (which holds the stages and UnitFlag), Schedule and Beside");
        static_assert(GemmKeys::kOnceEach<Options...>, "Kukri: an option of Gemm is given twice");
        static_assert(!kIsOneOf<RuntimeTiles, Options...> || GemmKeys::kUses<key::L0Tile, Options...> == 0,
                      "Kukri: with RuntimeTiles, the L0 tile comes with the arguments too");
    }
};

template <class... Options>
struct CheckedOptions {
    using Checked = Require<false, OptionRules<Options...>>;

    template <class Default>
    using Option = Pick<Default, Options...>;
    template <class Default>
    using Type = typename Option<Default>::Type;
};

template <class ArchTag, class T, class Chosen>
using BuiltBlock =
    BlockMmad<ArchTag, typename Chosen::template Option<MainLoop<>>, typename Chosen::template Option<L1Tile<0, 0, 0>>,
              typename Chosen::template Option<L0Tile<0, 0, 0>>,
              Matrix<T, typename Chosen::template Type<LayoutA<RowMajor>>>,
              Matrix<typename Chosen::template Type<ElementB<T>>, typename Chosen::template Type<LayoutB<RowMajor>>>,
              Matrix<typename Chosen::template Type<ElementC<DefaultOutput<T>>>,
                     typename Chosen::template Type<LayoutC<RowMajor>>>,
              typename Chosen::template Type<Bias<void>>, typename Chosen::template Option<Beside<>>>;

} // namespace detail

/// T is the element type of A, and unless the options say otherwise of B and C (int32_t for int8_t).
template <class ArchTag, class T, class... Options>
using Gemm = DeviceGemm<GemmKernel<detail::BuiltBlock<ArchTag, T, detail::CheckedOptions<Options...>>,
                                   typename detail::CheckedOptions<Options...>::template Type<Schedule<Swizzle<>>>>>;

} // namespace kukri
