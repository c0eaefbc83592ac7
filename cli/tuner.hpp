// Searches a call's configurations: by the timing model on the virtual NPU, and by the clock anywhere else.
#pragma once

#include "kukri/ops/call.hpp"

namespace kukri::cli {

struct TuningResult {
    ops::Settings settings;
    double untunedUs, tunedUs;
    size_t tried;
};

/// Stops trying configurations after `seconds`, or when none near the best few is left, and verifies the winner.
/// `progress` is told the share of the time that is spent. Throws if the winner is wrong.
TuningResult Tune(const ops::Call& call, const ops::Choices& choices, double seconds,
                  const std::function<void(double share)>& progress);

/// Adds to the tuning cache. Writers take turns, and the file is replaced whole. Throws, and leaves a bad file as it
/// is.
void StoreTuning(const std::filesystem::path& path, const std::string& key, const ops::Settings& settings);

} // namespace kukri::cli
