// What a GEMM's arguments must satisfy on every architecture.
#pragma once

#include "kukri/arch/launch.hpp"
#include "kukri/epilogue/array_list.hpp"
#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/gemm/fused_arguments.hpp"
#include "kukri/gemm/scheduler/plain.hpp"

namespace kukri::detail {

template <class Block>
Status CheckTilingFor(const typename Block::Params& params)
{
    const Tiling& tiling = params.tiling;
    if (tiling.thickness < 1)
        return Status::Error("the tiling's bands are ", tiling.thickness, " tiles thick; it must be at least 1");
    if (tiling.slices < 0 || tiling.slices > Tiling::kMaxSlices)
        return Status::Error("the tiling has ", tiling.slices, " slices; it must be 1 to ", Tiling::kMaxSlices,
                             ", or kStreamK");
    if constexpr (Block::kRuntimeTiles) return CheckTiling<typename Block::Rules>(Block::TilingOf(params));
    if (IsUnset(tiling)) return {};
    return Status::Error("the arguments have tiles, but the description fixes them; add the option RuntimeTiles");
}

template <class Schedule, class Fusion, class Prologue, class Params>
class ArgumentCheck {
public:
    explicit ArgumentCheck(const Params& params) : params_(params), shape_(params.shape) {}

    Status Run()
    {
        if (shape_.m < 0 || shape_.n < 0 || shape_.k < 0)
            return Status::Error("M x N x K is ", shape_.m, 'x', shape_.n, 'x', shape_.k, "; no size may be negative");
        KUKRI_TRY(CheckCores(params_.cores));
        KUKRI_TRY(Schedule::Describe(params_, Fusion::kProducts, extent_));
        if constexpr (Fusion::kMasked) KUKRI_TRY(CheckMask());
        if (shape_.m == 0 || shape_.n == 0 || (extent_.outer.Product() == 0 && !extent_.sharesC)) return {};
        if (!std::is_same_v<typename Fusion::C::Layout, RowMajor> && shape_.n % 16 != 0)
            return Status::Error("N is ", shape_.n, "; for a C in NZ it must be a multiple of 16");
        using OfB = typename Params::B::Element;
        if (Fusion::kProducts > 1 && std::is_same_v<typename Params::B::Layout, zN<OfB>> &&
            shape_.n % Fractal<OfB>::kWidth != 0)
            return Status::Error("N is ", shape_.n, "; with a gate and a B in zN it must be a multiple of ",
                                 Fractal<OfB>::kWidth);
        KUKRI_TRY(SpanOfC().Check());
        KUKRI_TRY(CheckOperands(SpanOfC()));
        if (extent_.outer.Product() > 1 && !extent_.sharesC) KUKRI_TRY(CheckMatricesOfC());
        if constexpr (kIsFused<Fusion>) KUKRI_TRY(CheckEpilogue());
        return {};
    }

private:
    Span SpanOfC() const { return Span("C", params_.MatrixC()).Reaching(extent_.reach.c); }

    Status CheckOperands(const Span& output) const
    {
        if (extent_.outer.Product() == 0) return {};
        KUKRI_TRY(Prologue::Check(params_, Fusion::kProducts, extent_.reach, output));
        if (params_.bias.data == nullptr) return {};
        return Span("the bias", params_.BiasRow(Fusion::kProducts)).Reaching(extent_.reach.bias).CheckAgainst(output);
    }

    /// C as its lines, which serves every layout.
    Array<typename Fusion::Out> ArrayOfC() const
    {
        const Lines lines = LinesOf(params_.MatrixC().layout);
        Extents shape = extent_.sharesC ? Extents{} : extent_.outer;
        Extents strides = extent_.sharesC ? Extents{} : extent_.cStrides;
        for (const auto& [extent, stride] : {std::pair{lines.count, lines.pitch}, {lines.length, 1}}) {
            shape.Append(extent);
            strides.Append(stride);
        }
        return MakeArray<typename Fusion::Out>(params_.c.data, shape, strides);
    }

    Status CheckMatricesOfC() const
    {
        auto c = ArrayOfC();
        ArrayList arrays;
        arrays(c);
        arrays.Entries().back().name = "C";
        return arrays.Check(c.shape);
    }

    Status CheckMask() const
    {
        const BitMask& mask = params_.mask;
        const int64_t bytes = CeilDiv(shape_.n, 8);
        if (mask.rows != shape_.m || mask.bytesPerRow < bytes) {
            return Status::Error("the mask has ", mask.rows, " rows of ", mask.bytesPerRow, " bytes; a C of ", shape_.m,
                                 'x', shape_.n, " needs ", shape_.m, " rows of at least ", bytes);
        }
        return Span("the mask", reinterpret_cast<uintptr_t>(mask.data), 1, mask.rows, bytes, mask.bytesPerRow)
            .CheckAgainst(SpanOfC());
    }

    /// Where the groups share one C, an input may still have values for each of them.
    struct Lister {
        ArrayList& arrays;
        const CallExtent& extent;

        template <class T>
        void operator()(Array<T>& array) const
        {
            int64_t& groups = array.shape.at[Extents::kRows - 1];
            if (std::is_const_v<T> && extent.sharesC && groups == extent.outer.Product()) groups = 1;
            arrays(array);
        }
    };

    Status CheckEpilogue() const
    {
        if (reinterpret_cast<uintptr_t>(params_.workspace.data) % 32 != 0)
            return Status::Error("the workspace is not aligned to 32 bytes");
        if (!params_.epilogue.given)
            return Status::Error("the epilogue holds numbers or arrays, so it must come with the arguments");
        if constexpr (kHoldsNoData<typename Fusion::Expression>) return {};

        auto expression = params_.epilogue.expression;
        ArrayList arrays;
        Lister lister{arrays, extent_};
        expression.Visit(lister);
        for (auto& entry : arrays.Entries()) {
            entry.name = "the epilogue's " + entry.name;
            if (!std::is_same_v<typename Fusion::C::Layout, RowMajor>)
                KUKRI_TRY(entry.Covered().CheckAgainst(SpanOfC()));
        }
        auto c = ArrayOfC();
        if (std::is_same_v<typename Fusion::C::Layout, RowMajor>) {
            arrays(c);
            arrays.Entries().back().name = "C";
        }
        Extents shape = extent_.sharesC ? Extents{} : extent_.outer;
        shape.Append(shape_.m);
        shape.Append(shape_.n);
        KUKRI_TRY(arrays.Check(shape));
        for (const auto& entry : arrays.Entries()) {
            if (entry.isOutput && entry.name != "C") KUKRI_TRY(CheckOperands(entry.Covered()));
        }
        return {};
    }

    const Params& params_;
    const GemmShape& shape_;
    CallExtent extent_;
};

} // namespace kukri::detail
