// Picks a GEMM's schedule, tiles, swizzle and cores on an NPU: the candidate that the cost model finds quickest.
#pragma once

#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/gemm/tiling/cost_model.hpp"

namespace kukri {
namespace detail {

class TilingGenerator {
public:
    TilingGenerator(const GemmWork& work, const ChipRates& chip) : work_(work), chip_(chip), cost_(work, chip) {}

    const CostModel& Cost() const { return cost_; }

    bool IsLegal(const GemmChoice& choice) const
    {
        const Tiling& tiling = choice.tiling;
        const int64_t cores = choice.key == GemmKey::Gemv ? 2 * chip_.cores : chip_.cores;
        if (choice.key > GemmKey::Gemv || !Has(choice.key) || choice.cores < 1 || choice.cores > cores) return false;
        if (choice.key == GemmKey::Gemv) return work_.shape.m <= 1;
        const GemmShape& l1 = tiling.l1;
        if (!HasSidesOf(l1, work_.Unit()) || !HasSidesOf(tiling.l0, work_.Unit()) || Max(l1.m, l1.n) > kLongestSide ||
            l1.k > kDeepest)
            return false;
        const bool plain = tiling.slices == 1 && !tiling.repack;
        const bool mayKeepA = choice.key != GemmKey::SmallShape && work_.firstDepth < 0 && !work_.masked;
        return tiling.l0.m == l1.m && tiling.l0.n == l1.n && tiling.l0.k <= Min(l1.k, DeepestSlice(l1)) &&
               FitsSums(l1) && FitsL1(l1, tiling.residentA) && (mayKeepA || !tiling.residentA) &&
               (plain || choice.key == GemmKey::Split) && (!tiling.repack || RepackedBytes() > 0) &&
               tiling.slices >= 0 && tiling.slices <= Tiling::kMaxSlices && tiling.thickness >= 1 &&
               tiling.thickness <= kLongestSide && tiling.bands <= Bands::Longer;
    }

    /// Leaves out the cores that would have no work, and sizes the workspace.
    GemmChoice Completed(GemmChoice choice) const
    {
        const GemmShape& tile = choice.tiling.l1;
        if (choice.key == GemmKey::Gemv) {
            choice.cores = static_cast<int>(Max(1, Min(choice.cores, CeilDiv(work_.shape.n, work_.GemvRun()))));
            choice.workspaceBytes = work_.products * work_.shape.n * sizeof(float);
            return choice;
        }
        choice.cores = BusyCores(choice);
        const int64_t slots = Shares(work_.shape, tile, choice.tiling.slices, choice.cores).Slots();
        choice.workspaceBytes =
            WorkspacePlaces(work_.shape, tile, work_.products, work_.epilogue ? choice.cores : 0, slots, work_.masked)
                .prologue +
            (work_.weightBits > 0 ? WidenedBytes(tile, work_.inputBytes, choice.cores) : 0) +
            (choice.tiling.repack ? RepackedBytes() : 0);
        return choice;
    }

    /// Calls `visit(choice, microseconds)` for the candidates. It returns the time that a later one must beat.
    template <class Visit>
    void Search(const Visit& visit) const
    {
        double limit = HUGE_VAL, ofTile = HUGE_VAL;
        const auto offer = [&](GemmChoice choice) {
            choice.cores = choice.key == GemmKey::Gemv ? Completed(choice).cores : BusyCores(choice);
            const double microseconds = cost_(choice).microseconds;
            ofTile = std::min(ofTile, microseconds);
            limit = visit(choice, microseconds);
        };
        // The depth matters less than the sides do.
        const auto promising = [&] { return ofTile < 1.2 * limit; };
        if (Has(GemmKey::Gemv) && work_.shape.m == 1) offer({GemmKey::Gemv, {}, 2 * static_cast<int>(chip_.cores)});
        const bool uneven = work_.many == GemmWork::GroupsOfM && work_.count > 1;
        const Sides heights(uneven ? Min(work_.shape.m, 4 * cost_.Each().m) : work_.shape.m, work_.Unit(), !uneven);
        const Sides widths(work_.shape.n, work_.Unit(), true);
        for (const int64_t m : heights) {
            for (const int64_t n : widths) {
                ofTile = HUGE_VAL;
                if (FitsSums({m, n}) && cost_.Bound({m, n}) < limit) OfferDepths({m, n}, offer, promising);
            }
        }
    }

