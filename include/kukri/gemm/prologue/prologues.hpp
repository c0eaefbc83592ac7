// What an operand may go through on its way into the main loop, and what each such prologue is called with. It has
//
//     OfA<A>, OfB<B>   the operands as the caller passes them, given those that the main loop multiplies
//     Check            on the host: that they are valid, and apart from an output
//
// The other files of this directory carry the prologues out.
#pragma once

#include "kukri/core/span.hpp"
#include "kukri/gemm/arguments.hpp"
#include "kukri/gemm/task.hpp"

namespace kukri {

struct NoPrologue {
    template <class A, class BiasElement>
    using OfA = A;
    template <class B>
    using OfB = B;

    template <class Params>
    static Status Check(const Params& params, int64_t products, const Task::Offsets& reach, const detail::Span& output)
    {
        KUKRI_TRY(detail::Span("A", params.MatrixA()).Reaching(reach.a).CheckAgainst(output));
        if constexpr (!Params::kPrepacked) {
            KUKRI_TRY(detail::Span("B", params.MatrixB(products)).Reaching(reach.b).CheckAgainst(output));
        }
        if constexpr (kIsMx<typename Params::A::Element>) {
            const GemmShape& shape = params.shape;
            if (constexpr int64_t kStep = kMxStep<typename Params::A::Element>; shape.k % kStep != 0)
                return Status::Error("K is ", shape.k, "; in an MX format it must be a multiple of ", kStep,
                                     ", for 64 values");
            KUKRI_TRY(detail::Span("A's scales", params.a.Pairs(shape.m, shape.k)).CheckAgainst(output));
            KUKRI_TRY(detail::Span("B's scales", params.b.Pairs(products * shape.n, shape.k)).CheckAgainst(output));
        }
        return {};
    }
};

/// The vector cores first copy each operand whose pitch is not a multiple of 128 bytes to the workspace, at a
/// pitch that the cube fetches at full speed. It pays when the operand is read many times.
struct Repack : NoPrologue {};

/// B as integers: element (k, n) is (data[n][k] - zeros[n][g]) * scales[n][g], for the group g = k / groupSize.
template <class T, class Q>
struct QuantizedWeights {
    static constexpr int64_t kPerByte = std::is_same_v<Q, Int4x2> ? 2 : 1;

    MatrixArgument<const Q> data{};   ///< N rows of K values
    MatrixArgument<const T> scales{}; ///< N rows of `Groups(K)` values, dense
    MatrixArgument<const T> zeros{};  ///< the same, or null
    int64_t groupSize = 0;            ///< a multiple of 32, or 0 for one group

    KUKRI_HOST_DEVICE int64_t GroupSize(int64_t k) const { return groupSize > 0 ? groupSize : RoundUp(Max(k, 1), 32); }
    KUKRI_HOST_DEVICE int64_t Groups(int64_t k) const { return CeilDiv(Max(k, 1), GroupSize(k)); }

    template <class Layout>
    KUKRI_HOST_DEVICE Tensor<const Q, ColumnMajor> As(int64_t k, int64_t n) const
    {
        return data.template As<ColumnMajor>(CeilDiv(k, kPerByte), n);
    }

