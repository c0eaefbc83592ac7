// Runs an operator on host tensors, on any target.
#pragma once

#include "kukri/ops/operator.hpp"

namespace kukri::sim {
struct Chip;
}

namespace kukri::ops {

class Backend;

struct Target {
    std::string name = "cpu"; ///< cpu, sim or npu
    std::string chip{};       ///< empty for the default
};

/// A checked and tiled call. It needs no data yet, so a mistake is found before anything is read or allocated.
class Call {
public:
    /// Inputs left off the end, and attributes left out, take their defaults. Throws TypeError or ValueError.
    Call(const Operator& op, Problem problem, const Target& target);

    const Operator& Op() const { return op_; }
    const Problem& GetProblem() const { return given_; }
    /// Dense.
    const std::vector<TensorDesc>& Outputs() const { return outputs_; }
    const Tiling& GetTiling() const { return tiling_; }

    /// Throws MemoryError unless there is room for the outputs, the call's own copies and, if asked, the inputs.
    void RequireMemory(bool inputsToo) const;

private:
    friend class Execution;

    const Operator& op_;
    Problem given_, staged_;
    std::vector<bool> copied_;
    std::vector<TensorDesc> outputs_;
    const sim::Chip* chip_ = nullptr;
    const Backend* backend_ = nullptr;
    Tiling tiling_;
};

/// A call with its data on the target, ready to run any number of times.
class Execution {
public:
    /// `call` and the tensors must outlive this. Absent inputs are null.
    Execution(const Call& call, const std::vector<const void*>& inputs, const std::vector<void*>& outputs);

    /// Runs the kernel, and waits for it. Throws std::runtime_error if it fails.
    void Run() const;
    /// Brings the results into the outputs given at construction.
    void Fetch() const;

private:
    void* Allocate(size_t bytes);

    const Call& call_;
    std::vector<void*> hostOutputs_;
    std::vector<HostTensor> copies_;
    std::vector<std::shared_ptr<void>> deviceMemory_;
    std::vector<const void*> inputs_;
    std::vector<void*> outputs_;
    void* workspace_ = nullptr;
};

} // namespace kukri::ops
