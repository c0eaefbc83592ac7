// Moves a call's tensors to the target and back.
#include "backend/backend.hpp"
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

Execution::Execution(const Call& call, const std::vector<const void*>& inputs, const std::vector<void*>& outputs,
                     const void* packed)
    : call_(call), packed_(packed), hostOutputs_(outputs), inputs_(inputs), outputs_(outputs)
{
    const TargetScope scope(call.chip_);
    const bool remote = call.chip_ != nullptr;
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
    const size_t bytes = tiling.workspaceBytes + (loaded && call_.chip_ != nullptr ? loaded->systemWorkspace : 0);
    if (bytes > workspaceBytes_) {
        const TargetScope scope(call_.chip_);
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
    const TargetScope scope(call_.chip_);
    const Tiling& tiling = *tiling_;
    if (const std::optional<Operator::Loaded>& loaded = call_.op_.loaded) {
        return loaded->launch(
            {call_.staged_, call_.outputs_, call_.platform_, tiling, inputs_, outputs_, workspace_.get()});
    }
    const KernelCall kernelCall{inputs_.data(),     outputs_.data(), workspace_.get(), workspaceBytes_,
                                tiling.data.data(), tiling.key,      tiling.cores,     packed_};
    call_.backend_->Run(call_.op_.kernel.empty() ? call_.op_.name : call_.op_.kernel, kernelCall).ThrowIfFailed();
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
