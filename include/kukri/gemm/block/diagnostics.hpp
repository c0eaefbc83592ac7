// The compile errors of a GEMM description.
//
// A static_assert cannot format numbers, but compilers print the template arguments of what they instantiate. So
// each error is a struct whose arguments read as the report:
//
//     TileTooLarge<L0A, BytesNeeded<131072>, BytesAvailable<65536>, Try<L1Tile<128, 256, 256>, L0Tile<128, 256, 64>>>
#pragma once

#include "kukri/gemm/block/tile_rules.hpp"

namespace kukri {

// clang-format off
template <int kCount> struct IdsNeeded;
template <int kCount> struct IdsAvailable;
template <int64_t kUnit> struct MultipleOf;
template <class T> struct ElementA;
// clang-format on

template <Memory kMemory, class Needed, class Available, class Alternative>
struct TileTooLarge {
    static void Report()
    {
        static_assert(detail::kRefused<TileTooLarge>,
                      "Kukri: the tiles, with all their stages, overflow an on-chip memory; see BytesNeeded, "
                      "BytesAvailable and Try");
    }
};

template <class Tiles, class Unit, class Alternative>
struct TileNotAMultiple {
    static void Report()
    {
        static_assert(detail::kRefused<TileNotAMultiple>,
                      "Kukri: every side of a tile must be a positive multiple of 16 (on a cube, of 32 for 8-bit and "
                      "4-bit types, and of 64 for 8-bit Mx); see Try");
    }
};

template <class Tiles, class Alternative>
struct L0TileDiffers {
    static void Report()
    {
        static_assert(detail::kRefused<L0TileDiffers>,
                      "Kukri: the L0 tile must have the L1 tile's M and N, and at most its K; see Try");
    }
};

template <class Types, class Alternative>
struct UnsupportedTypes {
    static void Report()
    {
        static_assert(detail::kRefused<UnsupportedTypes>,
                      "Kukri: A and B must both be half, bfloat16_t, float, int8_t, Int4x2, an 8-bit float or an Mx "
                      "type, and C their type or the accumulator's (int32_t for integers; any 16-bit type for small "
                      "floats); see Try, or for quantised weights Prologue<Dequantize>");
    }
};

template <class ArchTag, class Type>
struct TypeUnavailable {
    static void Report()
    {
        static_assert(detail::kRefused<TypeUnavailable>,
                      "Kukri: this chip's cube lacks that type. Only Atlas A2 has Int4x2, only the 950 has 8-bit "
                      "floats and Mx types, and the 910 has half and int8_t alone");
    }
};

template <class Types, class Alternative>
struct UnsupportedBias {
    static void Report()
    {
        static_assert(detail::kRefused<UnsupportedBias>,
                      "Kukri: a bias has the accumulator's type or a 16-bit input's, a cube cannot widen "
                      "bfloat16_t, and Int4x2 takes none; see Try, or add it in the epilogue");
    }
};

template <class Layouts>
struct UnsupportedLayouts {
    static void Report()
    {
        static_assert(
            detail::kRefused<UnsupportedLayouts>,
            "Kukri: A and B are RowMajor, ColumnMajor, zN or nZ (B also Prepacked on the CPU; Int4x2 only contiguous "
            "along K; 8-bit floats not in NZ; Mx types RowMajor by ColumnMajor) and C is RowMajor or zN; for a "
            "ColumnMajor C, multiply B's transpose by A's");
    }
};

template <class Needed, class Available>
struct TooManyStages {
    static void Report()
    {
        static_assert(detail::kRefused<TooManyStages>,
                      "Kukri: the stages need more event ids than a pair of pipes has; use fewer, or lower "
                      "Beside<UserEventIds<3>>");
    }
};

template <class Policy>
struct UnitFlagUnavailable {
    static void Report()
    {
        static_assert(
            detail::kRefused<UnitFlagUnavailable>,
            "Kukri: the unit flag needs floating-point inputs and one accumulator stage; try UnitFlag<false>");
    }
};

template <class ArchTag>
struct ArchUnavailable {
    static void Report()
    {
        static_assert(detail::kRefused<ArchUnavailable>,
                      "Kukri: the first argument must be Arch::Cpu, or the chip that this file is built for: AtlasA2 "
                      "needs -DKUKRI_ARCH=2201 (link kukri::sim_a2), Ascend950 3510 (kukri::sim_950) and Ascend910 "
                      "1001 (kukri::sim_910)");
    }
};

namespace detail {

/// The error for tiles that `Rules` refuses, or void.
template <class Rules, class L1, class L0>
class TileError {
    static constexpr Tiling kTiling = Rules::Complete({L1::Shape(), L0::Shape()});
    static constexpr TileVerdict kVerdict = Rules::Judge(kTiling);
    static constexpr Tiling kNearest = Rules::Nearest(kTiling);
    using Tiles =
        Given<L1Tile<kTiling.l1.m, kTiling.l1.n, kTiling.l1.k>, L0Tile<kTiling.l0.m, kTiling.l0.n, kTiling.l0.k>>;
    using Nearest =
        Try<L1Tile<kNearest.l1.m, kNearest.l1.n, kNearest.l1.k>, L0Tile<kNearest.l0.m, kNearest.l0.n, kNearest.l0.k>>;

