// The time of a GEMM on an NPU in closed form, which takes nanoseconds where the timing model takes milliseconds. It
// has that model's constants. The other factors were fitted to its times on Atlas A2 for the generator's best 50
// candidates on 600 shapes, so that the least estimate marks the least time. `kukri tune --target sim` shows how well
// they do.
#pragma once

#include <algorithm>
#include <cmath>

#include "kukri/gemm/scheduler/split.hpp"
#include "kukri/gemm/tiling/work.hpp"
#include "kukri/gemm/tiling/workspace.hpp"

namespace kukri {

struct GemmCost {
    enum Limit : uint8_t { Cube, Fetch, Store, Vector, L2, Hbm, StartUp };

    double microseconds;
    Limit limit;
};

namespace detail {

/// Times are in cycles, and rates in bytes a cycle.
class CostModel {
public:
    CostModel(const GemmWork& work, const ChipRates& chip)
        : work_(work),
          chip_(chip),
          bytes_(static_cast<double>(work.inputBytes)),
          macs_(work.inputBytes == 4 ? Arch::Visit(chip.arch, [](auto tag) { return Real(tag.kFloatMacs); })
                                     : 8192 / bytes_),
          l0bRate_(Arch::Visit(chip.arch, [](auto tag) { return Real(tag.kL0bRate); })),
          microsecond_(chip.clockMhz),
          hit_(0.108 * microsecond_),
          miss_(0.251 * microsecond_),
          crossCore_(0.39 * microsecond_),
          count_(Max(1, work.many == GemmWork::GroupsOfM ? Min(work.count, work.shape.m) : work.count)),
          each_{Max(1, CeilDiv(work.shape.m, work.many == GemmWork::GroupsOfM ? count_ : 1)), Max(1, work.shape.n),
                Max(1, CeilDiv(work.shape.k, work.many == GemmWork::GroupsOfK ? count_ : 1))},
          ofA_(Real(count_) * Real(each_.m) * Real(each_.k) * bytes_),
          ofB_(Real(count_) * Real(work.products * each_.n) * Real(each_.k) *
               (work.weightBits > 0 ? Real(work.weightBits) / 8 : bytes_)),
          ofC_(Real(count_) * Real(each_.m) * Real(each_.n) * Real(work.outputBytes)),
          hbm_((ofA_ + ofB_) / Rate(chip.hbmReadTbS) +
               std::clamp(ofA_ + ofB_ + ofC_ - chip.l2Bytes, 0.0, ofC_) / Rate(chip.hbmWriteTbS))
    {
    }

    /// One product of the batch, or the average group.
    const GemmShape& Each() const { return each_; }

    double Tiles(const GemmShape& tile) const { return Down(tile) * Real(CeilDiv(each_.n, tile.n)); }

    /// No tiling with this tile's M and N takes fewer microseconds.
    double Bound(const GemmShape& tile) const
    {
        const double rows = Real(count_) * Real(each_.m) / Down(tile);
        const double cols = Real(each_.n) / Real(CeilDiv(each_.n, tile.n));
        const double rounds = Tiles(tile) / Real(chip_.cores);
        const double depth = Real(each_.k), store = rows * cols * Real(Min(work_.outputBytes, 4)) / kStoreRate;
        const double multiply = depth * std::max(rows * cols / macs_, (rows / 256 + cols / l0bRate_) * bytes_);
        const bool mayKeepA = work_.firstDepth >= 0 || (rounds > 1 && rows * depth * bytes_ < kL1Bytes);
        const double fetch = depth * (cols + (mayKeepA ? 0 : rows)) * bytes_ / kFetchRate;
        const double each = Real(work_.products) * std::max(multiply + store, fetch + store / 2);
        const double split = work_.Has(GemmKey::Split) ? rounds * each + 3 * crossCore_ : HUGE_VAL;
        return 1.5 + std::max(hbm_, std::min(split, std::max(1.0, rounds) * each)) / microsecond_;
    }

