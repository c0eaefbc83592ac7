// What a user of a BLAS writes for a grouped product.
#include <algorithm>

#include "contender.hpp"

namespace kukri::bench {
namespace {

/// Each way that some group has is one loop, in which the other groups take their first way.
std::vector<Runner> Loops(const std::vector<std::vector<Runner>>& waysOfGroups)
{
    size_t most = 0;
    for (const std::vector<Runner>& ways : waysOfGroups) {
        if (ways.empty()) return {};
        most = std::max(most, ways.size());
    }
    std::vector<Runner> loops;
    for (size_t way = 0; way < most; ++way) {
        std::vector<Runner> calls;
        calls.reserve(waysOfGroups.size());
        for (const std::vector<Runner>& ways : waysOfGroups) calls.push_back(ways[way < ways.size() ? way : 0]);
        loops.emplace_back([calls] {
            for (const Runner& call : calls) call();
        });
    }
    return loops;
}

} // namespace

Library Looped(const Library& library)
{
    return {library.name, library.version, [library](const Product& whole) {
                std::vector<std::vector<Runner>> waysOfGroups;
                for (int64_t group = 0, row = 0; group < whole.groups; row += whole.groupSizes[group++]) {
                    Product part = whole;
                    part.m = whole.groupSizes[group];
                    if (part.m == 0) continue;
                    part.a = static_cast<const char*>(whole.a) + row * whole.k * SizeOf(whole.type);
                    part.b = static_cast<const char*>(whole.b) + group * whole.n * whole.k * SizeOf(whole.type);
                    part.c = static_cast<float*>(whole.c) + row * whole.n;
                    std::vector<Runner>& ways = waysOfGroups.emplace_back(library.prepare(part));
                    ways.erase(std::remove(ways.begin(), ways.end(), nullptr), ways.end());
                }
                return Loops(waysOfGroups);
            }};
}

} // namespace kukri::bench
