// The block layer of an epilogue: how one vector core turns sums into a part of C.
#pragma once

#include "kukri/epilogue/cpu_chain.hpp"
#include "kukri/gemm/fused_arguments.hpp"
#include "kukri/gemm/task.hpp"

namespace kukri::detail {

struct KeepAll {};

template <class ArchTag, class Fusion, class Params>
class BlockEpilogue {
    using Out = typename Fusion::Out;

public:
    using Unit = VectorUnit<ArchTag, typename Fusion::Neighbour>;

    KUKRI_DEVICE BlockEpilogue(const Params& params, Unit& unit, int64_t elements)
        : params_(params), unit_(unit), elements_(elements)
    {
    }

    /// `sums` start at the corner of the part's tile. `keep(out, value, strip)` applies the mask, if there is one.
    template <class Sums, class Keep = KeepAll>
    KUKRI_DEVICE void operator()(const Task& part, const Sums& sums, [[maybe_unused]] const Keep& keep = {}) const
    {
        for (Region strip = StripAt(part.tile, 0, 0); strip.cols > 0; strip = NextStrip(part.tile, strip)) {
            const Scope<Unit, Sums> scope{unit_,
                                          {strip, {part.outer[0], part.outer[1], part.outer[2], part.outer[3]}},
                                          sums.From(strip.row - part.tile.row, strip.col - part.tile.col)};
            if constexpr (Fusion::kMasked) {
                const auto out = unit_.Result(strip.rows, strip.cols);
                keep(out, EvaluateTile(params_.epilogue.expression, scope), strip);
                unit_.Store(InC(part, strip), out);
            } else if constexpr (Fusion::kIdentity && std::is_same_v<Out, int32_t> &&
                                 std::is_same_v<typename Sums::Sum, Out> && !Unit::Tile::kOnCpu) {
                const auto total = unit_.Result(strip.rows, strip.cols);
                scope.sums.Total(unit_, total);
                unit_.StoreIntegers(InC(part, strip), total);
            } else if constexpr (Fusion::kIdentity) { // whose arguments may have no epilogue
                StoreTile(Product<0>{}, scope, InC(part, strip));
            } else {
                StoreTile(params_.epilogue.expression, scope, InC(part, strip));
            }
        }
    }

    KUKRI_DEVICE void Clear(const Task& part) const
    {
        for (Region strip = StripAt(part.tile, 0, 0); strip.cols > 0; strip = NextStrip(part.tile, strip)) {
            const auto zeros = unit_.Result(strip.rows, strip.cols);
            kukri::Fill(zeros, 0);
            unit_.Store(InC(part, strip), zeros);
        }
    }

private:
    /// As many rows as fit, of as many columns as lie side by side in C.
    KUKRI_DEVICE Region StripAt(const Region& part, int64_t row, int64_t col) const
    {
        constexpr int64_t kGroup = Fusion::C::Layout::RowMajorIn::kCols;
        int64_t cols = part.rows > 0 ? Min(part.cols - col, elements_) : 0;
        if constexpr (kGroup > 0) cols = Min(cols, kGroup - (part.col + col) % kGroup);
        if (cols == 0) return {};
        const int64_t rows = Min(elements_ / unit_.Result(1, cols).pitch, Unit::kMaxRows);
        return {part.row + row, part.col + col, Min(rows, part.rows - row), cols};
    }

    KUKRI_DEVICE Region NextStrip(const Region& part, const Region& strip) const
    {
        const int64_t rowsLeft = part.row + part.rows - strip.row - strip.rows;
        if (rowsLeft > 0) return {strip.row + strip.rows, strip.col, Min(strip.rows, rowsLeft), strip.cols};
        return StripAt(part, 0, strip.col + strip.cols - part.col);
    }

    KUKRI_DEVICE Strided<Out> InC(const Task& part, const Region& strip) const
    {
        const auto c = params_.MatrixC().Tile(strip);
        return {c.address.pointer + part.offsets.c, c.layout.Offset(1, 0), 1};
    }

    const Params& params_;
    Unit& unit_;
    int64_t elements_;
};

} // namespace kukri::detail