    GemmCost operator()(const GemmChoice& choice) const
    {
        if (choice.key == GemmKey::Gemv) return OnVectorCores(choice.cores);
        const Tiling& tiling = choice.tiling;
        const bool splits = choice.key == GemmKey::Split;
        const double cores = choice.cores, tiles = Tiles(tiling.l1), products = Real(work_.products);
        const Tile tile = Analyse(tiling, tiles / cores);

        // What the busiest core does. Those that start last have the fewest tiles.
        const double dispatch = 0.04 * microsecond_ * (cores - 1);
        double stores = std::ceil(tiles / cores), steps = stores * tile.steps;
        double late = tiling.residentA ? dispatch : dispatch * (tiles / cores + 1 - stores);
        double tail = work_.epilogue ? 2 * crossCore_ + tile.finish : 0, store = tile.store, lastStore = tile.store;
        const Shares shares(work_.shape, tiling.l1, splits ? tiling.slices : 1, choice.cores);
        if (shares.Count() > 0) {
            const double turns = Real(CeilDiv(shares.Count(), choice.cores));
            const double whole = (tiles - Real(shares.Tiles())) / cores;
            const bool straddles = tiling.slices == Tiling::kStreamK && shares.Count() % shares.Tiles() != 0;
            const double parts = turns + (straddles ? 0.17 : 0);
            steps = whole * tile.steps + turns * Real(CeilDiv(shares.Tiles() * shares.StepsPerTile(), shares.Count()));
            stores = whole + parts;
            store = (whole * tile.store + parts * tile.wideStore) / stores;
            lastStore = whole > 0 ? tile.store : tile.wideStore;
            tail = std::max(tail, AddingUp(shares, tile, cores) - whole * tile.steps * tile.step);
            late = dispatch;
        }
        double first = 1.26 * microsecond_ + miss_;
        if (tiling.repack) first += Repacking(cores) + dispatch - late;
        if (work_.firstDepth >= 0) first += FirstProduct(tiling, tile, tiles / cores);

        // The next multiply waits for a store, but the fetches go on.
        const double between = (stores * products - 1) * (store + (bytes_ == 1 ? 200 : 0));
        const double looping = (steps * products - 1) * tile.step + tile.firstFetch + tile.multiply;
        const double onCore =
            late + std::max(looping + 0.66 * between, tile.firstFetch + steps * products * tile.multiply + between);
        const double fromHbm = hbm_ - (tiling.repack ? RepackedBytes() / Rate(chip_.hbmReadTbS) : 0);
        const double traffic = products * (tiles * (tile.steps * tile.traffic + tile.sums) +
                                           2 * Real(shares.Count()) * tile.wideStore * kStoreRate);
        const double times[] = {onCore, work_.epilogue ? tile.step * tile.steps + stores * tile.finish : 0,
                                1.1 * dispatch + 0.76 * traffic / Rate(chip_.l2TbS) + tile.multiply,
                                fromHbm + 3 * tile.multiply};
        const double* longest = std::max_element(std::begin(times), std::end(times));
        double total = *longest;
        // Limits that are close to one another each hold up the other at times.
        for (const double& time : times) {
            const double share = time / *longest, square = share * share;
            if (&time != longest) total += 0.08 * time * square * square;
        }

        const GemmCost::Limit own = between > steps * tile.step
                                        ? GemmCost::Store
                                        : (tile.step > 1.05 * tile.multiply ? GemmCost::Fetch : GemmCost::Cube);
        const GemmCost::Limit limits[] = {own, GemmCost::Vector, GemmCost::L2, GemmCost::Hbm};
        return {(first + total + lastStore + tail) / microsecond_,
                first + late > total - late ? GemmCost::StartUp : limits[longest - times]};
    }

private:
    static constexpr double kFetchRate = 114, kStoreRate = 86, kVectorRate = 68, kInFlight = 64, kL1Bytes = 512 << 10;
    /// What a request costs L2, in bytes; how much sharing a line saves; and how cold a core's first fetch is.
    static constexpr double kRequestBytes = 560, kSharing = 1.1, kColdAtFirst = 0.27;

    /// The times of an average tile: of one step, but for `steps` and the stores.
    struct Tile {
        double steps, firstFetch, multiply, step;
        double store, wideStore, finish;
        double traffic, sums; // bytes
    };

    static double Real(int64_t value) { return static_cast<double>(value); }
    double Rate(double terabytesPerSecond) const { return terabytesPerSecond * 1e6 / microsecond_; }

    /// Rows of tiles. The sizes of groups are unknown, and taken to be spread exponentially.
    double Down(const GemmShape& tile) const
    {
        if (work_.many != GemmWork::GroupsOfM || count_ == 1) return Real(count_) * Real(CeilDiv(each_.m, tile.m));
        return Real(count_) / -std::expm1(-Real(tile.m) / Real(each_.m));
    }

