// What a GEMM is called with. The same plain struct goes from the host to the kernel.
#pragma once

#include <cstddef>

#include "kukri/core/tensor.hpp"
#include "kukri/gemm/options.hpp"
#include "kukri/simd/gemm.hpp"

namespace kukri {

/// A pointer to device memory, and the distance between its rows (or columns) if the matrix is not dense.
template <class T>
struct MatrixArgument {
    static constexpr int64_t kDense = INT64_MIN;

    KUKRI_HOST_DEVICE MatrixArgument(std::nullptr_t /*none*/ = nullptr) {}

    /// A template, because the host passes plain pointers and a kernel __gm__ ones.
    template <class U, class = std::enable_if_t<std::is_convertible_v<U*, T*> || std::is_convertible_v<U*, __gm__ T*>>>
    KUKRI_HOST_DEVICE MatrixArgument(U* pointer, int64_t leadingDimension = kDense)
        : data((__gm__ T*)pointer), ld(leadingDimension)
    {
    }

    template <class Layout>
    KUKRI_HOST_DEVICE Tensor<T, Layout> As(int64_t rows, int64_t cols) const
    {
        return {{data}, ld == kDense ? Layout::Dense(rows, cols) : Layout{rows, cols, ld}};
    }

    __gm__ T* data = nullptr;
    int64_t ld = kDense;
};

/// A K x N matrix B, packed once for many products on the CPU. Pass its address, with `LayoutB<Prepacked>`.
template <class T>
class PackedWeights : public simd::PackedMatrix {
public:
    /// Throws std::invalid_argument.
    PackedWeights(const T* data, const RowMajor& layout)
        : PackedMatrix(DTypeOf<T>(), {data, layout.pitch, 1}, layout.rows, layout.cols)
    {
    }
    PackedWeights(const T* data, const ColumnMajor& layout)
        : PackedMatrix(DTypeOf<T>(), {data, 1, layout.pitch}, layout.rows, layout.cols)
    {
    }
};

/// A tile of all zeros is left to the library.
struct Tiling {
    GemmShape l1{}, l0{};
};

/// Stands in the arguments of a description that has no `Bias` option, and takes no pointer.
struct NoBias {};

template <class A, class B, class C, class BiasElement>
struct GemmArguments {
    static constexpr bool kPrepacked = std::is_same_v<typename B::Layout, Prepacked>;
    static constexpr bool kHasBias = !std::is_void_v<BiasElement>;

    GemmShape shape;
    MatrixArgument<const typename A::Element> a;
    std::conditional_t<kPrepacked, const PackedWeights<typename B::Element>*, MatrixArgument<const typename B::Element>>
        b;
    MatrixArgument<typename C::Element> c;
    MatrixArgument<const std::conditional_t<kHasBias, BiasElement, NoBias>> bias{}; ///< may be null
    Tiling tiling{};                                                                ///< with `RuntimeTiles` only
    int cores = 0; ///< the most that `DeviceGemm` may use; 0 for all

    KUKRI_HOST_DEVICE auto MatrixA() const { return a.template As<typename A::Layout>(shape.m, shape.k); }
    KUKRI_HOST_DEVICE auto MatrixB() const { return b.template As<typename B::Layout>(shape.k, shape.n); }
    KUKRI_HOST_DEVICE auto MatrixC() const { return c.template As<RowMajor>(shape.m, shape.n); }
    KUKRI_HOST_DEVICE auto BiasRow() const { return bias.template As<RowMajor>(1, shape.n); }
};

} // namespace kukri
