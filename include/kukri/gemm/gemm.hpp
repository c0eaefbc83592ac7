// C = A * B + bias, from one description:
//
//     using Matmul = kukri::Gemm<kukri::Arch::AtlasA2, half, kukri::LayoutB<kukri::ColumnMajor>>;
//     kukri::Status status = Matmul{}({{m, n, k}, a, b, c});
//
// The builder fills in every option that is left out, and assembles the layers. They can be named directly too.
#pragma once

#include "kukri/gemm/block/block_mmad.hpp"
#include "kukri/gemm/device/device_gemm.hpp"
#include "kukri/gemm/kernel/fused_kernel.hpp"
#include "kukri/gemm/kernel/gemm_kernel.hpp"
#include "kukri/gemm/scheduler/swizzle.hpp"

namespace kukri {
namespace detail {

using GemmKeys = KeySet<key::ElementB, key::ElementC, key::LayoutA, key::LayoutB, key::LayoutC, key::Bias, key::L1Tile,
                        key::L0Tile, key::MainLoop, key::Schedule, key::Epilogue, key::Mask, Beside<>>;

template <class... Options>
struct OptionRules {
    static void Report()
    {
        static_assert(
            GemmKeys::kKnows<Options...>,
            "Kukri: the options of Gemm are ElementB, ElementC, LayoutA, LayoutB, LayoutC, Bias, L1Tile, L0Tile, "
            "RuntimeTiles, MainLoop (which holds the stages and UnitFlag), Schedule, Epilogue, Masked and Beside");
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

template <class ArchTag, class T, class Chosen, class Out>
using BuiltBlock =
    BlockMmad<ArchTag, typename Chosen::template Option<MainLoop<>>, typename Chosen::template Option<L1Tile<0, 0, 0>>,
              typename Chosen::template Option<L0Tile<0, 0, 0>>,
              Matrix<T, typename Chosen::template Type<LayoutA<RowMajor>>>,
              Matrix<typename Chosen::template Type<ElementB<T>>, typename Chosen::template Type<LayoutB<RowMajor>>>,
              Matrix<Out, typename Chosen::template Type<LayoutC<RowMajor>>>,
              typename Chosen::template Type<Bias<void>>, typename Chosen::template Option<Beside<>>>;

template <class ArchTag, class T, class... Options>
class KernelBuilder {
    using Chosen = CheckedOptions<Options...>;
    using Out = typename Chosen::template Type<ElementC<DefaultOutput<T>>>;
    using Scheduler = typename Chosen::template Type<Schedule<Swizzle<>>>;
    using Expression = typename Chosen::template Type<Epilogue<Product<0>>>;
    static constexpr bool kMasked = kIsOneOf<Masked, Options...>;

    static constexpr auto Choose()
    {
        if constexpr (kMasked || GemmKeys::kUses < key::Epilogue, Options... >> 0) {
            using Block = BuiltBlock<ArchTag, T, Chosen, Accumulator<T>>;
            using Fusion = FusionOf<Expression, Out, kMasked, typename Chosen::template Option<Beside<>>>;
            return static_cast<FusedGemmKernel<Block, Scheduler, Fusion>*>(nullptr);
        } else {
            return static_cast<GemmKernel<BuiltBlock<ArchTag, T, Chosen, Out>, Scheduler>*>(nullptr);
        }
    }

public:
    using Type = std::remove_pointer_t<decltype(Choose())>;
};

} // namespace detail

/// T is the element type of A, and unless the options say otherwise of B and C (int32_t for int8_t).
template <class ArchTag, class T, class... Options>
using Gemm = DeviceGemm<typename detail::KernelBuilder<ArchTag, T, Options...>::Type>;

} // namespace kukri
