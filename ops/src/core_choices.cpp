// The one choice that every operator has: how many cores it may use.
#include "common.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::ops {
namespace {

class CoreChoices : public Choices {
public:
    CoreChoices(std::string op, const ops::Problem& problem, const Platform& platform, int usual)
        : problem_(std::move(op)), arch_(platform.arch), usual_(usual), most_(platform.vectorCores)
    {
        for (const std::optional<TensorDesc>& input : problem.inputs) {
            if (input) problem_ += Concat(' ', NameOf(input->type), Format(input->shape));
        }
        for (const auto& [name, value] : problem.attributes) {
            if (const auto* whole = std::get_if<int64_t>(&value)) problem_ += Concat(' ', name, '=', *whole);
        }
    }

    std::string Problem() const override { return problem_; }

    std::vector<Settings> Seeds() const override
    {
        std::vector<Settings> seeds;
        for (int64_t cores = usual_; cores >= 1; cores = cores * 2 / 3) seeds.push_back({{"cores", cores}});
        return seeds;
    }

    std::vector<Settings> Near(const Settings& settings) const override
    {
        std::vector<Settings> near;
        for (const int64_t cores : {settings.at("cores") - 1, settings.at("cores") + 1}) {
            if (Allows({{"cores", cores}})) near.push_back({{"cores", cores}});
        }
        return near;
    }

    bool Allows(const Settings& settings) const override
    {
        const auto cores = settings.find("cores");
        return cores != settings.end() && cores->second >= 1 && cores->second <= most_;
    }

    void Apply(const Settings& settings, Tiling& tiling) const override
    {
        tiling.cores = static_cast<int>(settings.at("cores"));
    }

    std::string Explain(const Settings& settings) const override
    {
        return Concat("up to ", settings.at("cores"), arch_ != 0 ? " vector cores" : " threads",
                      ", as far as there is work; tiles are as large as ", arch_ != 0 ? "UB" : "the cache", " holds");
    }

    std::string Source(const Settings& settings) const override
    {
        return Concat("using Launcher = kukri::Elementwise<kukri::Arch::", ArchName(arch_),
                      ">; // or Rowwise, or Relayout\nconst Launcher launch{/*stream=*/nullptr, /*cores=*/",
                      settings.at("cores"), "};");
    }

private:
    std::string problem_;
    int arch_;
    int usual_, most_;
};

} // namespace

std::unique_ptr<Choices> ChoicesOfCores(const std::string& op, const Problem& problem, const Platform& platform,
                                        int usual)
{
    return std::make_unique<CoreChoices>(op, problem, platform, usual);
}

} // namespace kukri::ops
