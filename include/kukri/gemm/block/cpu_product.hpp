// One product on a CPU core. With an epilogue, the SIMD core hands over each band of sums as it finishes, and the same
// thread turns it into C while it is still in the cache.
#pragma once

#include <algorithm>
#include <optional>

#include "kukri/gemm/block/block_epilogue.hpp"
#include "kukri/gemm/prologue/cpu_operands.hpp"
#include "kukri/tile/layout_pieces.hpp"

namespace kukri::detail {

/// A mask is judged in cells of this size, and one with no bit set costs only its zeros.
constexpr int64_t kMaskCellRows = simd::GemmSink::kGroupRows, kMaskCellCols = 128;

template <class Block, class Fusion, class Prologue, class Params>
class CpuProduct {
    using Sum = typename Block::Sum;
    using Out = typename Fusion::Out;
    static constexpr bool kDirect =
        Fusion::kIdentity && !Fusion::kMasked && std::is_same_v<typename Fusion::C::Layout, RowMajor> &&
        (kIsOneOf<Out, Sum, DefaultOutput<typename Block::T>> || kIsSmallFloat<typename Params::A::Element>);

public:
    using Operands = CpuOperands<Block, Prologue, Params, Fusion::kProducts>;

    /// `threads` are those that will share the product; 0 is all. The B of `next` is fetched meanwhile.
    CpuProduct(const Params& params, Operands& operands, const Task& whole, int threads, const Task& next = {})
        : params_(params),
          whole_(whole),
          toNextB_(next && !next.blank ? next.offsets.b - whole.offsets.b : 0),
          plan_(PlanOf(operands, 0, threads))
    {
        if constexpr (Fusion::kProducts > 1) upPlan_.emplace(PlanOf(operands, 1, threads));
    }

    const simd::GemmPlan& Plan() const { return plan_; }

    /// `tile` is counted from the product's corner. With a mask, `wanted` has a flag for each cell's rows.
    void Multiply(const Region& tile, [[maybe_unused]] const uint8_t* wanted = nullptr)
    {
        if constexpr (kDirect) {
            plan_.Multiply({tile.row, tile.col, tile.rows, tile.cols});
        } else if constexpr (Fusion::kProducts == 1) {
            Multiply(plan_, tile, wanted, [&](const Region& part, const Strided<const Sum>& sums) {
                Finish(part, {{sums, sums}});
            });
        } else {
            MultiplyGated(tile, wanted);
        }
    }

    /// Zeroes a tile of C. Every type's 0 has no bit set.
    static void Clear(const Params& params, const Task& task)
    {
        const auto c = params.MatrixC();
        for (PieceWalk walk(c.layout, task.tile); !walk.Done(); walk.Advance()) {
            for (int64_t row = 0; row < walk.Here().rows; ++row) {
                std::memset((void*)(c.address.pointer + task.offsets.c + walk.Offset() + row * walk.Pitch()), 0,
                            walk.Here().cols * sizeof(Out));
            }
        }
    }

private:
    simd::GemmPlan PlanOf(Operands& operands, int product, int threads) const
    {
        simd::GemmProblem problem = operands.ProblemOf(whole_, product);
        const auto c = params_.MatrixC().Tile(whole_.tile);
        problem.c = (void*)(c.address.pointer + whole_.offsets.c);
        problem.ldc = c.layout.Offset(1, 0);
        problem.output = DTypeOf<Out>();
        problem.toSink = !kDirect;
        problem.skipsRows = Fusion::kMasked;
        problem.firstPackedCol = product * params_.shape.n;
        problem.toNextB = toNextB_;
        const GemmShape tile = operands.NamedTile();
        return simd::GemmPlan(
            problem, {threads, Fusion::kMasked ? 0 : tile.m, Fusion::kMasked ? kMaskCellCols : tile.n, tile.k});
    }

    template <class Take>
    static void Multiply(const simd::GemmPlan& plan, const Region& tile, const uint8_t* wanted, const Take& take)
    {
        const auto forward = [](const void* context, const simd::GemmTile& part, const void* sums, int64_t pitch) {
            (*static_cast<const Take*>(context))(Region{part.row, part.col, part.rows, part.cols},
                                                 Strided<const Sum>{(const __gm__ Sum*)sums, pitch, 1});
        };
        const simd::GemmSink sink{forward, &take, wanted};
        plan.Multiply({tile.row, tile.col, tile.rows, tile.cols}, &sink);
    }

    /// One product waits in memory for the other, a piece at a time.
    void MultiplyGated(const Region& tile, const uint8_t* wanted)
    {
        constexpr int64_t kRows = 1536, kCols = 384;
        const int64_t pitch = Min(tile.cols, kCols);
        ups_.resize(Max(ups_.size(), Min(tile.rows, kRows) * pitch));
        for (int64_t row = 0; row < tile.rows; row += kRows) {
            for (int64_t col = 0; col < tile.cols; col += kCols) {
                const Region piece{tile.row + row, tile.col + col, Min(kRows, tile.rows - row),
                                   Min(kCols, tile.cols - col)};
                const uint8_t* rows = wanted == nullptr ? nullptr : wanted + row / kMaskCellRows;
                const auto upAt = [&](int64_t i, int64_t j) {
                    return ups_.data() + (i - piece.row) * pitch + (j - piece.col);
                };
                Multiply(*upPlan_, piece, rows, [&](const Region& part, const Strided<const Sum>& sums) {
                    for (int64_t i = 0; i < part.rows; ++i)
                        std::copy_n(sums.data + i * sums.rowStride, part.cols, upAt(part.row + i, part.col));
                });
                Multiply(plan_, piece, rows, [&](const Region& part, const Strided<const Sum>& sums) {
                    Finish(part, {{sums, {upAt(part.row, part.col), pitch, 1}}});
                });
            }
        }
    }

    void Finish(const Region& part, const SumsAt<Sum>& sums)
    {
        constexpr int64_t kElements = Unit::MostElements(Fusion::kNeeds);
        if (!unit_) unit_.emplace(Fusion::kNeeds, kElements);
        BlockEpilogue<Arch::Cpu, Fusion, Params>(params_, *unit_, kElements)(
            whole_.Part(part), sums, [&](const auto& out, const auto& value, const auto& strip) {
                if constexpr (Fusion::kMasked)
                    simd::KeepWhere(Native(out), Native(value), params_.mask.At(strip.row, strip.col),
                                    params_.mask.bytesPerRow);
            });
    }

    using Unit = VectorUnit<Arch::Cpu, typename Fusion::Neighbour>;

    const Params& params_;
    const Task whole_;
    const int64_t toNextB_;
    const simd::GemmPlan plan_;
    std::optional<simd::GemmPlan> upPlan_;
    std::optional<Unit> unit_;
    std::vector<Sum> ups_;
};

} // namespace kukri::detail