    /// A burst asks for each line of 512 bytes that it touches, or for each 128 bytes if it starts off the grid of 32.
    static double Requests(double bursts, double bytes, int64_t offsets)
    {
        const double grid = Real((offsets | 512) & -(offsets | 512));
        const double onGrid = std::min(1.0, grid / 32);
        return bursts * (1 + onGrid * std::max(0.0, bytes - std::max(grid, 32.0)) / 512 + (1 - onGrid) * bytes / 128);
    }

    /// The requests for one step of an operand, whose tile has `side` lines of `depth` values.
    double RequestsOf(GemmWork::Order order, Lines lines, bool repacks, double side, double depth,
                      const GemmShape& tile) const
    {
        if (repacks && detail::RepackedBytes(lines, work_.inputBytes) > 0)
            lines.pitch = RepackedPitch(lines, work_.inputBytes);
        const int64_t stride = order == GemmWork::AlongK ? tile.k : tile.m;
        if (order == GemmWork::Fractals || (stride >= lines.length && lines.pitch == lines.length))
            return side * depth * bytes_ / 512;
        return Requests(order == GemmWork::AlongK ? side : depth, (order == GemmWork::AlongK ? depth : side) * bytes_,
                        (lines.pitch | (stride < lines.length ? stride : 0)) * work_.inputBytes);
    }

    /// `cold` is the share that comes from HBM. A core has only so many requests in flight.
    double Fetching(double bytes, double requests, double cold) const
    {
        const double latency = 1.2 * hit_ + std::min(1.0, cold) * 2.5 * (miss_ - hit_);
        return std::max(bytes / kFetchRate, requests * latency / kInFlight);
    }

    double Storing(double rows, double cols, int64_t size, int64_t pitch, int64_t stride) const
    {
        const double bytes = cols * Real(size);
        const double requests =
            cols == Real(pitch) ? 0 : Requests(rows, bytes, (pitch | (stride < pitch ? stride : 0)) * size);
        return std::max(rows * bytes / kStoreRate, requests * 1.2 * hit_ / kInFlight);
    }

    Tile Analyse(const Tiling& tiling, double rounds) const
    {
        const GemmShape& l1 = tiling.l1;
        const double down = Down(l1), across = Real(CeilDiv(each_.n, l1.n));
        // Over many rounds, a core meets its share of the smaller tiles at the edges.
        const double edges = rounds > 1 ? 0.05 * (1 - 1 / rounds) : 0;
        const auto side = [&](int64_t whole, double mean) { return Real(whole) + edges * (mean - Real(whole)); };
        const double meanRows = Real(count_) * Real(each_.m) / down;
        double rows = tiling.residentA ? Real(Min(l1.m, each_.m)) : side(Min(l1.m, each_.m), meanRows);
        if (work_.many == GemmWork::GroupsOfM && count_ > 1) rows = meanRows;
        const double cols = side(Min(l1.n, each_.n), Real(each_.n) / across);

        Tile tile{};
        tile.steps = Real(CeilDiv(each_.k, l1.k));
        const double depth = Real(each_.k) / tile.steps;
        const double height = std::max(rows, 16.0), width = std::max(cols, 16.0);
        const double slices = std::ceil(depth / Real(tiling.l0.k)), slice = std::max(depth / slices, 32 / bytes_);
        const double cube = height * width * slice / macs_ + (height * width < 2560 ? 62 : 9);
        const double load = (height / 256 + width / l0bRate_) * slice * bytes_ + 84;
        tile.multiply = slices * std::max({cube, load, (cube + load + 160) / 2});

        const bool widened = work_.weightBits > 0;
        const double ofA = rows * depth * bytes_, ofB = cols * depth * bytes_;
        const double forA = RequestsOf(work_.a.order, work_.LinesOfA(), tiling.repack, rows, depth, l1);
        const double forB = RequestsOf(work_.b.order, widened ? Lines{l1.n, l1.k, l1.k} : work_.LinesOfB(),
                                       tiling.repack, cols, depth, {l1.n, 0, l1.k});
        const auto coldness = [&](Lines lines) {
            return tiling.repack && detail::RepackedBytes(lines, work_.inputBytes) > 0 ? 0.17 : 1;
        };
        const double coldA = coldness(work_.LinesOfA()), coldB = coldness(work_.LinesOfB());
        // A request that brings in a line that others share makes those hit.
        const double fetchA = Fetching(ofA, forA, coldA / across * std::min(1.0, kSharing * ofA / forA / 512));
        const double fetchB =
            Fetching(ofB, forB, widened ? 0 : coldB * Real(count_) / down * std::min(1.0, kSharing * ofB / forB / 512));
        const double first = std::min(Real(l1.k), Real(each_.k)) / depth;
        tile.firstFetch =
            first * (Fetching(ofA, forA, kColdAtFirst * coldA) + Fetching(ofB, forB, kColdAtFirst * coldB));
        // With two stages, a fetch starts only when the multiply before the last is over.
        const auto step = [&](double fetch) {
            return std::max({fetch, tile.multiply, (fetch + tile.multiply + 1.3 * miss_) / 2});
        };
        double withA = work_.firstDepth >= 0 ? 0 : 1;
        if (tiling.residentA)
            withA = std::min(1.0, (1 + std::ceil((std::ceil(rounds) - 1) / across) * 1.5) / std::ceil(rounds));
        tile.step = withA * step(fetchA + fetchB) + (1 - withA) * step(fetchB);
        if (widened) tile.step = std::max(tile.step, cols * depth / (bytes_ == 2 ? 48 : 24) + 200);
        tile.traffic = withA * (ofA + kRequestBytes * forA) + (widened ? 2.5 : 1) * ofB + kRequestBytes * forB;

        tile.wideStore = Storing(rows, cols, 4, l1.n, l1.n);
        tile.store = work_.epilogue ? tile.wideStore : Storing(rows, cols, work_.outputBytes, each_.n, l1.n);
        tile.sums = 0.88 * rows * cols * Real(work_.epilogue ? 8 + work_.outputBytes : work_.outputBytes);
        tile.finish = rows * cols / 16;
        return tile;
    }

