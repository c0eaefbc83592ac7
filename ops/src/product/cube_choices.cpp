// What a tuner may vary in a GEMM on Atlas A2.
#include <algorithm>
#include <iomanip>
#include <set>

#include "kukri/gemm/tiling/generator.hpp"
#include "kukri/ops/tuning.hpp"
#include "product/product.hpp"

namespace kukri::ops {
namespace {

/// Calls `visit(name, field)` for all that a choice is made of. The names are those of the tuning cache.
template <class Choice, class Visit>
void VisitFields(Choice& choice, const Visit& visit)
{
    auto& tiling = choice.tiling;
    visit("key", choice.key);
    visit("cores", choice.cores);
    visit("m", tiling.l1.m);
    visit("n", tiling.l1.n);
    visit("k", tiling.l1.k);
    visit("l0_k", tiling.l0.k);
    visit("shuffle_k", tiling.shuffleK);
    visit("resident_a", tiling.residentA);
    visit("bands", tiling.bands);
    visit("thickness", tiling.thickness);
    visit("slices", tiling.slices);
    visit("repack", tiling.repack);
}

Settings SettingsOf(const GemmChoice& choice)
{
    Settings settings;
    VisitFields(choice, [&](const char* name, auto value) { settings[name] = static_cast<int64_t>(value); });
    return settings;
}

GemmChoice ChoiceOf(const Settings& settings)
{
    GemmChoice choice;
    VisitFields(choice, [&](const char* name, auto& field) {
        if (const auto found = settings.find(name); found != settings.end())
            field = static_cast<std::decay_t<decltype(field)>>(found->second);
    });
    choice.tiling.l0 = {choice.tiling.l1.m, choice.tiling.l1.n, choice.tiling.l0.k};
    return choice;
}

std::string ScheduleOf(const GemmChoice& choice)
{
    const kukri::Tiling& tiling = choice.tiling;
    if (choice.key == GemmKey::Gemv) return "GEMV";
    if (choice.key == GemmKey::SmallShape) return "small shape";
    std::string name = tiling.slices == 1 ? "whole tiles" : "stream-K";
    if (tiling.slices > 1) name = Concat("split-K in ", tiling.slices);
    return name + (tiling.repack ? ", repacked" : "") + (tiling.residentA ? ", resident A" : "");
}

class CubeChoices : public Choices {
public:
    CubeChoices(ProductCall call, const ChipRates& chip)
        : call_(std::move(call)), chip_(chip), generator_(call_.work, chip_)
    {
    }

    std::string Problem() const override { return call_.Text(); }

    /// The best of each schedule, and then the rest.
    std::vector<Settings> Seeds() const override
    {
        constexpr size_t kMost = 48;
        const std::vector<GemmChoice> ranked = Ranked();
        std::vector<Settings> seeds{SettingsOf(ChooseTiling(call_.work, chip_))};
        for (const GemmChoice& choice : BestOfEachSchedule(ranked)) seeds.push_back(SettingsOf(choice));
        for (size_t i = 0; i < std::min(kMost, ranked.size()); ++i) seeds.push_back(SettingsOf(ranked[i]));
        return seeds;
    }

    std::vector<Settings> Near(const Settings& settings) const override
    {
        const GemmChoice from = ChoiceOf(settings);
        std::vector<Settings> near;
        const auto offer = [&](const GemmChoice& choice) {
            if (generator_.IsLegal(choice)) near.push_back(SettingsOf(generator_.Completed(choice)));
        };
        for (const int cores : {from.cores - 1, from.cores * 5 / 6, from.cores * 2 / 3, from.cores + 2})
            offer({from.key, from.tiling, cores});
        for (const kukri::Tiling& tiling :
             from.key == GemmKey::Gemv ? std::vector<kukri::Tiling>{} : TilingsNear(from.tiling)) {
            const bool splits = tiling.slices != 1 || tiling.repack;
            offer({splits ? GemmKey::Split : GemmKey::WholeTiles, tiling, static_cast<int>(chip_.cores)});
        }
        return near;
    }

    bool Allows(const Settings& settings) const override
    {
        return SettingsOf(ChoiceOf(settings)) == settings && generator_.IsLegal(ChoiceOf(settings));
    }

    void Apply(const Settings& settings, Tiling& tiling) const override
    {
        call_.Apply(generator_.Completed(ChoiceOf(settings)), tiling);
    }

    std::string Explain(const Settings& settings) const override
    {
        constexpr const char* kLimits[] = {"the cube",       "fetches into L1", "stores of C", "the vector cores",
                                           "L2's bandwidth", "HBM's bandwidth", "start-up"};
        const GemmChoice choice = generator_.Completed(ChoiceOf(settings));
        const GemmCost cost = generator_.Cost()(choice);
        std::ostringstream text;
        text << std::fixed << std::setprecision(1) << ScheduleOf(choice) << " on " << choice.cores;
        if (choice.key == GemmKey::Gemv) {
            text << " vector cores";
        } else {
            const int64_t tiles = std::llround(generator_.Cost().Tiles(choice.tiling.l1));
            text << " of " << chip_.cores << " cube cores: " << (IsUneven() ? "about " : "") << tiles
                 << (tiles == 1 ? " tile, " : " tiles, ") << detail::Describe(choice.tiling);
            if (choice.key != GemmKey::SmallShape) text << ", " << OrderOf(choice.tiling);
        }
        text << "; tiling key " << static_cast<int>(choice.key) << ", workspace " << choice.workspaceBytes << " bytes\n"
             << "estimated at " << cost.microseconds << " us, limited by " << kLimits[cost.limit];
        const char* separator = "\nthe best of the other schedules, estimated: ";
        for (const GemmChoice& other : BestOfEachSchedule(Ranked())) {
            if (ScheduleOf(other) == ScheduleOf(choice)) continue;
            text << std::exchange(separator, "; ") << ScheduleOf(other) << ' ' << generator_.Cost()(other).microseconds
                 << " us";
        }
        return text.str();
    }

