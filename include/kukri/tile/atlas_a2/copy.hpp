// One `Copy` for every path of the chip. The types of the two tensors pick the instruction.
#pragma once

#include "kukri/core/options.hpp"
#include "kukri/tile/atlas_a2/global_copy.hpp"
#include "kukri/tile/atlas_a2/operand_load.hpp"

namespace kukri {

/// Copies `src` into `dst`, which has the same extents. A RowMajor tensor on the chip is a single row.
/// With `relu`, sums from L0C that are negative become 0.
template <class Dst, class Src>
KUKRI_DEVICE void Copy(const Dst& dst, const Src& src, [[maybe_unused]] bool relu = false)
{
    using T = typename Src::Element;
    using Out = typename Dst::Element;
    using From = typename Src::Layout;
    using To = typename Dst::Layout;
    constexpr bool kSameType = std::is_same_v<Out, T>;
    constexpr bool kFetch = kSameType && Src::kIn == Memory::Global && Dst::kIn == Memory::L1;
    constexpr bool kLoad = kSameType && Src::kIn == Memory::L1 && kIsOneOf<From, zN<T>, nZ<T>>;
    constexpr bool kNarrows = std::is_same_v<T, float> && kIsOneOf<Out, half, bfloat16_t>;
    constexpr bool kWidens = std::is_same_v<T, half> && std::is_same_v<Out, float>;

    if constexpr (kFetch && std::is_same_v<From, RowMajor> && kIsOneOf<To, zN<T>, RowMajor>) {
        // One row with one block for each group of columns is a plain vector.
        const int64_t pitch = std::is_same_v<To, RowMajor> ? 1 : dst.layout.pitch;
        detail::FetchRows(dst.address, pitch, Tensor<const T, RowMajor>{{src.address.pointer}, src.layout});
    } else if constexpr (kFetch && std::is_same_v<From, zN<T>> && std::is_same_v<To, zN<T>>) {
        detail::FetchFractals(dst, Tensor<const T, zN<T>>{{src.address.pointer}, src.layout});
    } else if constexpr (kFetch && kIsOneOf<From, ColumnMajor, nZ<T>> && std::is_same_v<To, nZ<T>>) {
        Copy(Transposed(dst), Transposed(src));
    } else if constexpr (kLoad && Dst::kIn == Memory::L0A && std::is_same_v<To, zZ<T>>) {
        detail::LoadLines(dst.address, {dst.layout.pitch / Fractal<T>::kWidth, 1}, src);
    } else if constexpr (kLoad && Dst::kIn == Memory::L0B && std::is_same_v<To, nZ<T>>) {
        detail::LoadLines(dst.address, {1, dst.layout.pitch / Fractal<T>::kLines}, Transposed(src));
    } else if constexpr (Src::kIn == Memory::L1 && Dst::kIn == Memory::BiasTable && std::is_same_v<From, RowMajor> &&
                         (kSameType || kWidens)) {
        detail::LoadBias(dst.address, src);
    } else if constexpr (Src::kIn == Memory::L0C && Dst::kIn == Memory::Global && std::is_same_v<To, RowMajor> &&
                         (kSameType || kNarrows)) {
        detail::StoreSums(dst, src, relu);
    } else if constexpr (Src::kIn == Memory::L0C && (Dst::kIn == Memory::Global || Dst::kIn == Memory::L1) &&
                         std::is_same_v<To, zN<Out>> && kNarrows) {
        detail::StoreSums(dst, src, relu);
    } else {
        static_assert(
            detail::kRefused<Dst, Src>,
            "Kukri: Atlas A2 has no such copy. Its paths are Global to L1 (RowMajor or zN to zN, ColumnMajor or nZ to "
            "nZ), "
            "L1 to L0A (zZ), L0B (nZ) or BiasTable, L0C to Global (RowMajor), and L0C to Global or L1 (a 16-bit zN)");
    }
}

/// Zeroes an operand in L0A or L0B.
template <class T, class Layout, Memory kMemory>
KUKRI_DEVICE void Clear(const Tensor<T, Layout, kMemory>& tile)
{
    static_assert(kMemory == Memory::L0A || kMemory == Memory::L0B, "Kukri: Clear takes a tile in L0A or L0B");
    using F = Fractal<T>;
    AscendC::InitConstValueParams<uint16_t> params; // there is no 8-bit form
    params.repeatTimes = 1;
    params.blockNum = RoundUp(tile.Rows(), F::kSide) * RoundUp(tile.Cols(), F::kSide) / F::kElements;
    params.initValue = 0;
    AscendC::InitConstValue(detail::Native(Address<uint16_t, kMemory>{tile.address.offset, tile.address.end}), params);
}

} // namespace kukri
