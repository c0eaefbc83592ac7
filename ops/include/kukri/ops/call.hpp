// Runs an operator on host tensors, on any target.
#pragma once

#include "kukri/ops/tuning.hpp"

namespace kukri::ops {

class Backend;

struct Target {
    std::string name = "cpu"; ///< cpu, sim or npu
    std::string chip{};       ///< empty for the default
};

/// The device on which the operator would run. Throws ValueError if there is none.
Platform PlatformFor(const Operator& op, const Target& target);

/// Checks a call against the declaration, fills in what it leaves out, and describes its outputs, which are dense.
/// Throws TypeError or ValueError.
std::vector<TensorDesc> InferOutputs(const Operator& op, Problem& problem);

/// A checked and tiled call. It needs no data yet, so a mistake is found before anything is read or allocated.
class Call {
public:
    /// Inputs left off the end, and attributes left out, take their defaults. Throws TypeError or ValueError.
    Call(const Operator& op, Problem problem, const Target& target);

    const Operator& Op() const { return op_; }
    const Problem& GetProblem() const { return given_; }
    /// Dense.
    const std::vector<TensorDesc>& Outputs() const { return outputs_; }
    /// Whether an input must be copied, because the kernel cannot read it as it is.
    bool Copies(size_t input) const { return copied_[input]; }
    /// What the kernel reads in its place.
    const TensorDesc& Staged(size_t input) const { return staged_.inputs[input].value(); }
    /// Calls of one form can share what the operator's `packing` made of a tensor. Empty if this call takes none.
    std::string PackedForm() const;
    const Tiling& GetTiling() const { return tiling_; }
    const Platform& GetPlatform() const { return platform_; }
    /// Throws ValueError if the operator runs on the host.
    std::unique_ptr<Choices> GetChoices() const;
    /// The tuning cache's settings, if the tiling has them.
    const Settings* Tuned() const { return tuned_; }

    /// Throws MemoryError unless there is room for the outputs, the call's own copies and, if asked, the inputs.
    void RequireMemory(bool inputsToo) const;

    /// For a catalogue operator whose tensors are already on the target, as `Staged` describes them: queues its kernels
    /// on an ACL stream, and does not wait. The workspace has the tiling's size. Throws std::runtime_error.
    void Enqueue(std::vector<const void*> inputs, std::vector<void*> outputs, void* workspace, Stream stream) const;

private:
    friend class Execution;

    bool IsRemote() const { return platform_.arch != 0; }
    const std::string& KernelName() const { return op_.kernel.empty() ? op_.name : op_.kernel; }

    void UseTuningCache();

    const Operator& op_;
    Problem given_, staged_;
    std::vector<bool> copied_;
    std::vector<TensorDesc> outputs_;
    const Backend* backend_ = nullptr;
    Platform platform_{};
    Tiling tiling_;
    const Settings* tuned_ = nullptr;
};

/// A call with its data on the target, ready to run any number of times.
class Execution {
public:
    /// `call` and the tensors must outlive this. Absent inputs are null. `packed` has the call's `PackedForm`.
    Execution(const Call& call, const std::vector<const void*>& inputs, const std::vector<void*>& outputs,
              const void* packed = nullptr);

    /// Later runs have this tiling, which must outlive them, in place of the call's.
    void Retile(const Tiling& tiling);
    /// Runs the kernel, and waits for it. Throws std::runtime_error if it fails.
    void Run() const;
    /// Brings the results into the outputs given at construction.
    void Fetch() const;

private:
    std::shared_ptr<void> Allocate(size_t bytes) const;

    const Call& call_;
    const void* packed_;
    const Tiling* tiling_ = nullptr;
    std::vector<void*> hostOutputs_;
    std::vector<HostTensor> copies_;
    std::vector<std::shared_ptr<void>> deviceMemory_;
    std::vector<const void*> inputs_;
    std::vector<void*> outputs_;
    std::shared_ptr<void> workspace_;
    size_t workspaceBytes_ = 0;
};

} // namespace kukri::ops
