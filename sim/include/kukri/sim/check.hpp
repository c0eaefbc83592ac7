// Turns the checker on from C++. `kukri check` does the same for a whole program.
#pragma once

#include <memory>

#include "kukri/sim/finding.hpp"

namespace kukri::sim {

class Checker;

struct CheckOptions {
    /// Assume the barriers and flags that the vendor's compiler inserts by default.
    bool autoSync = true;
    bool prints = true; ///< each finding, to standard error
    /// Each allocation is a tensor in a framework's pool, with no padding: only the rest of its last block may be read.
    bool pooled = false;
};

/// Checks every launch and copy of the process while it lives. Memory allocated earlier counts as written.
/// Scopes nest, and none may begin or end while another thread uses the device.
class CheckScope {
public:
    explicit CheckScope(const CheckOptions& options = {});
    ~CheckScope();
    CheckScope(const CheckScope&) = delete;
    CheckScope& operator=(const CheckScope&) = delete;

    /// Errors and warnings so far, each once.
    const std::vector<Finding>& Findings() const;

private:
    std::unique_ptr<Checker> checker_;
    Checker* outer_;
};

} // namespace kukri::sim
