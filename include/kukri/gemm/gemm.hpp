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

namespace kukri {
namespace detail {

using GemmKeys = KeySet<key::ElementB, key::ElementC, key::LayoutA, key::LayoutB, key::LayoutC, key::Bias, key::L1Tile,
                        key::L0Tile, key::MainLoop, key::Schedule, key::Prologue, key::Epilogue, key::Mask, Beside<>>;

template <class... Options>
struct OptionRules {
    static void Report()
    {
        static_assert(
            GemmKeys::kKnows<Options...>,
            "Kukri: the options of Gemm are ElementB, ElementC, LayoutA, LayoutB, LayoutC, Bias, L1Tile, L0Tile, "
            "RuntimeTiles, MainLoop (which holds the stages and UnitFlag), Schedule, Prologue, Epilogue, Masked and "
            "Beside");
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
};

template <class ArchTag, class T, class... Options>
class KernelBuilder {
    using Chosen = CheckedOptions<Options...>;
    template <class Default>
    using Option = typename Chosen::template Option<Default>;
    template <class Default>
    using TypeOf = typename Option<Default>::Type;

    using Before = TypeOf<Prologue<NoPrologue>>;
    static constexpr bool kKeepsA = Option<MainLoop<>>::kResidentA || std::is_same_v<Before, BackToBack>;
    using Scheduler = TypeOf<Schedule<std::conditional_t<kKeepsA, RowOrder, Swizzle<>>>>;
    using Dealer = typename AsSchedule<Scheduler>::Type;
    using UsualLayoutB =
        std::conditional_t<kDequantizes<Before> || std::is_same_v<T, Int4x2> || kIsMx<T>, ColumnMajor, RowMajor>;
    using C = Matrix<TypeOf<ElementC<DefaultOutput<T>>>, TypeOf<LayoutC<RowMajor>>>;
    static constexpr bool kMasked = kIsOneOf<Masked, Options...>;
    static constexpr bool kHasEpilogue = GemmKeys::kUses<key::Epilogue, Options...> != 0;

    template <class Sums>
    using Block =
        BlockMmad<ArchTag, Option<typename Dealer::DefaultLoop>, Option<L1Tile<0, 0, 0>>, Option<L0Tile<0, 0, 0>>,
                  Matrix<T, TypeOf<LayoutA<RowMajor>>>, Matrix<TypeOf<ElementB<T>>, TypeOf<LayoutB<UsualLayoutB>>>,
                  Sums, TypeOf<Bias<void>>, Option<Beside<>>>;

    static constexpr auto Choose()
    {
        if constexpr (kMasked || kHasEpilogue || Dealer::kSplitsK || Dealer::kOnVectorCores ||
                      !std::is_same_v<Before, NoPrologue> || !std::is_same_v<typename C::Layout, RowMajor>) {
            using Sums =
                Matrix<Accumulator<T>,
                       std::conditional_t<std::is_same_v<typename C::Layout, ColumnMajor>, ColumnMajor, RowMajor>>;
            using Fusion = FusionOf<TypeOf<Epilogue<Product<0>>>, C, kMasked, Option<Beside<>>>;
            return static_cast<GemmKernel<Block<Sums>, Scheduler, Fusion, Before>*>(nullptr);
        } else {
            return static_cast<GemmKernel<Block<C>, Scheduler>*>(nullptr);
        }
    }

public:
    using Type = std::remove_pointer_t<decltype(Choose())>;
};

} // namespace detail

/// T is the element type of A, and unless the options say otherwise of B and C (int32_t for integers).
template <class ArchTag, class T, class... Options>
using Gemm = DeviceGemm<typename detail::KernelBuilder<ArchTag, T, Options...>::Type>;

} // namespace kukri
