// All that a launch needs to know of its kernel.
#pragma once

#include <optional>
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

/// While it lives, this thread's launches have a tiling key and, unless `task` is negative, that KERNEL_TYPE_... value.
class LaunchSettingsScope {
public:
    LaunchSettingsScope(uint64_t key, int task);
    ~LaunchSettingsScope();
    LaunchSettingsScope(const LaunchSettingsScope&) = delete;
    LaunchSettingsScope& operator=(const LaunchSettingsScope&) = delete;

private:
    uint64_t outerKey_;
    std::optional<KernelType> outerType_;
};

/// $KUKRI_TIMEOUT, or else `fallback`.
double TimeoutOr(double fallback);

/// Returns an error only if the launch is refused. A fault is left for the stream's next synchronisation.
aclError Launch(const LaunchConfig& config, const Program& program);

} // namespace kukri::sim
