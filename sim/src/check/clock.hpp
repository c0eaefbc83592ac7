// Vector clocks: what is known to be complete.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "kukri/sim/ascendc/language.hpp"

namespace kukri::sim {

/// A clock has a component for each pipe, and two more.
using Component = int;
/// How far the scalar unit has come in the program. Other cores may rely on that alone; this core's pipes need a flag.
constexpr Component kProgram = PIPE_ALL;
/// What FIX has read, which a unit flag proves without proving that it has been stored.
constexpr Component kFixRead = PIPE_FIX + 1;

/// Of one core.
struct Clock {
    void Join(const Clock& other)
    {
        for (size_t i = 0; i < at.size(); ++i) at[i] = std::max(at[i], other.at[i]);
    }

    std::array<uint32_t, kFixRead + 1> at{};
};

/// Of any cores, sorted by their indices. A launch may have 65535 blocks, and a core hears of few.
using Knowledge = std::vector<std::pair<uint32_t, Clock>>;
using SharedKnowledge = std::shared_ptr<const Knowledge>;

inline const Clock* Find(const SharedKnowledge& knowledge, uint32_t core)
{
    if (knowledge == nullptr) return nullptr;
    const auto found = std::partition_point(knowledge->begin(), knowledge->end(),
                                            [&](const auto& entry) { return entry.first < core; });
    return found != knowledge->end() && found->first == core ? &found->second : nullptr;
}

inline SharedKnowledge Join(const SharedKnowledge& a, const SharedKnowledge& b)
{
    if (a == nullptr || a == b) return b;
    if (b == nullptr) return a;
    Knowledge joint;
    joint.reserve(a->size() + b->size());
    auto other = b->begin();
    for (auto entry : *a) {
        while (other != b->end() && other->first < entry.first) joint.push_back(*other++);
        if (other != b->end() && other->first == entry.first) entry.second.Join(other++->second);
        joint.push_back(entry);
    }
    joint.insert(joint.end(), other, b->end());
    return std::make_shared<const Knowledge>(std::move(joint));
}

/// What is complete at one point of one core.
struct Moment {
    SharedKnowledge ForOthers(uint32_t core) const
    {
        return Join(remote, std::make_shared<const Knowledge>(1, std::pair(core, own)));
    }

    Clock own;
    SharedKnowledge remote;
};

} // namespace kukri::sim