    double AddingUp(const Shares& shares, const Tile& tile, double cores) const
    {
        const double parts = Real(shares.Slots()) / Real(shares.Tiles());
        const double turns = std::ceil(Real(shares.Tiles()) / (2 * cores));
        return 3 * crossCore_ + turns * parts * 130 +
               2 * Real(shares.Slots()) * tile.wideStore * kStoreRate / (2 * cores * kVectorRate);
    }

    double RepackedBytes() const
    {
        return Real(detail::RepackedBytes(work_.LinesOfA(), work_.inputBytes) +
                    detail::RepackedBytes(work_.LinesOfB(), work_.inputBytes));
    }

    double Repacking(double cores) const
    {
        return 4 * crossCore_ + RepackedBytes() / std::min(Rate(chip_.hbmReadTbS), 35 * cores);
    }

    /// A core makes the rows of A for each row of tiles that it meets.
    double FirstProduct(const Tiling& tiling, const Tile& tile, double rounds) const
    {
        const double across = Real(CeilDiv(each_.n, tiling.l1.n));
        return std::ceil(rounds / across) * Real(work_.firstDepth) / Real(tiling.l1.n) * tile.steps *
               std::max(tile.multiply, tile.step * (1 + Real(tiling.l1.m) / Real(tiling.l1.n)));
    }

    GemmCost OnVectorCores(int64_t cores) const
    {
        const double columns = Real(work_.products * RoundUp(CeilDiv(each_.n, cores), work_.GemvRun()));
        const double own = columns * Real(each_.k) / (work_.b.order == GemmWork::AlongK ? 6.7 : 13) + 220;
        const double time = 0.04 * microsecond_ * Real(cores) + std::max(own, hbm_);
        return {1.5 + (time + 1000) / microsecond_, own > hbm_ ? GemmCost::Vector : GemmCost::Hbm};
    }

    const GemmWork& work_;
    const ChipRates& chip_;
    double bytes_, macs_, l0bRate_, microsecond_, hit_, miss_, crossCore_;
    int64_t count_;
    GemmShape each_;
    double ofA_, ofB_, ofC_; // bytes
    double hbm_;
};

} // namespace detail

/// `choice` must be legal.
inline GemmCost EstimateCost(const GemmWork& work, const GemmChoice& choice,
                             const ChipRates& chip = Arch::Npu::kUsualRates)
{
    return detail::CostModel(work, chip)(choice);
}

} // namespace kukri
