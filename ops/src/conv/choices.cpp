// The tilings of a convolution, for a tuner.
#include "common.hpp"
#include "conv/conv.hpp"
#include "kukri/conv/cpu_conv.hpp"
#include "kukri/conv/cube_tiling.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::ops {
namespace {

class ConvChoices : public Choices {
public:
    ConvChoices(const Described<ConvCall>& described, const Platform& platform)
        : described_(described), platform_(platform), onCube_(CubeWorkOf(call_, platform))
    {
    }

    std::string Problem() const override
    {
        const ConvShape& shape = call_.shape;
        std::string text = Concat("conv ", shape.batch, 'x', shape.channels, '>', shape.outChannels,
                                  " groups=", shape.groups, ' ', NameOf(call_.input), '>', NameOf(call_.output),
                                  shape.ChannelsLast() ? " nhwc" : " nchw", call_.fused ? " epilogue" : "");
        for (const Slide& slide : {shape.height, shape.width})
            text += ' ' + Format({slide.extent, slide.taps, slide.stride, slide.padding.before, slide.padding.after,
                                  slide.dilation});
        return text;
    }

    std::vector<Settings> Seeds() const override
    {
        constexpr size_t kMost = 24;
        std::multimap<double, ConvTiling> ranked;
        if (onCube_) {
            ConvTiler(*onCube_, cores_).ForEachCandidate([&](const ConvTiling& tiling, double cycles) {
                ranked.emplace(cycles, tiling);
            });
        } else {
            for (const int64_t depth : {0, 128, 256, 512, 1024}) ranked.emplace(0, ConvTiling{0, 0, depth});
        }
        std::vector<Settings> seeds;
        for (auto entry = ranked.begin(); entry != ranked.end() && seeds.size() < kMost; ++entry) {
            const auto [pixels, channels, depth] = entry->second;
            const Settings seed{{"pixels", pixels}, {"channels", channels}, {"depth", depth}, {"cores", cores_}};
            if (std::count(seeds.begin(), seeds.end(), seed) == 0) seeds.push_back(seed);
        }
        return seeds;
    }

    std::vector<Settings> Near(const Settings& settings) const override
    {
        const int64_t row = call_.shape.width.Outputs(), block = call_.shape.Taps() * 32 / SizeOf(call_.input);
        const std::pair<const char*, int64_t> units[] = {
            {"pixels", row > 256 ? 64 : row}, {"channels", onCube_ ? 16 : 64}, {"depth", block}, {"cores", 1}};
        std::vector<Settings> near;
        for (const auto& [name, unit] : units) {
            const int64_t now = settings.at(name);
            for (const int64_t value : {2 * now, RoundUp(now / 2, unit), now + unit, now - unit}) {
                Settings changed = settings;
                changed[name] = value;
                if (value != now && Allows(changed)) near.push_back(changed);
            }
        }
        return near;
    }

    bool Allows(const Settings& settings) const override
    {
        for (const char* name : {"pixels", "channels", "depth", "cores"}) {
            if (settings.count(name) == 0 || settings.at(name) < 0 || settings.at(name) > INT32_MAX) return false;
        }
        return settings.at("cores") >= 1 && settings.at("cores") <= cores_ &&
               (!onCube_ || ConvTiler(*onCube_, cores_).Check(TilingOf(settings)).Ok());
    }

    void Apply(const Settings& settings, Tiling& tiling) const override
    {
        tiling = TileConvolution(described_, platform_, TilingOf(settings), static_cast<int>(settings.at("cores")));
    }

    std::string Explain(const Settings& settings) const override
    {
        if (call_.shape.batch == 0 || call_.shape.outChannels == 0) return "there is nothing to do";
        const auto cores = static_cast<int>(settings.at("cores"));
        if (!onCube_)
            return simd::ConvPlan(detail::CpuProblemOf(call_.shape, call_.input, call_.output),
                                  detail::CpuTuningOf(TilingOf(settings), cores))
                .Explain();
        const ConvChoice choice = ConvTiler(*onCube_, cores).Choose(TilingOf(settings));
        const detail::ConvCubePlan plan(call_.shape, choice.tiling, SizeOf(call_.input));
        return Concat(plan.Tasks(), " tiles of ", plan.rows, 'x', plan.cols, " pixels by ", choice.tiling.channels,
                      " channels on ", choice.cores, " of ", cores_, " cube cores, in steps of ", plan.tile.k,
                      " of K; workspace ", choice.workspaceBytes, " bytes\nvector cores first pack the filter",
                      call_.shape.ChannelsLast() ? "" : " and put the images' channels last");
    }

    std::string Source(const Settings& settings) const override
    {
        const auto [pixels, channels, depth] = TilingOf(settings);
        return Concat(
            "using Tuned = Convolution<Arch::", ArchName(platform_.arch), ", ", ElementName(call_.input),
            call_.fused ? Concat(", ElementC<", ElementName(call_.output), ">, Epilogue<decltype(epilogue)>") : "",
            ">; // with args.tiling = {", pixels, ", ", channels, ", ", depth,
            "} and args.cores = ", settings.at("cores"));
    }

private:
    static ConvTiling TilingOf(const Settings& settings)
    {
        return {settings.at("pixels"), settings.at("channels"), settings.at("depth")};
    }

    const Described<ConvCall> described_;
    const ConvCall& call_ = described_.call;
    const Platform platform_;
    const std::optional<ConvWork> onCube_;
    const int cores_ = platform_.cores;
};

} // namespace

std::unique_ptr<Choices> ChoicesOfConvolution(const Described<ConvCall>& described, const Platform& platform)
{
    return std::make_unique<ConvChoices>(described, platform);
}

} // namespace kukri::ops