    /// The deepest L0 tile for an L1 tile: two stages fit, and it is a power of two unless it is the whole step.
    int64_t SliceFor(const GemmShape& tile) const
    {
        int64_t slice = work_.Unit();
        while (2 * slice <= DeepestSlice(tile)) slice *= 2;
        return Min(slice, tile.k);
    }

private:
    static constexpr int64_t kLongestSide = 1024, kDeepest = 4096;

    /// Round lengths, and for each the least that cuts the extent into as many pieces. The longest come first.
    class Sides {
    public:
        Sides(int64_t extent, int64_t unit, bool evened)
        {
            const int64_t whole = RoundUp(Max(extent, 1), unit);
            for (const int64_t side : {512, 384, 256, 192, 160, 128, 96, 80, 64, 48, 32, 16}) {
                if (side % unit != 0) continue;
                if (side % 64 == 0 || !evened) Add(Min(side, whole));
                if (evened) Add(RoundUp(CeilDiv(whole, CeilDiv(whole, side)), unit));
            }
        }

        const int64_t* begin() const { return sides_; }        // NOLINT(readability-identifier-naming)
        const int64_t* end() const { return sides_ + count_; } // NOLINT(readability-identifier-naming)

    private:
        void Add(int64_t side)
        {
            if (std::find(begin(), end(), side) == end()) sides_[count_++] = side;
        }

        int64_t sides_[24] = {};
        int count_ = 0;
    };

    int64_t Capacity(Memory memory) const
    {
        return Arch::Visit(chip_.arch, [=](auto chip) { return chip.Capacity(memory); });
    }
    bool Coupled() const
    {
        return Arch::Visit(chip_.arch, [](auto chip) { return chip.kCoupled; });
    }
    /// A coupled core has whole tiles alone, and adds the bias in UB.
    bool Has(GemmKey key) const { return work_.Has(key) && (!Coupled() || key == GemmKey::WholeTiles); }
    bool HasBias() const { return work_.bias && !Coupled(); }

    template <class Offer, class Promising>
    void OfferDepths(GemmShape tile, const Offer& offer, const Promising& promising) const
    {
        const int64_t whole = RoundUp(cost_.Each().k, work_.Unit());
        int offered = 0;
        for (int64_t bytes = 2048; bytes >= 32 && offered < 3; bytes /= 2) {
            tile.k = Min(bytes / work_.inputBytes, whole);
            if (tile.k < work_.Unit() || (tile.k == whole && bytes >= 2 * whole * work_.inputBytes) ||
                !FitsL1(tile, false))
                continue;
            OfferSchedules(tile, offer);
            if (!promising()) return;
            offered += bytes <= 256 ? 3 : 1;
        }
    }

    template <class Offer>
    void OfferSchedules(const GemmShape& tile, const Offer& offer) const
    {
        const auto cores = static_cast<int>(chip_.cores);
        const double tiles = cost_.Tiles(tile);
        const int64_t steps = CeilDiv(work_.shape.k, tile.k);
        Tiling tiling{tile, {tile.m, tile.n, SliceFor(tile)}};
        tiling.repack = false;
        tiling.thickness = ThicknessFor(tile);
        const bool small = Has(GemmKey::SmallShape) && tiles <= cores && steps <= 1;
        offer({small ? GemmKey::SmallShape : GemmKey::WholeTiles, tiling, cores});

        Tiling resident = tiling;
        resident.residentA = true;
        if (tiles > cores && work_.shape.n > tile.n && IsLegal({GemmKey::WholeTiles, resident, cores}))
            offer({GemmKey::WholeTiles, resident, cores});

        if (!Has(GemmKey::Split)) return;
        for (int repack = 0; repack <= (RepackedBytes() > 0 ? 1 : 0); ++repack) {
            tiling.repack = repack != 0;
            const auto split = [&](int64_t slices) {
                tiling.slices = static_cast<int>(slices);
                offer({GemmKey::Split, tiling, cores});
            };
            if (tiling.repack) split(1);
            if (steps > 1 && 2 * tiles <= cores) split(Min(steps, static_cast<int64_t>(cores / tiles)));
            if (steps > 1 && std::fmod(tiles, cores) != 0) split(Tiling::kStreamK);
        }
    }

