// What every benchmark needs: data, a check of the result, and fair timing.
#pragma once

#include <functional>

#include "kukri/ops/call.hpp"

namespace kukri::cli {

/// Random inputs for a call, and room for its outputs.
class BenchmarkData {
public:
    /// int8 values lie in [-int8Limit, int8Limit), floating-point ones in [-1, 1).
    explicit BenchmarkData(const ops::Call& call, int int8Limit = 128);

    /// Overwrites the outputs, so that a result left by an earlier run cannot pass.
    void Spoil() const;
    /// Compares the first and last elements and others up to `samples` with the fp64 reference, if there is one. Throws
    /// on a difference.
    void Verify(const std::string& contender, int64_t samples = 256) const;

    std::vector<const void*> inputs;
    std::vector<void*> outputs;

private:
    const ops::Call& call_;
    std::vector<ops::HostTensor> tensors_;
};

/// With the C library's memcpy: the yardstick for operators that memory limits.
void CopyOnAllThreads(void* dst, const void* src, int64_t bytes);

/// Seconds a call for each contender. They take turns, and each is compared with the others of its round, so that a
/// change in the machine's speed falls on all alike; the median round counts. Takes about `seconds` for each, and at
/// least five rounds.
std::vector<double> TimeInterleaved(const std::vector<std::function<void()>>& contenders, double seconds);

} // namespace kukri::cli