    std::string Source(const Settings& settings) const override
    {
        const GemmChoice choice = ChoiceOf(settings);
        const kukri::Tiling& tiling = choice.tiling;
        const std::string cores = Concat(" // with args.cores = ", choice.cores);
        if (choice.key == GemmKey::Gemv) return call_.Source(ArchName(chip_.arch), "", "Gemv") + cores;
        std::string options = Concat(", L1Tile<", tiling.l1.m, ", ", tiling.l1.n, ", ", tiling.l1.k, ">, L0Tile<",
                                     tiling.l0.m, ", ", tiling.l0.n, ", ", tiling.l0.k, '>');
        if (choice.key == GemmKey::SmallShape) return call_.Source(ArchName(chip_.arch), options, "SmallShape") + cores;
        if (!tiling.shuffleK || tiling.residentA)
            options += Concat(std::boolalpha, ", MainLoop<ShuffleK<", tiling.shuffleK, ">, ResidentA<",
                              tiling.residentA, ">>");
        if (tiling.repack) options += ", Prologue<Repack>";
        std::string schedule = OrderOf(tiling);
        if (tiling.slices > 1) schedule = Concat("SplitK<", tiling.slices, ", ", schedule, '>');
        if (tiling.slices == kukri::Tiling::kStreamK) schedule = "StreamK<" + schedule + '>';
        return call_.Source(ArchName(chip_.arch), options, schedule) + cores;
    }

private:
    bool IsUneven() const { return call_.work.many == GemmWork::GroupsOfM && call_.work.count > 1; }

    static std::string OrderOf(const kukri::Tiling& tiling)
    {
        constexpr const char* kBands[] = {", Bands::Rows", ", Bands::Columns", ""};
        return Concat("Swizzle<", tiling.thickness, kBands[static_cast<int>(tiling.bands)], '>');
    }

    /// Every candidate of the generator, the quickest first.
    std::vector<GemmChoice> Ranked() const
    {
        std::multimap<double, GemmChoice> byTime;
        generator_.Search([&](const GemmChoice& choice, double microseconds) {
            byTime.emplace(microseconds, choice);
            return HUGE_VAL;
        });
        std::vector<GemmChoice> ranked;
        ranked.reserve(byTime.size());
        for (const auto& entry : byTime) ranked.push_back(entry.second);
        return ranked;
    }

    static std::vector<GemmChoice> BestOfEachSchedule(const std::vector<GemmChoice>& ranked)
    {
        std::vector<GemmChoice> best;
        std::set<std::tuple<GemmKey, int, bool, bool>> seen;
        for (const GemmChoice& choice : ranked) {
            const kukri::Tiling& tiling = choice.tiling;
            if (seen.emplace(choice.key, std::min(tiling.slices, 2), tiling.repack, tiling.residentA).second)
                best.push_back(choice);
        }
        return best;
    }

    std::vector<kukri::Tiling> TilingsNear(const kukri::Tiling& from) const
    {
        using kukri::Tiling;
        const int64_t unit = call_.work.Unit();
        std::vector<Tiling> near;
        const auto with = [&](auto Tiling::*field, auto value) { near.emplace_back(from).*field = value; };
        const auto resize = [&](int64_t m, int64_t n, int64_t k) {
            const GemmShape& shape = call_.work.shape;
            const auto side = [&](int64_t wanted, int64_t extent) {
                return RoundUp(Max(Min(wanted, extent), 1), unit);
            };
            const GemmShape tile{side(m, shape.m), side(n, shape.n), side(k, shape.k)};
            with(&Tiling::l1, tile);
            near.back().l0 = {tile.m, tile.n, generator_.SliceFor(tile)};
        };
        const auto [m, n, k] = from.l1;
        with(&Tiling::shuffleK, !from.shuffleK);
        for (const int64_t depth : {k / 2, 2 * k, k * 3 / 4, k * 3 / 2}) resize(m, n, depth);
        for (const int64_t slice : {from.l0.k / 2, 2 * from.l0.k}) with(&Tiling::l0, GemmShape{m, n, slice});
        for (const int64_t height : {m - unit, m + unit, m / 2, 2 * m}) resize(height, n, k);
        for (const int64_t width : {n - unit, n + unit, n / 2, 2 * n}) resize(m, width, k);
        resize(2 * m, n / 2, k);
        resize(m / 2, 2 * n, k);
        for (const int slices : {1, Tiling::kStreamK, from.slices - 1, from.slices + 1, 2 * from.slices})
            with(&Tiling::slices, slices);
        for (const int thickness : {1, from.thickness / 2, from.thickness - 1, from.thickness + 1, 2 * from.thickness})
            with(&Tiling::thickness, thickness);
        for (const Bands bands : {Bands::Rows, Bands::Columns}) with(&Tiling::bands, bands);
        with(&Tiling::residentA, !from.residentA);
        with(&Tiling::repack, !from.repack);
        return near;
    }

    ProductCall call_;
    ChipRates chip_;
    detail::TilingGenerator generator_;
};

} // namespace

std::unique_ptr<Choices> ChoicesOnCube(ProductCall call, const ChipRates& chip)
{
    return std::make_unique<CubeChoices>(std::move(call), chip);
}

} // namespace kukri::ops
