// What a GEMM is called with. The same plain struct goes from the host to the kernel.
#pragma once

#include <cstddef>

#include "kukri/core/tensor.hpp"
#include "kukri/gemm/options.hpp"
#include "kukri/gemm/tiling/tiling.hpp"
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

/// An operand of an Mx type: its values, and for each line (a row of A, a column of B) the scales of its blocks, dense.
template <class T>
struct MxArgument : MatrixArgument<const Mx<T>> {
    KUKRI_HOST_DEVICE MxArgument(std::nullptr_t /*none*/ = nullptr) {}
    KUKRI_HOST_DEVICE MxArgument(MatrixArgument<const T> values, MatrixArgument<const Float8E8M0> blockScales)
        : MatrixArgument<const Mx<T>>((const __gm__ Mx<T>*)values.data, values.ld), scales(blockScales.data)
    {
    }

    /// Two scales make an element here, as the cube takes them.
    KUKRI_HOST_DEVICE Tensor<const uint16_t, RowMajor> Pairs(int64_t lines, int64_t k) const
    {
        return {{(const __gm__ uint16_t*)scales}, RowMajor::Dense(lines, k / kMxStep<Mx<T>>)};
    }

    const __gm__ Float8E8M0* scales = nullptr;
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

/// Stands in the arguments of a description that has no `Bias` option, and takes no pointer.
struct NoBias {};

namespace detail {

/// How an operand is passed. A prologue names a layout of its own, and specialises this.
template <class T, class Layout>
struct OperandArgument {
    using Type = MatrixArgument<const T>;
};
template <class T>
struct OperandArgument<T, Prepacked> {
    using Type = const PackedWeights<T>*;
};

template <class T>
struct OperandArgument<Mx<T>, RowMajor> {
    using Type = MxArgument<T>;
};
template <class T>
struct OperandArgument<Mx<T>, ColumnMajor> {
    using Type = MxArgument<T>;
};

template <class BiasElement>
using BiasArgument = MatrixArgument<const std::conditional_t<std::is_void_v<BiasElement>, NoBias, BiasElement>>;

} // namespace detail

template <class AType, class BType, class CType, class BiasType>
struct GemmArguments {
    using A = AType;
    using B = BType;
    using C = CType;
    using BiasElement = BiasType;
    static constexpr bool kPrepacked = std::is_same_v<typename B::Layout, Prepacked>;
    static constexpr bool kHasBias = !std::is_void_v<BiasElement>;

    GemmShape shape;
    typename detail::OperandArgument<typename A::Element, typename A::Layout>::Type a;
    typename detail::OperandArgument<typename B::Element, typename B::Layout>::Type b;
    MatrixArgument<typename C::Element> c;
    detail::BiasArgument<BiasElement> bias{}; ///< may be null
    Tiling tiling{};
    int cores = 0; ///< the most that `DeviceGemm` may use; 0 for all

    KUKRI_HOST_DEVICE auto MatrixA() const { return a.template As<typename A::Layout>(shape.m, shape.k); }
    /// An epilogue that reads two products makes B, and the bias, twice as wide.
    KUKRI_HOST_DEVICE auto MatrixB(int64_t products = 1) const
    {
        return b.template As<typename B::Layout>(shape.k, products * shape.n);
    }
    KUKRI_HOST_DEVICE auto MatrixC() const { return c.template As<typename C::Layout>(shape.m, shape.n); }
    KUKRI_HOST_DEVICE auto BiasRow(int64_t products = 1) const
    {
        return bias.template As<RowMajor>(1, products * shape.n);
    }
};

} // namespace kukri
