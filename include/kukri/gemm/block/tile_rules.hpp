// Which tiles are legal, how the ones left out are filled in, and the nearest legal ones to a refused pair.
// Everything is constexpr, and so serves static and run-time tiles alike.
#pragma once

#include "kukri/core/status.hpp"
#include "kukri/gemm/block/cube_storage.hpp"

namespace kukri::detail {

struct TileVerdict {
    enum Problem { None, NotAMultiple, L0Differs, Overflow };

    Problem problem = None;
    Memory memory = Memory::Global; // with Overflow
    int64_t needed = 0, available = 0;
};

KUKRI_HOST_DEVICE constexpr bool IsUnset(const GemmShape& tile) { return tile.m == 0 && tile.n == 0 && tile.k == 0; }
KUKRI_HOST_DEVICE constexpr bool IsUnset(const Tiling& tiling) { return IsUnset(tiling.l1) && IsUnset(tiling.l0); }

/// Large enough to overflow any buffer, and small enough that counting its bytes does not.
constexpr int64_t kHugeSide = 1 << 24;

KUKRI_HOST_DEVICE constexpr bool HasSidesOf(const GemmShape& tile, int64_t unit)
{
    return Min(tile.m, Min(tile.n, tile.k)) > 0 && tile.m % unit == 0 && tile.n % unit == 0 && tile.k % unit == 0;
}

KUKRI_HOST_DEVICE constexpr GemmShape NearestSides(const GemmShape& tile, int64_t unit)
{
    return {RoundUp(Max(Min(tile.m, kHugeSide), 1), unit), RoundUp(Max(Min(tile.n, kHugeSide), 1), unit),
            RoundUp(Max(Min(tile.k, kHugeSide), 1), unit)};
}

/// On the CPU, the L1 tile is the cache block and the L0 tile has no use: registers are tiled by instruction set.
struct CpuTileRules {
    static constexpr int64_t kUnit = 16;

    static constexpr Tiling Complete(const Tiling& tiling) { return tiling; }

    static constexpr TileVerdict Judge(const Tiling& tiling)
    {
        const bool legal = (IsUnset(tiling.l1) || HasSidesOf(tiling.l1, kUnit)) &&
                           (IsUnset(tiling.l0) || HasSidesOf(tiling.l0, kUnit));
        return {legal ? TileVerdict::None : TileVerdict::NotAMultiple};
    }

    static constexpr Tiling Nearest(const Tiling& tiling)
    {
        const GemmShape l1 = NearestSides(IsUnset(tiling.l1) ? tiling.l0 : tiling.l1, kUnit);
        return {l1, {l1.m, l1.n, IsUnset(tiling.l0) ? l1.k : NearestSides(tiling.l0, kUnit).k}};
    }
};

template <class Storage>
struct CubeTileRules {
    using T = typename Storage::T;
    using Chip = typename Storage::Chip;
    static constexpr int64_t kUnit = kIsMx<T> ? kMxStep<T> : Fractal<T>::kSide;

    /// Fills in the tiles that are unset, as large as fits.
    KUKRI_HOST_DEVICE static constexpr Tiling Complete(const Tiling& tiling)
    {
        const Tiling usual = Usual();
        const GemmShape& l1 = tiling.l1;
        const GemmShape& l0 = tiling.l0;
        if (IsUnset(tiling)) return Nearest(usual);
        if (IsUnset(l0)) return {l1, {l1.m, l1.n, Min(l1.k, Nearest({l1, {l1.m, l1.n, usual.l0.k}}).l0.k)}};
        if (IsUnset(l1))
            return {{l0.m, l0.n, Max(l0.k, Nearest({{l0.m, l0.n, 4 * Min(l0.k, kHugeSide)}, l0}).l1.k)}, l0};
        return tiling;
    }

    KUKRI_HOST_DEVICE static constexpr TileVerdict Judge(const Tiling& tiling)
    {
        const GemmShape& l0 = tiling.l0;
        if (!HasSidesOf(tiling.l1, kUnit) || !HasSidesOf(l0, kUnit)) return {TileVerdict::NotAMultiple};
        const Storage storage({NearestSides(tiling.l1, kUnit), NearestSides(l0, kUnit)});
        const Memory memories[] = {Memory::L0A, Memory::L0B, Memory::L0C, Memory::BiasTable, Memory::L1};
        for (const Memory memory : memories) {
            if (!storage.plan.Fits(memory))
                return {TileVerdict::Overflow, memory, storage.plan.BytesNeeded(memory), Chip::Capacity(memory)};
        }
        if (l0.m != tiling.l1.m || l0.n != tiling.l1.n || l0.k > tiling.l1.k) return {TileVerdict::L0Differs};
        static_assert(Chip::Capacity(Memory::L0A) / 32 <= Chip::kMaxMmadExtent,
                      "a tile that fits is within Mmad's range");
        return {};
    }