    /// The row of `data` and `scales` for a column of a task's product.
    KUKRI_HOST_DEVICE int64_t RowOf(const Task& task, int64_t k) const
    {
        return task.tile.col + (task.offsets.b == 0 ? 0 : task.offsets.b / As<void>(k, 0).layout.pitch);
    }
};

/// In place of A: relu(x * w + bias) or, without `relu`, x * w + bias, rounded to T. x is M x depth and w depth x K.
template <class T, class BiasElement>
struct FirstProduct {
    MatrixArgument<const T> x{}, w{}; ///< in the layouts of A and B
    int64_t depth = 0;
    detail::BiasArgument<BiasElement> bias{};
    bool relu = false;
};

namespace detail {

template <class Q>
struct QuantizedLayout;
template <class T, class Q>
struct OperandArgument<T, QuantizedLayout<Q>> {
    using Type = QuantizedWeights<T, Q>;
};

template <class LayoutOfX, class BiasElement>
struct ComputedLayout {
    using OfX = LayoutOfX;
};
template <class T, class LayoutOfX, class BiasElement>
struct OperandArgument<T, ComputedLayout<LayoutOfX, BiasElement>> {
    using Type = FirstProduct<T, BiasElement>;
};

} // namespace detail

/// B comes as `QuantizedWeights` of Q, which is int8_t or Int4x2, and is widened to A's type tile by tile.
template <class Q>
struct Dequantize : NoPrologue {
    static_assert(kIsOneOf<Q, int8_t, Int4x2>, "Kukri: Dequantize takes int8_t or Int4x2");
    template <class B>
    using OfB = Matrix<typename B::Element, detail::QuantizedLayout<Q>>;

    template <class Params>
    static Status Check(const Params& params, int64_t products, const Task::Offsets& reach, const detail::Span& output)
    {
        const auto& b = params.b;
        if (b.groupSize < 0 || b.groupSize % 32 != 0 || b.groupSize > detail::Span::kMaxElements)
            return Status::Error("the group size is ", b.groupSize, "; it must be a multiple of 32, or 0 for all of K");
        KUKRI_TRY(NoPrologue::Check(params, products, reach, output));
        const int64_t rows = b.RowOf({{0, products * params.shape.n, 0, 0}, 0, 0, reach}, params.shape.k);
        const int64_t groups = b.Groups(params.shape.k);
        for (const auto& [name, values] : {std::pair{"the scales", b.scales}, {"the zero points", b.zeros}}) {
            if (values.ld != values.kDense && values.ld != groups)
                return Status::Error(name, " have rows of ", values.ld, " values; they must be dense, with ", groups);
        }
        KUKRI_TRY(
            detail::Span("the array of scales", b.scales.template As<RowMajor>(rows, groups)).CheckAgainst(output));
        if (b.zeros.data == nullptr) return {};
        return detail::Span("the array of zero points", b.zeros.template As<RowMajor>(rows, groups))
            .CheckAgainst(output);
    }
};

/// Two products back to back: A comes as a `FirstProduct`, which each core computes for its own rows and keeps on the
/// chip.
struct BackToBack : NoPrologue {
    template <class A, class BiasElement>
    using OfA = Matrix<typename A::Element, detail::ComputedLayout<typename A::Layout, BiasElement>>;

    /// The first product's arguments.
    template <class BlockParams, class Params>
    KUKRI_HOST_DEVICE static BlockParams First(const Params& params)
    {
        return {{params.shape.m, params.shape.k, params.a.depth},
                params.a.x,
                params.a.w,
                nullptr,
                params.a.bias,
                params.tiling};
    }

    template <class Params>
    static Status Check(const Params& params, int64_t products, const Task::Offsets& /*reach*/,
                        const detail::Span& output)
    {
        using X = Matrix<typename Params::A::Element, typename Params::A::Layout::OfX>;
        const auto first = First<GemmArguments<X, typename Params::B, X, typename Params::BiasElement>>(params);
        if (params.a.depth < 0)
            return Status::Error("the first product's depth is ", params.a.depth, "; it may not be negative");
        KUKRI_TRY(detail::Span("the first product's x", first.MatrixA()).CheckAgainst(output));
        KUKRI_TRY(detail::Span("the first product's w", first.MatrixB()).CheckAgainst(output));
        if (first.bias.data != nullptr)
            KUKRI_TRY(detail::Span("the first product's bias", first.BiasRow()).CheckAgainst(output));
        return detail::Span("B", params.MatrixB(products)).CheckAgainst(output);
    }
};

namespace detail {

template <class Prologue>
inline constexpr bool kDequantizes = kIsOneOf<Prologue, Dequantize<int8_t>, Dequantize<Int4x2>>;

} // namespace detail
} // namespace kukri