    /// The tiles in flight should cover a square of C, which reads least from beyond L2.
    int ThicknessFor(const GemmShape& tile) const
    {
        const bool ofRows = work_.shape.m > work_.shape.n;
        const auto aspect =
            static_cast<double>(ofRows ? tile.n : tile.m) / static_cast<double>(ofRows ? tile.m : tile.n);
        return static_cast<int>(std::max(1.0, std::sqrt(static_cast<double>(chip_.cores) * aspect)));
    }

    int BusyCores(const GemmChoice& choice) const
    {
        const GemmShape& tile = choice.tiling.l1;
        const int64_t across = CeilDiv(work_.shape.n, tile.n), tiles = CeilDiv(work_.shape.m, tile.m) * across;
        const int64_t busy = work_.many == GemmWork::GroupsOfM ? tiles + Max(work_.count - 1, 0) * across
                                                               : tiles * Min(work_.count, chip_.cores);
        const int64_t shares = Shares(work_.shape, tile, choice.tiling.slices, choice.cores).Count();
        return static_cast<int>(Max(1, Min(choice.cores, Max(busy, shares))));
    }

    int64_t RepackedBytes() const
    {
        return detail::RepackedBytes(work_.LinesOfA(), work_.inputBytes) +
               detail::RepackedBytes(work_.LinesOfB(), work_.inputBytes);
    }

    int64_t DeepestSlice(const GemmShape& tile) const
    {
        return Min(Capacity(Memory::L0A) / tile.m, Capacity(Memory::L0B) / tile.n) / 2 / work_.inputBytes;
    }

    bool FitsSums(const GemmShape& tile) const
    {
        if (Coupled() && tile.n < Min(64, work_.shape.n)) return false; // see CoupledLoop
        return 4 * tile.m * tile.n <= Capacity(Memory::L0C) && DeepestSlice(tile) >= work_.Unit() &&
               (!HasBias() || 4 * tile.n <= Capacity(Memory::BiasTable));
    }

    bool FitsL1(const GemmShape& tile, bool residentA) const
    {
        const int64_t forBias = HasBias() ? Max(2048, 8 * RoundUp(tile.n, 32)) : 0;
        const int64_t forScales = work_.blockScales ? (tile.m + tile.n) * tile.k / 8 : 0;
        const int64_t k = Min(work_.shape.k, kHugeSide);
        const int64_t slotsOfA = residentA ? RoundUp(2, Max(1, CeilDiv(k, tile.k))) : 2;
        const int64_t kept = work_.firstDepth >= 0 ? tile.m * RoundUp(k, 16) : 0;
        return ((slotsOfA * tile.m + 2 * tile.n) * tile.k + kept) * work_.inputBytes + forBias + forScales <=
               Capacity(Memory::L1);
    }

    const GemmWork& work_;
    const ChipRates& chip_;
    CostModel cost_;
};

} // namespace detail

/// The result has no tiles if none fits, as when the first of two products is too wide for L1.
inline GemmChoice ChooseTiling(const GemmWork& work, const ChipRates& chip = Arch::Npu::kUsualRates)
{
    const detail::TilingGenerator generator(work, chip);
    GemmChoice best;
    double least = HUGE_VAL;
    generator.Search([&](const GemmChoice& choice, double microseconds) {
        if (microseconds < least) best = choice;
        return least = std::min(least, microseconds);
    });
    return least == HUGE_VAL ? best : generator.Completed(best);
}

} // namespace kukri
