#pragma once

#include <optional>

#include "kukri/sim/chip.hpp"

namespace kukri::ops {

/// Makes `chip` the virtual NPU's, unless it is null.
class TargetScope {
public:
    explicit TargetScope(const sim::Chip* chip)
    {
        if (chip != nullptr) scope_.emplace(*chip);
    }

private:
    std::optional<sim::ChipScope> scope_;
};

} // namespace kukri::ops
