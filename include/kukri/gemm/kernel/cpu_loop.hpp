// A GEMM on the CPU: how the threads share the work. The SIMD core's plan already splits K, and takes its own way with
// few rows or a small product, so the schedules for those make no difference here.
#pragma once

#include <cmath>

#include "kukri/gemm/block/cpu_product.hpp"
#include "kukri/gemm/scheduler/swizzle.hpp"

namespace kukri::detail {

template <class Block, class Schedule, class Fusion, class Prologue, class Params>
class CpuLoop {
    using Core = ThisCore<Arch::Cpu>;
    using Product = CpuProduct<Block, Fusion, Prologue, Params>;
    using Operands = typename Product::Operands;
    using Products = typename Schedule::Products;

public:
    static constexpr Cores kCores = Cores::Cube;

    static Status CanImplement(const Params& params)
    {
        if (Params::kPrepacked && Fusion::kProducts > 1 && params.shape.n % 64 != 0)
            return Status::Error("N is ", params.shape.n,
                                 "; with a gate and packed weights it must be a multiple of 64");
        auto operands = ForBlock<typename Block::Params>(params, Fusion::kProducts);
        operands.shape.n *= Fusion::kProducts;
        return Block::CanImplement(operands);
    }

    /// How many of `available` cores are worth waking.
    static int CoresFor(const Params& params, int available)
    {
        constexpr double kCostPerThread = 2e5;
        if (const Task only = OnlyProduct(params)) {
            if (available == 1 || simd::GemmPlan::IsTiny(only.tile.rows, only.tile.cols, only.depth)) return 1;
            Operands operands(params);
            return Product(params, operands, only, available).Plan().Workers();
        }
        return static_cast<int>(std::clamp<double>(TotalCost(params) / kCostPerThread, 1, available));
    }

    static size_t WorkspaceBytes(const Params& /*params*/, int /*cores*/) { return 0; }

    static void Run(const Params& params)
    {
        Operands operands(params);
        const Task only = OnlyProduct(params);
        if (!only) return RunShare(params, operands);
        // A lone core plans for all threads that it is allowed: a deep product has one tile, and spreads it itself.
        Product product(params, operands, only, Core::Count() > 1 ? static_cast<int>(Core::Count()) : params.cores);
        if constexpr (Fusion::kMasked) {
            RunMasked(params, product);
        } else {
            const GemmShape tile{product.Plan().TileRows(), product.Plan().TileCols(), 0};
            const auto tiles =
                MakeOrder<typename Schedule::Order>({only.tile.rows, only.tile.cols, only.depth}, tile, params.tiling);
            for (int64_t i = Core::Index(); i < tiles.Count(); i += Core::Count()) product.Multiply(tiles[i]);
        }
    }

private:
    /// The call's product, if it has just one and the SIMD core can plan that as a whole.
    static Task OnlyProduct(const Params& params)
    {
        Products products(params, Fusion::kProducts);
        const Task first = products.Next();
        return Operands::kInCells || first.blank || products.Next() ? Task{} : first;
    }

    /// Reading B takes as long as multiplying it by some rows.
    static double CostOf(const Task& product)
    {
        return static_cast<double>(product.tile.rows + 16) * static_cast<double>(product.tile.cols + 16) *
               static_cast<double>(product.depth + 16);
    }

    static double TotalCost(const Params& params)
    {
        double total = 0;
        Products products(params, Fusion::kProducts);
        while (const Task product = products.Next()) total += CostOf(product);
        return total;
    }

    /// The products stand in a line, and each thread takes an equal stretch of their cost.
    static void RunShare(const Params& params, Operands& operands)
    {
        const double each = TotalCost(params) / static_cast<double>(Core::Count());
        const double from = each * static_cast<double>(Core::Index());
        const double to = Core::Index() + 1 == Core::Count() ? HUGE_VAL : each * static_cast<double>(Core::Index() + 1);
        double before = 0;
        Products products(params, Fusion::kProducts);
        for (Task product = products.Next(); product && before < to;) {
            const Task next = products.Next();
            const auto within = [&](double cost) { return std::clamp((cost - before) / CostOf(product), 0.0, 1.0); };
            if (within(from) < within(to)) RunPart(params, operands, product, next, within(from), within(to));
            before += CostOf(product);
            product = next;
        }
    }

    /// Cuts fall on the borders of panels or cells, so that the bits do not depend on the number of threads.
    static void RunPart(const Params& params, Operands& operands, const Task& whole, const Task& next, double from,
                        double to)
    {
        const int64_t rows = whole.tile.rows, cols = whole.tile.cols;
        const GemmShape unit = Operands::kInCells ? GemmShape{Operands::kCellRows, Operands::kCellCols}
                                                  : (rows > cols ? GemmShape{64, cols} : GemmShape{rows, 64});
        const RowOrder units({rows, cols}, unit);
        const int64_t first = std::llround(from * static_cast<double>(units.Count()));
        const int64_t end = std::llround(to * static_cast<double>(units.Count()));
        if (whole.blank || Operands::kInCells) {
            for (int64_t i = first; i < end; ++i) {
                const Task cell = whole.Part(units[i]);
                whole.blank ? Product::Clear(params, cell)
                            : Product(params, operands, cell, 1).Multiply({0, 0, cell.tile.rows, cell.tile.cols});
            }
        } else if (first < end) {
            const Region start = units[first], last = units[end - 1];
            Product(params, operands, whole, 1, next)
                .Multiply({start.row, start.col, last.row + last.rows - start.row, last.col + last.cols - start.col});
        }
    }

    static bool HasBitSet(const BitMask& mask, const Region& cell)
    {
        uint8_t any = 0;
        for (int64_t row = cell.row; row < cell.row + cell.rows && any == 0; ++row) {
            const auto* bits = (const uint8_t*)mask.At(row, cell.col);
            uint64_t words[kMaskCellCols / 64] = {};
            cell.cols == kMaskCellCols ? std::memcpy(words, bits, sizeof words)
                                       : std::memcpy(words, bits, CeilDiv(cell.cols, 8));
            any = (words[0] | words[1]) != 0;
        }
        return any != 0;
    }

    /// Cells are numbered down the columns, and each thread takes a run of them that is an equal share of the work.
    static void RunMasked(const Params& params, Product& product)
    {
        const GemmShape& shape = params.shape;
        const int64_t down = CeilDiv(shape.m, kMaskCellRows);
        const int64_t across = CeilDiv(shape.n, kMaskCellCols);
        const auto cells = [&](int64_t first, int64_t count) {
            const int64_t row = first % down * kMaskCellRows;
            const int64_t col = first / down * kMaskCellCols;
            return Region{row, col, Min(count * kMaskCellRows, shape.m - row), Min(kMaskCellCols, shape.n - col)};
        };
        std::vector<uint8_t> wanted(down * across);
        const auto cost = [&](int64_t cell) { return 1 + wanted[cell] * (1 + shape.k / 32); };
        int64_t total = 0;
        for (int64_t row = 0; row < down; ++row) {
            for (int64_t cell = row; cell < down * across; cell += down) {
                wanted[cell] = HasBitSet(params.mask, cells(cell, 1));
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
                product.Multiply(cells(first, count), &wanted[first]);
            for (int64_t cell = first; cell < first + count; ++cell) {
                if (wanted[cell] == 0) Product::Clear(params, {cells(cell, 1)});
            }
        }
    }
};

} // namespace kukri::detail