    /// Halves the side that relieves the full buffer, until all fit.
    KUKRI_HOST_DEVICE static constexpr Tiling Nearest(const Tiling& tiling)
    {
        GemmShape tile = NearestSides(tiling.l1, kUnit);
        int64_t step = NearestSides(tiling.l0, kUnit).k;
        while (true) {
            const Tiling candidate{tile, {tile.m, tile.n, Min(step, tile.k)}};
            const Storage storage(candidate);
            int64_t* side = tile.n >= tile.m ? &tile.n : &tile.m;
            if (!storage.plan.Fits(Memory::BiasTable)) {
                side = &tile.n;
            } else if (!storage.plan.Fits(Memory::L0C)) {
                // the longer side
            } else if (!storage.plan.Fits(Memory::L0A)) {
                side = step > kUnit ? &step : &tile.m;
            } else if (!storage.plan.Fits(Memory::L0B)) {
                side = step > kUnit ? &step : &tile.n;
            } else if (storage.plan.Fits(Memory::L1)) {
                return candidate;
            } else if (tile.k > kUnit) {
                side = &tile.k;
            }
            if (*side == kUnit) return candidate; // the neighbour leaves no room at all
            *side = RoundUp(*side / 2, kUnit);
        }
    }

    /// A smaller tile that gives more cores work, or evens out the last round, where that takes no more rounds.
    KUKRI_HOST_DEVICE static constexpr GemmShape Spread(GemmShape tile, const GemmShape& problem, int64_t cores)
    {
        constexpr int64_t kNarrowest = 128, kLowest = 32; // below these, the bursts are too short to pay
        const int64_t rows = CeilDiv(problem.m, tile.m);
        if (tile.n >= 2 * kNarrowest && rows * CeilDiv(problem.n, tile.n / 2) <= cores) tile.n /= 2;
        const int64_t cols = CeilDiv(problem.n, tile.n);
        if (rows * cols == 0) return tile;
        const int64_t mostRows = RoundUp(rows * cols, cores) / cols;
        tile.m = Min(tile.m, Max(kLowest, RoundUp(CeilDiv(problem.m, mostRows), kUnit)));
        return tile;
    }

private:
    /// Large tiles read least; these fill L0C or L1 with two stages of everything else.
    KUKRI_HOST_DEVICE static constexpr Tiling Usual()
    {
        const int64_t n = Chip::kTileCols / (sizeof(T) == 4 ? 2 : 1);
        const int64_t k = sizeof(T) == 1 ? 512 : 256;
        return {{Chip::kTileRows, n, k}, {Chip::kTileRows, n, k / 4}};
    }
};

inline std::string Describe(const Tiling& tiling)
{
    return Concat("L1 tile ", tiling.l1.m, 'x', tiling.l1.n, 'x', tiling.l1.k, " with L0 tile ", tiling.l0.m, 'x',
                  tiling.l0.n, 'x', tiling.l0.k);
}

/// The run-time twin of the compile errors in diagnostics.hpp.
template <class Rules>
Status CheckTiling(const Tiling& tiling)
{
    const TileVerdict verdict = Rules::Judge(tiling);
    if (verdict.problem == TileVerdict::None) return {};
    constexpr const char* kMemories[] = {"GM", "L1", "L0A", "L0B", "L0C", "the bias table"};
    std::string reason = Concat("every side must be a positive multiple of ", Rules::kUnit);
    if (verdict.problem == TileVerdict::L0Differs)
        reason = "the L0 tile must have the L1 tile's M and N, and at most its K";
    if (verdict.problem == TileVerdict::Overflow) {
        reason = Concat("it needs ", verdict.needed, " bytes of ", kMemories[static_cast<int>(verdict.memory)],
                        ", which has ", verdict.available);
    }
    return Status::Error(Describe(tiling), " is refused: ", reason, "; try ", Describe(Rules::Nearest(tiling)));
}

} // namespace kukri::detail
