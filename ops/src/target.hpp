// From the names of a target and a chip to a device.
#pragma once

#include "backend/backend.hpp"
#include "kukri/ops/call.hpp"

namespace kukri::ops {

struct Device {
    const Backend& backend;
    Platform platform;
};

/// Throws ValueError if there is none, or if the operator has no kernel for it.
Device DeviceFor(const Operator& op, const Target& target);

} // namespace kukri::ops
