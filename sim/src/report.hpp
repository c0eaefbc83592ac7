// Where findings go: to standard error, and to the file that `kukri run` and `kukri check` read.
#pragma once

#include <mutex>
#include <set>

#include "kukri/sim/finding.hpp"

namespace kukri::sim {

void Print(const Finding& finding);

/// Prints each finding once. Two are the same if they are of one kind and name the same lines.
class Reporter {
public:
    explicit Reporter(bool prints = true) : prints_(prints) {}

    void Report(Finding finding);
    const std::vector<Finding>& Findings() const { return findings_; }

private:
    const bool prints_;
    std::mutex mutex_;
    std::set<std::string> seen_;
    std::vector<Finding> findings_;
};

} // namespace kukri::sim
