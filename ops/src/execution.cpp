// Moves a call's tensors to the target and back.
#include "backend/backend.hpp"
#include "backend/target_scope.hpp"
#include "kukri/ops/call.hpp"

namespace kukri::ops {
namespace {

HostTensor Stage(const InputSpec& spec, const TensorRef& given, const TensorDesc& staged)
{
    if (!spec.conversion || spec.conversion->from != given.desc.type) return DenseCopy(given, staged.type);
    HostTensor converted(staged);
    given.desc.IsDense() ? spec.conversion->convert(converted, given)
                         : spec.conversion->convert(converted, DenseCopy(given, given.desc.type));
    return converted;
}

} // namespace

void Call::Enqueue(std::vector<const void*> inputs, std::vector<void*> outputs, void* workspace, Stream stream) const
{
    if (op_.loaded || op_.onHost) throw ValueError(op_.name + " has no kernel that can be queued on a stream");
    const TargetScope scope(platform_.chip);
    inputs.resize(op_.inputs.size());
    outputs.resize(op_.outputs.size());
    backend_
        ->Launch(KernelName(), {inputs.data(), outputs.data(), workspace, tiling_.workspaceBytes, tiling_.data.data(),
                                tiling_.key, tiling_.cores, nullptr, stream})
        .ThrowIfFailed();
}

Execution::Execution(const Call& call, const std::vector<const void*>& inputs, const std::vector<void*>& outputs,
                     const void* packed)
    : call_(call), packed_(packed), hostOutputs_(outputs), inputs_(inputs), outputs_(outputs)
{
    const TargetScope scope(call.platform_.chip);
    const bool remote = call.IsRemote();
    inputs_.resize(call.staged_.inputs.size());
    if (call.op_.checkValues) call.op_.checkValues(call.given_, inputs_);
    for (size_t i = 0; i < inputs_.size(); ++i) {
        const std::optional<TensorDesc>& staged = call.staged_.inputs[i];
        if (!staged) continue;
        if (call.copied_[i]) {
            copies_.push_back(
                Stage(call.op_.inputs[i], {*call.given_.inputs[i], const_cast<void*>(inputs_[i])}, *staged));
            inputs_[i] = copies_.back().data;
        }
        if (!remote) continue;
        void* uploaded = deviceMemory_.emplace_back(Allocate(staged->SpanBytes())).get();
        if (uploaded != nullptr) call.backend_->Upload(uploaded, inputs_[i], staged->SpanBytes()).ThrowIfFailed();
        inputs_[i] = uploaded;
    }
    for (size_t i = 0; remote && i < outputs_.size(); ++i)
        outputs_[i] = deviceMemory_.emplace_back(Allocate(call.outputs_[i].Bytes())).get();
    outputs_.resize(call.op_.outputs.size());
    Retile(call.tiling_);
}

void Execution::Retile(const Tiling& tiling)
{
    const std::optional<Operator::Loaded>& loaded = call_.op_.loaded;
    const size_t bytes = tiling.workspaceBytes + (loaded && call_.IsRemote() ? loaded->systemWorkspace : 0);
    if (bytes > workspaceBytes_) {
        const TargetScope scope(call_.platform_.chip);
        workspace_ = Allocate(bytes);
        workspaceBytes_ = bytes;
    }
    tiling_ = &tiling;
}

std::shared_ptr<void> Execution::Allocate(size_t bytes) const
{
    if (bytes == 0) return nullptr;
    void* memory = nullptr;
    const Backend* backend = call_.backend_;
    if (const Status status = backend->Allocate(&memory, bytes); !status.Ok()) throw MemoryError(status.Message());
    return {memory, [backend](void* owned) { backend->Free(owned); }};
}

void Execution::Run() const
{
    if (call_.op_.onHost) return call_.op_.onHost(call_.staged_, inputs_, outputs_);
    const TargetScope scope(call_.platform_.chip);
    const Tiling& tiling = *tiling_;
    if (const std::optional<Operator::Loaded>& loaded = call_.op_.loaded) {
        return loaded->launch(
            {call_.staged_, call_.outputs_, call_.platform_, tiling, inputs_, outputs_, workspace_.get()});
    }
    const KernelCall kernelCall{inputs_.data(), outputs_.data(), workspace_.get(), workspaceBytes_, tiling.data.data(),
                                tiling.key,     tiling.cores,    packed_,          nullptr};
    call_.backend_->Launch(call_.KernelName(), kernelCall).ThrowIfFailed();
    call_.backend_->Synchronize(nullptr).ThrowIfFailed();
}

void Execution::Fetch() const
{
    for (size_t i = 0; i < hostOutputs_.size(); ++i) {
        const int64_t bytes = call_.outputs_[i].Bytes();
        if (bytes > 0 && outputs_[i] != hostOutputs_[i])
            call_.backend_->Download(hostOutputs_[i], outputs_[i], bytes).ThrowIfFailed();
    }
}

} // namespace kukri::ops
