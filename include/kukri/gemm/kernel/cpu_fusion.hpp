// A GEMM with an epilogue on the CPU. The SIMD core hands over each band of sums as it finishes, and the same thread
// turns it into C while it is still in the cache.
#pragma once

#include <algorithm>
#include <vector>

#include "kukri/arch/cpu.hpp"
#include "kukri/gemm/block/block_epilogue.hpp"

namespace kukri::detail {

template <class ArchTag, class Block, class Scheduler, class Fusion, class Params>
class FusedLoop;

template <class Block, class Scheduler, class Fusion, class Params>
class FusedLoop<Arch::Cpu, Block, Scheduler, Fusion, Params> {
    using Core = ThisCore<Arch::Cpu>;
    using Epilogue = BlockEpilogue<Arch::Cpu, Fusion, Params>;
    using Unit = typename Epilogue::Unit;
    using Sum = typename decltype(std::declval<typename Block::Params>().MatrixC())::Element;
    static constexpr int64_t kElements = Unit::MostElements(Fusion::kNeeds);
    /// A mask is judged in cells of this size, and one with no bit set costs only its zeros.
    static constexpr int64_t kCellRows = simd::GemmSink::kGroupRows, kCellCols = 128;

public:
    static constexpr Cores kCores = Cores::Cube;

    static int CoresFor(const Params& params, int available)
    {
        return available == 1 ? 1 : Plan(params, available).Workers();
    }
    static size_t WorkspaceBytes(const Params& /*params*/, int /*cores*/) { return 0; }

    static void Run(const Params& params)
    {
        FusedLoop loop(params);
        if constexpr (Fusion::kMasked) {
            loop.RunMasked();
        } else {
            const Scheduler tiles(params.shape, {loop.plan_.TileRows(), loop.plan_.TileCols(), 0});
            for (int64_t task = Core::Index(); task < tiles.Count(); task += Core::Count())
                loop.Multiply(tiles[task], nullptr);
        }
    }

private:
    explicit FusedLoop(const Params& params)
        : params_(params),
          plan_(Plan(params, Block::Threads(ForBlock<typename Block::Params>(params, 1)))),
          unit_(Fusion::kNeeds, kElements)
    {
    }

    static simd::GemmPlan Plan(const Params& params, int threads)
    {
        const auto sums = ForBlock<typename Block::Params>(params, Fusion::kProducts);
        simd::GemmProblem problem = Block::ProblemOf(sums);
        problem.toSink = true;
        problem.skipsRows = Fusion::kMasked;
        problem.c = (void*)params.c.data;
        problem.ldc = params.MatrixC().layout.pitch;
        problem.output = DTypeOf<typename Fusion::Out>();
        const GemmShape tile = Block::TilingOf(sums).l1;
        return simd::GemmPlan(problem,
                              {threads, Fusion::kMasked ? 0 : tile.m, Fusion::kMasked ? kCellCols : tile.n, tile.k});
    }

    template <class Take>
    void Multiply(const Region& tile, const uint8_t* wanted, const Take& take) const
    {
        const auto forward = [](const void* context, const simd::GemmTile& part, const void* sums, int64_t pitch) {
            (*static_cast<const Take*>(context))(Region{part.row, part.col, part.rows, part.cols},
                                                 Strided<const Sum>{(const __gm__ Sum*)sums, pitch, 1});
        };
        const simd::GemmSink sink{forward, &take, wanted};
        plan_.Multiply({tile.row, tile.col, tile.rows, tile.cols}, &sink);
    }

    void Multiply(const Region& tile, const uint8_t* wanted)
    {
        if constexpr (Fusion::kProducts == 1) {
            Multiply(tile, wanted,
                     [&](const Region& part, const Strided<const Sum>& sums) { Finish(part, sums, sums); });
        } else {
            MultiplyGated(tile, wanted);
        }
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
                const uint8_t* rows = wanted == nullptr ? nullptr : wanted + row / kCellRows;
                const auto upAt = [&](int64_t i, int64_t j) {
                    return ups_.data() + (i - piece.row) * pitch + (j - piece.col);
                };
                Multiply({piece.row, piece.col + params_.shape.n, piece.rows, piece.cols}, rows,
                         [&](const Region& part, const Strided<const Sum>& sums) {
                             for (int64_t i = 0; i < part.rows; ++i)
                                 std::copy_n(sums.data + i * sums.rowStride, part.cols,
                                             upAt(part.row + i, part.col - params_.shape.n));
                         });
                Multiply(piece, rows, [&](const Region& part, const Strided<const Sum>& sums) {
                    Finish(part, sums, {upAt(part.row, part.col), pitch, 1});
                });
            }
        }
    }

    void Finish(const Region& part, const Strided<const Sum>& first, const Strided<const Sum>& second)
    {
        Epilogue(params_, unit_, kElements)(
            part, {first, second}, [&](const auto& out, const auto& value, const auto& strip) {
                if constexpr (Fusion::kMasked)
                    simd::KeepWhere(Native(out), Native(value), params_.mask.At(strip.row, strip.col),
                                    params_.mask.bytesPerRow);
            });
    }

    bool HasBitSet(const Region& cell) const
    {
        uint8_t any = 0;
        for (int64_t row = cell.row; row < cell.row + cell.rows && any == 0; ++row) {
            const uint8_t* bits = params_.mask.At(row, cell.col);
            uint64_t words[kCellCols / 64] = {};
            cell.cols == kCellCols ? std::memcpy(words, bits, sizeof words)
                                   : std::memcpy(words, bits, CeilDiv(cell.cols, 8));
            any = (words[0] | words[1]) != 0;
        }
        return any != 0;
    }

    /// Cells are numbered down the columns, and each thread takes a run of them that is an equal share of the work.
    void RunMasked()
    {
        const GemmShape& shape = params_.shape;
        const int64_t down = CeilDiv(shape.m, kCellRows);
        const int64_t across = CeilDiv(shape.n, kCellCols);
        const auto cells = [&](int64_t first, int64_t count) {
            const int64_t row = first % down * kCellRows;
            const int64_t col = first / down * kCellCols;
            return Region{row, col, Min(count * kCellRows, shape.m - row), Min(kCellCols, shape.n - col)};
        };
        std::vector<uint8_t> wanted(down * across);
        const auto cost = [&](int64_t cell) { return 1 + wanted[cell] * (1 + shape.k / 32); };
        int64_t total = 0;
        for (int64_t row = 0; row < down; ++row) {
            for (int64_t cell = row; cell < down * across; cell += down) {
                wanted[cell] = HasBitSet(cells(cell, 1));
                total += cost(cell);
            }
        }
        const auto startOf = [&](int64_t core) {
            int64_t cell = 0;
            for (int64_t before = 0; before < total * core / Core::Count(); ++cell) before += cost(cell);
            return cell;
        };

        const int64_t end = startOf(Core::Index() + 1);
        for (int64_t first = startOf(Core::Index()), count = 0; first < end; first += count) {
            count = Min(end - first, down - first % down);
            if (std::count(&wanted[first], &wanted[first] + count, 1) > 0)
                Multiply(cells(first, count), &wanted[first]);
            for (int64_t cell = first; cell < first + count; ++cell) {
                if (wanted[cell] == 0) Epilogue(params_, unit_, kElements).Clear(cells(cell, 1));
            }
        }
    }

    const Params& params_;
    const simd::GemmPlan plan_;
    Unit unit_;
    std::vector<Sum> ups_;
};

} // namespace kukri::detail
