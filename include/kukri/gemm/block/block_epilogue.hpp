// The block layer of an epilogue: how one vector core turns sums into a part of C.
#pragma once

#include "kukri/epilogue/cpu_chain.hpp"
#include "kukri/gemm/fused_arguments.hpp"

namespace kukri::detail {

template <class ArchTag, class Fusion, class Params>
class BlockEpilogue {
public:
    using Unit = VectorUnit<ArchTag, typename Fusion::Neighbour>;

    KUKRI_DEVICE BlockEpilogue(const Params& params, Unit& unit, int64_t elements)
        : params_(params), unit_(unit), elements_(elements)
    {
    }

    /// `products` start at the part's corner. `keep(out, value, strip)` applies the mask, if there is one.
    template <class Sum, class Keep>
    KUKRI_DEVICE void operator()(const Region& part, const Strided<const Sum> (&products)[2],
                                 [[maybe_unused]] const Keep& keep) const
    {
        for (Region strip = FirstStrip(part); strip.rows > 0; strip = NextStrip(part, strip)) {
            Scope<Unit, Sum> scope{unit_, {strip}, {products[0], products[1]}};
            for (int i = 0; i < Fusion::kProducts; ++i)
                scope.products[i].data += (strip.row - part.row) * products[i].rowStride + (strip.col - part.col);
            if constexpr (Fusion::kMasked) {
                const auto out = unit_.Result(strip.rows, strip.cols);
                keep(out, EvaluateTile(params_.epilogue.expression, scope), strip);
                unit_.Store(InC(strip), out);
            } else {
                StoreTile(params_.epilogue.expression, scope, InC(strip));
            }
        }
    }

    KUKRI_DEVICE void Clear(const Region& part) const
    {
        for (Region strip = FirstStrip(part); strip.rows > 0; strip = NextStrip(part, strip)) {
            const auto zeros = unit_.Result(strip.rows, strip.cols);
            kukri::Fill(zeros, 0);
            unit_.Store(InC(strip), zeros);
        }
    }

private:
    KUKRI_DEVICE Region FirstStrip(const Region& part) const
    {
        const int64_t cols = Min(part.cols, elements_);
        const int64_t rows = Min(elements_ / unit_.Result(1, cols).pitch, Unit::kMaxRows);
        return {part.row, part.col, Min(rows, part.rows), cols};
    }

    /// A strip is some whole rows of the part, or a piece of one row.
    KUKRI_DEVICE Region NextStrip(const Region& part, const Region& strip) const
    {
        const int64_t colsLeft = part.col + part.cols - strip.col - strip.cols;
        if (colsLeft > 0) return {strip.row, strip.col + strip.cols, 1, Min(colsLeft, elements_)};
        const int64_t row = strip.row + strip.rows;
        return {row, part.col, Min(strip.rows, part.row + part.rows - row), Min(part.cols, elements_)};
    }

    KUKRI_DEVICE Strided<typename Fusion::Out> InC(const Region& strip) const
    {
        const auto c = params_.MatrixC().Tile(strip);
        return {c.address.pointer, c.layout.pitch, 1};
    }

    const Params& params_;
    Unit& unit_;
    int64_t elements_;
};

} // namespace kukri::detail
