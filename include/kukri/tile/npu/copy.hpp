// One `Copy` for every path of the chip. The types of the two tensors pick the instruction.
#pragma once

#include "kukri/core/options.hpp"
#include "kukri/tile/npu/bursts.hpp"

#include "kukri/tile/npu/native.hpp"

namespace kukri::detail {

// Only some chips define these.
template <class T>
KUKRI_DEVICE void FetchTurned(const Tensor<T, nZ<T>, Memory::L1>& dst, const Tensor<const T, RowMajor>& src);
template <class Sum, class Order>
KUKRI_DEVICE void StoreHalves(const Tensor<Sum, HalvedRows, Memory::UB>& dst,
                              const Tensor<Sum, Order, Memory::L0C>& src);
template <class T, class Layout, Memory kTo, class Sum, class Order>
KUKRI_DEVICE void StoreSums(const Tensor<T, Layout, kTo>& dst, const Tensor<Sum, Order, Memory::L0C>& src, bool relu);

} // namespace kukri::detail

#if KUKRI_ARCH == 3510
#include "kukri/tile/ascend_950/global_copy.hpp"
#include "kukri/tile/ascend_950/operand_load.hpp"
#elif KUKRI_ARCH == 1001
#include "kukri/tile/ascend_910/global_copy.hpp"
#include "kukri/tile/atlas_a2/operand_load.hpp"
#else
#include "kukri/tile/atlas_a2/global_copy.hpp"
#include "kukri/tile/atlas_a2/operand_load.hpp"
#endif

namespace kukri {

/// Copies `src` into `dst`, which has the same extents. A RowMajor tensor on the chip is a single row.
/// With `relu`, sums from L0C that are negative become 0.
template <class Dst, class Src>
KUKRI_DEVICE void Copy(const Dst& dst, const Src& src, [[maybe_unused]] bool relu = false)
{
    using Chip = Arch::Npu;
    using T = typename Src::Element;
    using Out = typename Dst::Element;
    using From = typename Src::Layout;
    using To = typename Dst::Layout;
    constexpr bool kSameType = std::is_same_v<Out, T>;
    constexpr bool kFetch = kSameType && Src::kIn == Memory::Global && Dst::kIn == Memory::L1;
    constexpr bool kLoad = kSameType && Src::kIn == Memory::L1 && kIsOneOf<From, zN<T>, nZ<T>>;
    constexpr bool kTurns = std::is_same_v<Chip, Arch::Ascend950> || !Chip::kTransposes<T>;
    constexpr bool kStore = Src::kIn == Memory::L0C && !Chip::kCoupled;
    constexpr bool kNarrows = std::is_same_v<T, float> && kIsOneOf<Out, half, bfloat16_t>;
    constexpr bool kWidens = std::is_same_v<T, half> && std::is_same_v<Out, float>;

    if constexpr (kFetch && std::is_same_v<From, RowMajor> && kIsOneOf<To, zN<T>, RowMajor>) {
        // One row with one block for each group of columns is a plain vector.
        const int64_t pitch = std::is_same_v<To, RowMajor> ? 1 : dst.layout.pitch;
        detail::FetchRows(dst.address, pitch, Tensor<const T, RowMajor>{{src.address.pointer}, src.layout});
    } else if constexpr (kFetch && std::is_same_v<From, zN<T>> && std::is_same_v<To, zN<T>>) {
        detail::FetchFractals(dst, Tensor<const T, zN<T>>{{src.address.pointer}, src.layout});
    } else if constexpr (kFetch && kTurns && std::is_same_v<From, RowMajor> && std::is_same_v<To, nZ<T>>) {
        detail::FetchTurned(dst, Tensor<const T, RowMajor>{{src.address.pointer}, src.layout});
    } else if constexpr (kFetch && (std::is_same_v<From, ColumnMajor> ||
                                    (std::is_same_v<From, nZ<T>> && std::is_same_v<To, From>))) {
        Copy(Transposed(dst), Transposed(src));
    } else if constexpr (kLoad && ((Dst::kIn == Memory::L0A && std::is_same_v<To, Chip::OrderOfL0A<T>>) ||
                                   (Dst::kIn == Memory::L0B && std::is_same_v<To, nZ<T>>))) {
        detail::LoadOperand(dst, src);
    } else if constexpr (Src::kIn == Memory::L1 && Dst::kIn == Memory::BiasTable && std::is_same_v<From, RowMajor> &&
                         (kSameType || kWidens)) {
        detail::LoadBias(dst.address, src);
    } else if constexpr (kStore && Dst::kIn == Memory::Global && std::is_same_v<To, RowMajor> &&
                         (kSameType || kNarrows)) {
        detail::StoreSums(dst, src, relu);
    } else if constexpr (kStore && (Dst::kIn == Memory::Global || Dst::kIn == Memory::L1) &&
                         std::is_same_v<To, zN<Out>> && kNarrows) {
        detail::StoreSums(dst, src, relu);
    } else if constexpr (kStore && Chip::kSumsReachUb && kSameType && std::is_same_v<To, HalvedRows>) {
        detail::StoreHalves(dst, src);
    } else {
        static_assert(
            detail::kRefused<Dst, Src>,
            "Kukri: this chip has no such copy. The paths are Global to L1 (RowMajor or zN to zN, ColumnMajor or nZ to "
            "nZ), L1 to L0A (in the chip's OrderOfL0A), L0B (nZ) or BiasTable; except on the 910, L0C to Global "
            "(RowMajor) and to Global or L1 (a 16-bit zN); and on the 950, L0C to UB (HalvedRows)");
    }
}

/// Loads an operand of an Mx type. `scales` has a pair of them for each line and each kMxStep along K.
template <class Dst, class Src>
KUKRI_DEVICE void Copy(const Dst& dst, const Src& src, const Tensor<uint16_t, nZ<uint16_t>, Memory::L1>& scales)
{
    detail::LoadOperand(dst, src, scales);
}

/// Zeroes an operand in L0A or L0B.
template <class T, class Layout, Memory kMemory>
KUKRI_DEVICE void Clear(const Tensor<T, Layout, kMemory>& tile)
{
    static_assert(kMemory == Memory::L0A || kMemory == Memory::L0B, "Kukri: Clear takes a tile in L0A or L0B");
    using F = Fractal<T>;
    detail::ClearFractals(detail::As<half>(tile.address),
                          RoundUp(tile.Rows(), F::kSide) * RoundUp(tile.Cols(), F::kSide) / F::kElements);
}

} // namespace kukri
