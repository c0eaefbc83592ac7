// Schedule<Gemv> on an NPU. Each vector core takes a run of B's columns, leaves their sums in the workspace, and
// applies the epilogue to them.
#pragma once

#include "kukri/gemm/block/block_epilogue.hpp"

namespace kukri::detail {

template <class Fusion, class Params>
class GemvLoop {
    using Core = ThisCore<Arch::Npu>;
    using Epilogue = BlockEpilogue<Arch::Npu, Fusion, Params>;
    using Unit = typename Epilogue::Unit;
    using T = typename Params::A::Element;
    static constexpr bool kAlongK = std::is_same_v<typename Params::B::Layout, ColumnMajor>;
    /// Columns go to a core in runs that fill a burst of B, or a block of the sums.
    static constexpr int64_t kRun = kAlongK ? 8 : 256 / sizeof(T);
    /// So much of A stays in UB, so that both stages of the loads are free for B.
    static constexpr int64_t kHeld = kAlongK ? 4096 : 0;
    static constexpr VectorNeeds kNeeds = [] {
        VectorNeeds needs{3, sizeof(float), sizeof(float)};
        needs.reservedBytes = kHeld * sizeof(float);
        return needs;
    }();
    static constexpr int64_t kElements = Unit::MostElements(kNeeds);

public:
    static constexpr Cores kCores = Cores::Vector;

    static Status CanImplement(const Params& /*params*/) { return {}; }
    static int CoresFor(const Params& params, int available)
    {
        return static_cast<int>(Min(available, CeilDiv(params.shape.n, kRun)));
    }
    static size_t WorkspaceBytes(const Params& params, int /*cores*/)
    {
        return Fusion::kProducts * params.shape.n * sizeof(float);
    }

    KUKRI_DEVICE static void Run(const Params& params)
    {
        if (!Core::HasVectorUnit()) return;
        const int64_t n = params.shape.n;
        const int64_t share = RoundUp(CeilDiv(n, Core::VectorCount()), kRun);
        const int64_t first = Min(Core::VectorIndex() * share, n), count = Min(share, n - first);
        auto* sums = (__gm__ float*)params.workspace.data;
        {
            constexpr VectorNeeds kOwn = kNeeds;
            Unit unit(kOwn, kElements);
            for (int i = 0; i < Fusion::kProducts; ++i) {
                if constexpr (kAlongK) Dot(unit, params, sums, i * n + first, count);
                if constexpr (!kAlongK) Combine(unit, params, sums, i * n + first, count);
            }
        }
        constexpr VectorNeeds kOfEpilogue = Fusion::kNeeds;
        Unit unit(kOfEpilogue, Unit::MostElements(kOfEpilogue));
        Epilogue(params, unit, Unit::MostElements(kOfEpilogue))(
            {{0, first, 1, count}},
            SumsAt<float>{{{sums + first, n, 1}, {sums + (Fusion::kProducts - 1) * n + first, n, 1}}});
    }

private:
    KUKRI_DEVICE static const __gm__ T* BAt(const Params& params, int64_t k, int64_t col)
    {
        return params.MatrixB(Fusion::kProducts).Tile({k, col, 0, 0}).address.pointer;
    }

    /// `total` has a value in each row, or in each column.
    KUKRI_DEVICE static void Finish(Unit& unit, [[maybe_unused]] const Params& params, const UbTile& total,
                                    __gm__ float* sums, int64_t col)
    {
        if constexpr (Params::kHasBias) {
            if (params.bias.data != nullptr) {
                using Row = Strided<const typename Params::BiasElement>;
                Add(total, total, unit.Load(unit.Result(total.rows, total.cols), Row{params.bias.data + col, 1, 1}));
            }
        }
        unit.Store(Strided<float>{sums + col, 1, 1}, total);
    }

    /// A column of B is contiguous, and becomes a row of a tile.
    KUKRI_DEVICE static void Dot(Unit& unit, const Params& params, __gm__ float* sums, int64_t first, int64_t count)
    {
        const int64_t k = params.shape.k, pitch = params.MatrixB().layout.pitch;
        const int64_t width = Min(RoundUp(Max(k, 1), 16), 512);
        const int64_t height = Min(kElements / Max(width, 64), Unit::kMaxRows);
        const auto held = unit.Reserved(0, kHeld);
        static_assert(!kAlongK || kHeld <= kElements);
        for (int64_t col = first; col < first + count; col += height) {
            const int64_t rows = Min(height, first + count - col);
            const UbTile total = Get<2>(unit.template Spare<3>(rows, 1));
            kukri::Fill(total, 0);
            for (int64_t at = 0; at < k; at += width) {
                if (at % kHeld == 0 && (k > kHeld || col == first)) {
                    const int64_t length = Min(kHeld, k - at);
                    unit.Load(UbTile{held, 1, length, RoundUp(length, 16)}, Strided<const T>{params.a.data + at, 0, 1});
                }
                const UbTile tile = unit.Result(rows, Min(width, k - at));
                const auto spare = unit.template Spare<2>(rows, tile.cols);
                const UbTile x{held + at % kHeld, rows, tile.cols, 0};
                Mul(tile, unit.Load(tile, Strided<const T>{BAt(params, at, col), pitch, 1}), x);
                Add(total, total, ReduceRows<Reduction::Sum>(Get<0>(spare), tile, Skip<1>(spare)));
            }
            Finish(unit, params, total, sums, col);
        }
    }

    /// Rows of B are scaled and added, and at last the rows of the total.
    KUKRI_DEVICE static void Combine(Unit& unit, const Params& params, __gm__ float* sums, int64_t first, int64_t count)
    {
        constexpr int64_t kWidest = 512;
        const int64_t k = params.shape.k, pitch = params.MatrixB(Fusion::kProducts).layout.pitch;
        for (int64_t col = first; col < first + count; col += kWidest) {
            const int64_t cols = Min(kWidest, first + count - col);
            const int64_t height = Min(Min(kElements / RoundUp(cols, 16), Unit::kMaxRows), Max(k, 1));
            UbTile total = Get<2>(unit.template Spare<3>(height, cols));
            kukri::Fill(total, 0);
            for (int64_t at = 0; at < k; at += height) {
                const UbTile tile = unit.Result(Min(height, k - at), cols);
                const auto spare = unit.template Spare<3>(tile.rows, cols);
                const UbTile x = unit.Load(Get<0>(spare), Strided<const T>{params.a.data + at, 1, 0});
                Mul(tile, unit.Load(tile, Strided<const T>{BAt(params, at, col), pitch, 1}), x);
                Add(Get<2>(spare), Get<2>(spare), tile);
            }
            for (; total.rows > 1; total.rows -= total.rows / 2) {
                const UbTile top{total.address, total.rows / 2, cols, total.pitch};
                Add(top, top,
                    UbTile{total.address + (total.rows - top.rows) * total.pitch, top.rows, cols, total.pitch});
            }
            Finish(unit, params, total, sums, col);
        }
    }
};

} // namespace kukri::detail