    static constexpr auto Choose()
    {
        if constexpr (kVerdict.problem == TileVerdict::NotAMultiple) {
            return static_cast<TileNotAMultiple<Tiles, MultipleOf<Rules::kUnit>, Nearest>*>(nullptr);
        } else if constexpr (kVerdict.problem == TileVerdict::L0Differs) {
            return static_cast<L0TileDiffers<Tiles, Nearest>*>(nullptr);
        } else if constexpr (kVerdict.problem == TileVerdict::Overflow) {
            return static_cast<TileTooLarge<kVerdict.memory, BytesNeeded<kVerdict.needed>,
                                            BytesAvailable<kVerdict.available>, Nearest>*>(nullptr);
        } else {
            return static_cast<void*>(nullptr);
        }
    }

public:
    using Type = std::remove_pointer_t<decltype(Choose())>;
};

/// Returns a pointer to the first error of a description, or to void. The error is named, not yet instantiated.
template <class ArchTag, class Policy, class L1, class L0, class A, class B, class C, class BiasElement,
          class Neighbour>
constexpr auto FirstError()
{
    using T = typename A::Element;
    constexpr bool kCpu = std::is_same_v<ArchTag, Arch::Cpu>;
    constexpr bool kInput = kIsOneOf<T, half, bfloat16_t, float, int8_t, Int4x2> || kIsSmallFloat<T>;
    constexpr bool kWidensBias = !kIsSmallFloat<T> && (kCpu || std::is_same_v<T, half>);
    constexpr bool kInt4 = std::is_same_v<T, Int4x2>; // the cube cannot transpose it
    constexpr bool kLayoutA =
        kIsOneOf<typename A::Layout, RowMajor, zN<T>> || (!kInt4 && kIsOneOf<typename A::Layout, ColumnMajor, nZ<T>>);
    constexpr bool kLayoutB =
        kIsOneOf<typename B::Layout, ColumnMajor, nZ<T>> ||
        (!kInt4 && kIsOneOf<typename B::Layout, RowMajor, zN<T>, std::conditional_t<kCpu, Prepacked, RowMajor>>);
    constexpr bool kPlain =
        kIsOneOf<typename A::Layout, RowMajor, ColumnMajor> && kIsOneOf<typename B::Layout, RowMajor, ColumnMajor>;
    constexpr bool kAlongK =
        std::is_same_v<typename A::Layout, RowMajor> && std::is_same_v<typename B::Layout, ColumnMajor>;
    constexpr bool kSuitsType = kIsMx<T> ? kAlongK : kPlain || !kIsSmallFloat<T>;

    if constexpr (!kIsOneOf<ArchTag, Arch::Cpu, Arch::Target>) {
        return static_cast<ArchUnavailable<ArchTag>*>(nullptr);
    } else if constexpr (!kInput || !std::is_same_v<T, typename B::Element> ||
                         !kIsOneOf<typename C::Element, DefaultOutput<T>, Accumulator<T>,
                                   std::conditional_t<kIsSmallFloat<T>, half, void>>) {
        using Legal = std::conditional_t<kInput, T, std::conditional_t<std::is_integral_v<T>, int8_t, float>>;
        using Types = Given<ElementA<T>, ElementB<typename B::Element>, ElementC<typename C::Element>>;
        return static_cast<
            UnsupportedTypes<Types, Try<ElementA<Legal>, ElementB<Legal>, ElementC<DefaultOutput<Legal>>>>*>(nullptr);
    } else if constexpr (!ArchTag::template kMultiplies<T>) {
        return static_cast<TypeUnavailable<ArchTag, ElementA<T>>*>(nullptr);
    } else if constexpr (kInt4 && !std::is_void_v<BiasElement>) {
        return static_cast<UnsupportedBias<Given<ElementA<T>, Bias<BiasElement>>, Try<Bias<void>>>*>(nullptr);
    } else if constexpr (!kIsOneOf<BiasElement, void, Accumulator<T>,
                                   std::conditional_t<kWidensBias, DefaultOutput<T>, void>>) {
        return static_cast<UnsupportedBias<Given<ElementA<T>, Bias<BiasElement>>, Try<Bias<Accumulator<T>>>>*>(nullptr);
    } else if constexpr (!kLayoutA || !kLayoutB || !kSuitsType || !std::is_same_v<typename C::Layout, RowMajor>) {
        using Layouts = Given<LayoutA<typename A::Layout>, LayoutB<typename B::Layout>, LayoutC<typename C::Layout>>;
        return static_cast<UnsupportedLayouts<Layouts>*>(nullptr);
    } else if constexpr (kCpu) {
        return static_cast<typename TileError<CpuTileRules, L1, L0>::Type*>(nullptr);
    } else {
        using Storage = CubeStorage<ArchTag, Policy, A, B, BiasElement, Neighbour>;
        constexpr int kIds = Storage({}).plan.EventIdsNeeded();
        if constexpr (Storage::kUnitFlag && !Storage::kCanUseUnitFlag) {
            return static_cast<UnitFlagUnavailable<Given<ElementA<T>, Policy>>*>(nullptr);
        } else if constexpr (kIds > ArchTag::kEventIds) {
            return static_cast<TooManyStages<IdsNeeded<kIds>, IdsAvailable<ArchTag::kEventIds>>*>(nullptr);
        } else {
            return static_cast<typename TileError<CubeTileRules<Storage>, L1, L0>::Type*>(nullptr);
        }
    }
}

} // namespace detail
} // namespace kukri
