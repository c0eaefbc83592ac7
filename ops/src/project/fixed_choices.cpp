#include "kukri/core/status.hpp"
#include "project/project.hpp"

namespace kukri::ops {
namespace {

class OneChoice : public Choices {
public:
    OneChoice(std::string op, Tiling tiling) : op_(std::move(op)), tiling_(std::move(tiling)) {}

    std::string Problem() const override { return op_ + " as it tiles itself"; }
    std::vector<Settings> Seeds() const override { return {{{"own", 1}}}; }
    std::vector<Settings> Near(const Settings& /*settings*/) const override { return {}; }
    bool Allows(const Settings& settings) const override { return settings == Seeds()[0]; }
    void Apply(const Settings& /*settings*/, Tiling& tiling) const override { tiling = tiling_; }

    std::string Explain(const Settings& /*settings*/) const override
    {
        return Concat("its own tiling function chose ", tiling_.cores, " blocks, the key ", tiling_.key,
                      " and a workspace of ", tiling_.workspaceBytes, " bytes");
    }

    std::string Source(const Settings& settings) const override
    {
        return "// Nothing can be varied: " + Explain(settings);
    }

private:
    std::string op_;
    Tiling tiling_;
};

} // namespace

std::unique_ptr<Choices> FixedChoices(const std::string& op, const Tiling& tiling)
{
    return std::make_unique<OneChoice>(op, tiling);
}

} // namespace kukri::ops
