// Places in the program, as small numbers that the history can afford to keep.
#pragma once

#include <unordered_map>
#include <vector>

#include "kukri/sim/finding.hpp"
#include "source_lines.hpp"

namespace kukri::sim {

using SiteId = uint32_t;
constexpr SiteId kNoSite = 0;

class Sites {
public:
    SiteId Intern(const char* call, const CallStack& stack)
    {
        const auto [found, fresh] = ids_.try_emplace(Hash(stack), sites_.size());
        if (fresh) sites_.push_back({stack, call});
        return found->second;
    }

    const std::string& CallAt(SiteId site) const { return sites_[site].text; }
    Remark Describe(SiteId site, const std::string& text) const
    {
        return {sites_[site].stack, CallAt(site) + ": " + text};
    }

private:
    std::unordered_map<uint64_t, SiteId> ids_;
    std::vector<Remark> sites_{{}}; // each with the name of its call
};

} // namespace kukri::sim
