// All that a launch needs to know of its kernel.
#pragma once

#include <string>
#include <vector>

#include "acl/acl.h"
#include "kukri/sim/launch.hpp"

namespace kukri::sim {

struct Program {
    struct Pointer {
        std::string name;
        uint64_t address;
    };

    void (*cubeEntry)(const void* arguments);
    void (*vectorEntry)(const void* arguments);
    const void* arguments;
    double timeout; ///< seconds of one thread's work; 0 for none

    std::string name = {};
    std::vector<Pointer> pointers = {}; ///< among the arguments, so that a finding can name them
    bool autoSync = true;
    uint64_t tilingKey = 0;
    int64_t dynamicUbBytes = 0;
    char *blockLocals = nullptr, *blockLocalsEnd = nullptr; ///< variables of which each core has a copy
};

/// $KUKRI_TIMEOUT, or else `fallback`.
double TimeoutOr(double fallback);

/// Returns an error only if the launch is refused. A fault is left for the stream's next synchronisation.
aclError Launch(const LaunchConfig& config, const Program& program);

} // namespace kukri::sim
