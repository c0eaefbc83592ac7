// What a tuner may vary in a GEMM on the CPU: the threads, and the tile in place of the plan's own.
#include <algorithm>

#include "kukri/gemm/block/tile_rules.hpp"
#include "kukri/ops/tuning.hpp"
#include "product/product.hpp"

namespace kukri::ops {
namespace {

constexpr int64_t kUnit = detail::CpuTileRules::kUnit;

Settings SettingsOf(int64_t threads, const GemmShape& tile)
{
    return {{"cores", threads}, {"m", tile.m}, {"n", tile.n}, {"k", tile.k}};
}

GemmShape TileOf(const Settings& settings) { return {settings.at("m"), settings.at("n"), settings.at("k")}; }

class CpuChoices : public Choices {
public:
    CpuChoices(ProductCall call, int threads) : call_(std::move(call)), threads_(threads) {}

    std::string Problem() const override { return call_.Text(); }

    std::vector<Settings> Seeds() const override
    {
        const GemmShape& shape = call_.work.shape;
        std::vector<Settings> seeds;
        for (int threads = threads_; threads >= 1; threads /= 2) seeds.push_back(SettingsOf(threads, {}));
        for (const int64_t depth : {512, 256, 1024, 128}) {
            for (int down = 1; down <= threads_; ++down) {
                if (threads_ % down == 0)
                    seeds.push_back(
                        Fitted(threads_, {CeilDiv(shape.m, down), CeilDiv(shape.n, threads_ / down), depth}));
            }
        }
        return seeds;
    }

    std::vector<Settings> Near(const Settings& settings) const override
    {
        const int64_t threads = settings.at("cores");
        const auto [m, n, k] = TileOf(settings);
        std::vector<Settings> near{SettingsOf(Max(threads - 1, 1), {m, n, k}),
                                   SettingsOf(Min(threads + 1, threads_), {m, n, k})};
        if (m == 0) return near;
        for (const GemmShape& tile : {GemmShape{m, n, k * 3 / 4},
                                      {m, n, k * 3 / 2},
                                      {m / 2, n, k},
                                      {2 * m, n, k},
                                      {m, n / 2, k},
                                      {m, 2 * n, k}})
            near.push_back(Fitted(threads, tile));
        return near;
    }

    bool Allows(const Settings& settings) const override
    {
        for (const char* name : {"cores", "m", "n", "k"}) {
            if (settings.count(name) == 0) return false;
        }
        const int64_t threads = settings.at("cores");
        return threads >= 1 && threads <= threads_ &&
               (detail::IsUnset(TileOf(settings)) || Fitted(threads, TileOf(settings)) == settings);
    }

    void Apply(const Settings& settings, Tiling& tiling) const override
    {
        call_.Apply({GemmKey::WholeTiles, {TileOf(settings)}, static_cast<int>(settings.at("cores"))}, tiling);
    }

    std::string Explain(const Settings& settings) const override
    {
        const GemmWork& work = call_.work;
        const int64_t count = Max(work.count, 1), values = call_.product.input == DType::UInt8 ? 2 : 1;
        simd::GemmProblem problem{CeilDiv(work.shape.m, work.many == GemmWork::GroupsOfM ? count : 1),
                                  work.shape.n,
                                  values * CeilDiv(work.shape.k, work.many == GemmWork::GroupsOfK ? count : 1),
                                  values == 2 ? DType::Int8 : call_.product.input,
                                  DType::Float32,
                                  {},
                                  {}};
        const int64_t lda = work.LinesOfA().pitch, ldb = work.LinesOfB().pitch;
        problem.a = call_.product.aColumnMajor ? simd::MatrixRef{nullptr, 1, lda} : simd::MatrixRef{nullptr, lda, 1};
        problem.b = call_.product.bColumnMajor ? simd::MatrixRef{nullptr, 1, ldb} : simd::MatrixRef{nullptr, ldb, 1};
        problem.toSink = work.epilogue;
        problem.skipsRows = work.masked;
        problem.quantizedB.bits = static_cast<int>(work.weightBits);
        const auto threads = static_cast<int>(settings.at("cores"));
        const GemmShape tile = TileOf(settings);
        std::string plan = simd::GemmPlan(problem, {count > 1 ? 1 : threads, tile.m, tile.n, tile.k}).Explain();
        if (count == 1) return plan;
        return Concat(count, " products, in equal shares for up to ", threads, " threads; an average one has\n", plan);
    }

    std::string Source(const Settings& settings) const override
    {
        const auto [m, n, k] = TileOf(settings);
        return Concat(call_.Source("Cpu", m == 0 ? "" : Concat(", L1Tile<", m, ", ", n, ", ", k, '>'), ""),
                      " // with args.cores = ", settings.at("cores"));
    }

private:
    Settings Fitted(int64_t threads, const GemmShape& tile) const
    {
        const GemmShape& shape = call_.work.shape;
        return SettingsOf(
            threads, detail::NearestSides({Min(tile.m, shape.m), Min(tile.n, shape.n), Min(tile.k, shape.k)}, kUnit));
    }

    ProductCall call_;
    int threads_;
};

} // namespace

std::unique_ptr<Choices> ChoicesOnCpu(ProductCall call, int threads)
{
    return std::make_unique<CpuChoices>(std::move(call), threads);
}

} // namespace kukri::ops
