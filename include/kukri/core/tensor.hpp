// A view of a matrix. Its type carries element, layout and memory, which is all that `Copy` needs to pick an
// instruction.
#pragma once

#include "kukri/core/layout.hpp"
#include "kukri/core/types.hpp"

namespace kukri {

enum class Memory : uint8_t { Global, L1, L0A, L0B, L0C, BiasTable, UB };

/// A place in an on-chip memory, and the end of the buffer that it lies in.
template <class T, Memory kMemory>
struct Address {
    int64_t offset, end; // bytes

    KUKRI_HOST_DEVICE constexpr Address operator+(int64_t elements) const
    {
        return {offset + elements * int64_t{sizeof(T)}, end};
    }
};

/// As `pointer + elements`, but defined for the null pointer of an empty array too.
template <class T>
KUKRI_HOST_DEVICE __gm__ T* Advanced(__gm__ T* pointer, int64_t elements)
{
    return (__gm__ T*)((uint64_t)pointer + elements * int64_t{sizeof(T)});
}

template <class T>
struct Address<T, Memory::Global> {
    __gm__ T* pointer;

    KUKRI_HOST_DEVICE constexpr Address operator+(int64_t elements) const { return {Advanced(pointer, elements)}; }
};

template <class T, class LayoutType, Memory kMemory = Memory::Global>
struct Tensor {
    using Element = std::remove_const_t<T>;
    using Layout = LayoutType;
    static constexpr Memory kIn = kMemory;

    Address<T, kMemory> address;
    Layout layout;

    KUKRI_HOST_DEVICE constexpr int64_t Rows() const { return layout.rows; }
    KUKRI_HOST_DEVICE constexpr int64_t Cols() const { return layout.cols; }

    /// In a fractal layout, a tile must start at the corner of a fractal.
    KUKRI_HOST_DEVICE constexpr Tensor Tile(const Region& region) const
    {
        Tensor tile{address + layout.Offset(region.row, region.col), layout};
        tile.layout.rows = region.rows;
        tile.layout.cols = region.cols;
        return tile;
    }
};

/// The same bytes, seen as the transposed matrix.
template <class T, class Layout, Memory kMemory>
KUKRI_HOST_DEVICE constexpr Tensor<T, typename Layout::Transposed, kMemory> Transposed(
    const Tensor<T, Layout, kMemory>& tensor)
{
    return {tensor.address, {tensor.layout.cols, tensor.layout.rows, tensor.layout.pitch}};
}

} // namespace kukri
