// The policies that do not go together. Each is one compile error.
#pragma once

#include "kukri/gemm/block/block_mmad.hpp"
#include "kukri/gemm/fused_arguments.hpp"
#include "kukri/gemm/prologue/prologues.hpp"
#include "kukri/gemm/scheduler/batched.hpp"
#include "kukri/gemm/scheduler/grouped.hpp"
#include "kukri/gemm/scheduler/split.hpp"

namespace kukri {

enum class Clash : uint8_t {
    None,
    NoFusion,
    Mask,
    Prepacked,
    Gemv,
    GroupsOfK,
    Repack,
    Dequantize,
    BackToBack,
    LayoutC,
    SmallFloats,
    CoupledCore
};

template <Clash kClash, class Parts>
struct UnsupportedCombination {
    static void Report()
    {
        static_assert(kClash != Clash::NoFusion,
                      "Kukri: this schedule, prologue or layout of C needs a fusion; let Gemm assemble the kernel");
        static_assert(kClash != Clash::Mask,
                      "Kukri: a mask schedules its own tiles, and takes no prologue, no NZ and no Int4x2");
        static_assert(kClash != Clash::Prepacked,
                      "Kukri: Prepacked weights are one matrix, for a RowMajor or ColumnMajor A and no prologue");
        static_assert(
            kClash != Clash::Gemv,
            "Kukri: Gemv takes floating-point inputs, a RowMajor A, a RowMajor or ColumnMajor B, and no prologue");
        static_assert(kClash != Clash::GroupsOfK, "Kukri: groups of K start anywhere, so A and B cannot be NZ");
        static_assert(kClash != Clash::Repack, "Kukri: Repack takes one product, of RowMajor or ColumnMajor operands");
        static_assert(kClash != Clash::Dequantize,
                      "Kukri: Dequantize takes a floating-point A and a ColumnMajor B, in one product or grouped by M");
        static_assert(kClash != Clash::BackToBack,
                      "Kukri: BackToBack takes one product with whole tiles, of half or bfloat16_t, and an A that is "
                      "RowMajor or zN");
        static_assert(kClash != Clash::LayoutC, "Kukri: a C in NZ is zN of its own element type, which has 16 bits");
        static_assert(
            kClash != Clash::SmallFloats,
            "Kukri: 8-bit floats take no Gemv and no Dequantize; Mx types take one product, and no prologue either");
        static_assert(kClash != Clash::CoupledCore,
                      "Kukri: the Ascend 910 takes one product or a batch, in whole tiles, with a RowMajor C; no "
                      "prologue, mask or gate");
    }
};

namespace detail {

template <class ArchTag, class Operands, class Schedule, class Fusion, class Prologue>
constexpr Clash FirstClash()
{
    using T = typename Operands::A::Element;
    using OfA = typename Operands::A::Layout;
    using OfB = typename Operands::B::Layout;
    using OfC = typename Fusion::C::Layout;
    constexpr bool kPlainA = kIsOneOf<OfA, RowMajor, ColumnMajor>,
                   kPlainB = kIsOneOf<OfB, RowMajor, ColumnMajor, Prepacked>;
    constexpr bool kOne = std::is_same_v<typename Schedule::Products, OneProduct>;
    constexpr bool kByM = std::is_same_v<typename Schedule::Products, GroupProducts<Arch::Cpu, true>>;
    constexpr bool kByK = std::is_same_v<typename Schedule::Products, GroupProducts<Arch::Cpu, false>>;
    constexpr bool kWhole = kOne && !Schedule::kSplitsK && !Schedule::kOnVectorCores;
    constexpr bool kBare = std::is_same_v<Prologue, NoPrologue>;

    if (ArchTag::kCoupled && (kByM || kByK || Schedule::kSplitsK || Schedule::kOnVectorCores || !kBare ||
                              Fusion::kMasked || Fusion::kProducts > 1 || !std::is_same_v<OfC, RowMajor>))
        return Clash::CoupledCore;
    if ((kIsSmallFloat<T> && (Schedule::kOnVectorCores || kDequantizes<Prologue>)) || (kIsMx<T> && !(kOne && kBare)))
        return Clash::SmallFloats;
    if (!kIsFused<Fusion> &&
        (Schedule::kSplitsK || Schedule::kOnVectorCores || !kBare || !std::is_same_v<OfC, RowMajor>))
        return Clash::NoFusion;
    if (!std::is_same_v<OfC, RowMajor> &&
        !(std::is_same_v<OfC, zN<typename Fusion::Out>> && sizeof(typename Fusion::Out) == 2))
        return Clash::LayoutC;
    if (Fusion::kMasked &&
        !(kWhole && kBare && kPlainA && kPlainB && std::is_same_v<OfC, RowMajor> && !std::is_same_v<T, Int4x2>))
        return Clash::Mask;
    if (Operands::kPrepacked && !(kOne && kBare && kPlainA)) return Clash::Prepacked;
    if (Schedule::kOnVectorCores && !(!kIsInteger<T> && std::is_same_v<OfA, RowMajor> && kPlainB && kBare))
        return Clash::Gemv;
    if (kByK && !(kPlainA && kPlainB)) return Clash::GroupsOfK;
    if (std::is_same_v<Prologue, Repack> && !(kOne && kPlainA && kPlainB)) return Clash::Repack;
    if (kDequantizes<Prologue> && !(!kIsInteger<T> && std::is_same_v<OfB, ColumnMajor> && (kOne || kByM)))
        return Clash::Dequantize;
    if (std::is_same_v<Prologue, BackToBack> && !(kWhole && sizeof(T) == 2 && kIsOneOf<OfA, RowMajor, zN<T>>))
        return Clash::BackToBack;
    return Clash::None;
}

/// Or void.
template <class ArchTag, class Operands, class Schedule, class Fusion, class Prologue,
          Clash kClash = FirstClash<ArchTag, Operands, Schedule, Fusion, Prologue>()>
using CombinationError =
    std::conditional_t<kClash == Clash::None, void, UnsupportedCombination<kClash, Given<Schedule, Prologue>>>;

/// Takes the place of the loop of a refused description, so that the refusal is the only error.
template <class Params>
struct RefusedLoop {
    static constexpr Cores kCores = Cores::Cube;
    static Status CanImplement(const Params&);
    static int CoresFor(const Params&, int);
    static size_t WorkspaceBytes(const Params&, int);
    KUKRI_DEVICE static void Run(const Params& /*params*/) {}
};

} // namespace detail
} // namespace kukri
