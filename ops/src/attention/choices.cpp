// The tilings of an attention operator, for a tuner.
#include "attention/attention.hpp"
#include "common.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::ops {
namespace {

class AttentionChoices : public Choices {
public:
    AttentionChoices(const Described<AttentionCall>& described, const Platform& platform)
        : described_(described),
          arch_(platform.arch),
          onCpu_(platform.arch == 0),
          cores_(platform.cores),
          limits_(call_.work, onCpu_)
    {
    }

    std::string Problem() const override
    {
        std::string text =
            Concat("attention ", shape_.batch, 'x', shape_.heads, 'x', shape_.kvHeads, 'x', shape_.queries, 'x',
                   shape_.keys, 'x', shape_.dim, 'x', shape_.valueDim, ' ', NameOf(call_.type));
        const auto add = [&](bool holds, const char* name, int64_t value) {
            if (holds) text += Concat(' ', name, '=', value);
        };
        add(call_.window.before < Window::kAll, "before", call_.window.before);
        add(call_.window.after < Window::kAll, "after", call_.window.after);
        add(call_.maskKind != AttentionMask::None, "mask", call_.maskKind);
        add(call_.input.queryStarts >= 0, "packed", 1);
        add(call_.pageSize > 0, "page", call_.pageSize);
        add(call_.softcap > 0 || call_.input.slopes >= 0, "scores", 1);
        add(call_.work.oneLaunch, "one_launch", 1);
        return text;
    }

    std::vector<Settings> Seeds() const override
    {
        std::vector<Settings> seeds;
        for (const int64_t rows : {0, 256, 128, 64}) {
            for (const int64_t keys : {0, 128, 256, 512, 1024}) {
                const Settings seed =
                    SettingsOf(ChooseTiling(call_.work, onCpu_, cores_, {Min(rows, limits_.rows), keys}));
                if (std::count(seeds.begin(), seeds.end(), seed) == 0) seeds.push_back(seed);
            }
        }
        return seeds;
    }

    std::vector<Settings> Near(const Settings& settings) const override
    {
        std::vector<Settings> near;
        for (const auto& [name, unit] : {std::pair{"rows", 16}, {"keys", 128}, {"splits", 1}, {"cores", 1}}) {
            const int64_t now = settings.at(name);
            for (const int64_t value : {2 * now, RoundUp(now / 2, unit), now + unit, now - unit}) {
                Settings changed = settings;
                changed[name] = value;
                if (value != now && Allows(changed)) near.push_back(SettingsOf(ChoiceOf(changed)));
            }
        }
        return near;
    }

    bool Allows(const Settings& settings) const override
    {
        for (const char* name : {"rows", "keys", "splits", "cores"}) {
            if (settings.count(name) == 0 || settings.at(name) < 1) return false;
        }
        return settings.at("cores") <= cores_ && limits_.Check(TilingOf(settings)).Ok();
    }

    void Apply(const Settings& settings, Tiling& tiling) const override
    {
        const AttentionChoice choice = ChoiceOf(settings);
        tiling = described_.With(choice.tiling, choice.cores, choice.workspaceBytes);
    }

    std::string Explain(const Settings& settings) const override
    {
        const auto [tiling, cores, workspaceBytes] = ChoiceOf(settings);
        if (cores == 0) return "there is nothing to do";
        const int64_t tasks = detail::CountTasks(call_.work, onCpu_, tiling.rows);
        const std::string sharing = tiling.splits == 1 ? ""
                                                       : Concat("; each shares its keys among ", tiling.splits,
                                                                ", so that more cores have work");
        return Concat(tasks, tasks == 1 ? " task" : " tasks", " of ", tiling.rows, " rows on ", cores, " of ", cores_,
                      onCpu_ ? " threads" : " cube cores", ", in steps of ", tiling.keys, " keys", sharing,
                      "; workspace ", workspaceBytes, " bytes");
    }

    std::string Source(const Settings& settings) const override
    {
        const AttentionTiling tiling = TilingOf(settings);
        return Concat("using Tuned = Attention<Arch::", ArchName(arch_), ", ", ElementName(call_.type),
                      ">; // with args.tiling = {", tiling.rows, ", ", tiling.keys, ", ", tiling.splits,
                      "} and args.cores = ", settings.at("cores"));
    }

private:
    static AttentionTiling TilingOf(const Settings& settings)
    {
        return {settings.at("rows"), settings.at("keys"), settings.at("splits")};
    }

    static Settings SettingsOf(const AttentionChoice& choice)
    {
        const AttentionTiling tiling = choice.cores == 0 ? AttentionTiling{1, 128, 1} : choice.tiling;
        return {
            {"rows", tiling.rows}, {"keys", tiling.keys}, {"splits", tiling.splits}, {"cores", Max(choice.cores, 1)}};
    }

    AttentionChoice ChoiceOf(const Settings& settings) const
    {
        return ChooseTiling(call_.work, onCpu_, static_cast<int>(settings.at("cores")), TilingOf(settings));
    }

    const Described<AttentionCall> described_;
    const AttentionCall& call_ = described_.call;
    const AttentionShape& shape_ = call_.work.shape;
    int arch_;
    bool onCpu_;
    int cores_;
    AttentionLimits limits_;
};

} // namespace

std::unique_ptr<Choices> ChoicesOfAttention(const Described<AttentionCall>& described, const Platform& platform)
{
    return std::make_unique<AttentionChoices>(described, platform);
}

} // namespace kukri::ops
