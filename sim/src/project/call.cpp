// The steps of a call to a project's operator: matching its types, inference, tiling and the launch.
#include <numeric>
#include <set>
#include <stdexcept>

#include "acl/acl.h"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/project/operator.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

using ge::TypeUtils;

/// All formats that leave the elements in order are one to a kernel.
bool IsBlocked(ge::Format format)
{
    return format == ge::FORMAT_NC1HWC0 || format == ge::FORMAT_FRACTAL_Z || format == ge::FORMAT_FRACTAL_NZ ||
           format == ge::FORMAT_NDC1HWC0;
}

std::string NameOf(const gert::CompileTimeTensorDesc& desc)
{
    return TypeUtils::DataTypeToSerialString(desc.type) +
           (IsBlocked(desc.format) ? " in " + TypeUtils::FormatToSerialString(desc.format) : "");
}

/// As ListTensorDesc reads it.
void* UploadList(const std::vector<gert::Tensor>& tensors, LaunchMemory& memory)
{
    size_t rank = 1;
    for (const gert::Tensor& tensor : tensors) rank = std::max(rank, tensor.GetStorageShape().GetDimNum());
    std::vector<uint64_t> words{(1 + std::max<size_t>(tensors.size(), 1) * (rank + 1)) * sizeof(uint64_t)};
    for (size_t i = 0; i < std::max<size_t>(tensors.size(), 1); ++i) {
        words.push_back(rank | (i == 0 ? tensors.size() : i) << 32);
        const gert::Shape shape = i < tensors.size() ? tensors[i].GetStorageShape() : gert::Shape{};
        for (size_t axis = 0; axis < rank; ++axis) words.push_back(axis < shape.GetDimNum() ? shape[axis] : 1);
    }
    for (const gert::Tensor& tensor : tensors) words.push_back(reinterpret_cast<uint64_t>(tensor.onDevice));
    return memory.Upload(words.data(), words.size() * sizeof(uint64_t));
}

template <class Context>
void Invoke(uint32_t (*callback)(Context*), OpCall& call, const char* name)
{
    Context context(call);
    if (callback != nullptr && callback(&context) != ge::GRAPH_SUCCESS)
        throw std::invalid_argument(Concat(call.type, ": its ", name, " function refused the call"));
}

} // namespace

int ProjectOperator::Match(const OpCall& call) const
{
    std::vector<int> candidates(combinations.size());
    std::iota(candidates.begin(), candidates.end(), 0);
    for (size_t i = 0; i < inputs.size() + outputs.size(); ++i) {
        const bool isInput = i < inputs.size();
        for (const gert::Tensor& tensor : isInput ? call.inputs[i] : call.outputs[i - inputs.size()]) {
            if (!isInput && tensor.type == ge::DT_UNDEFINED) continue;
            std::set<std::string> allowed;
            const auto differs = [&](int candidate) {
                return *allowed.insert(NameOf(combinations[candidate][i])).first != NameOf(tensor);
            };
            candidates.erase(std::remove_if(candidates.begin(), candidates.end(), differs), candidates.end());
            if (!candidates.empty()) continue;
            throw std::invalid_argument(
                Concat(type, ": ", (isInput ? inputs[i] : outputs[i - inputs.size()]).name, " is ", NameOf(tensor),
                       "; ", i == 0 ? "" : "with the tensors before it, ", "it must be ", Alternatives(allowed)));
        }
    }
    return candidates.at(0);
}

void ProjectOperator::Infer(OpCall& call) const
{
    const gert::Tensor* first = OpCall::Passed(call.inputs, 0);
    call.outputs.assign(outputs.size(), {gert::Tensor{}});
    for (size_t i = 0; i < outputs.size(); ++i) {
        const gert::Tensor* like = first;
        for (const auto& [what, leader] : outputs[i].leaders) {
            for (size_t j = 0; j < inputs.size(); ++j) {
                const bool ofShape = what == ::ops::FollowType::ALL || what == ::ops::FollowType::SHAPE;
                if (ofShape && inputs[j].name == leader) like = OpCall::Declared(call.inputs, j, 0);
            }
        }
        if (const std::optional<size_t> input = InputUnder(i)) like = OpCall::Declared(call.inputs, *input, 0);
        // What the callback leaves alone, it would leave a scalar.
        if (like != nullptr && (callbacks.inferShape == nullptr || like != first))
            call.outputs[i][0].shape = like->shape;
    }
    Invoke(callbacks.inferShape, call, "InferShape");
    Invoke(callbacks.inferType, call, "InferDataType");
    // Only graph mode calls InferDataType, so in many projects it is still the generated one, and wrong.
    int matched = 0;
    try {
        matched = Match(call);
    } catch (const std::invalid_argument&) {
        for (std::vector<gert::Tensor>& output : call.outputs) output[0].type = ge::DT_UNDEFINED;
        matched = Match(call);
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
        gert::Tensor& output = call.outputs[i][0];
        output = {combinations[matched][inputs.size() + i], {output.GetOriginShape(), output.GetOriginShape()}};
    }
}

const KernelRow& ProjectOperator::Tile(OpCall& call, const KernelTable& kernels) const
{
    const int combination = Match(call);
    if (callbacks.parse != nullptr) call.compileInfo.assign(callbacks.compileInfoBytes / 8 + 1, 0);
    Invoke(callbacks.parse, call, "TilingParse");
    Invoke(callbacks.tile, call, "tiling");
    if (call.tilingData.GetDataSize() > call.tilingData.GetCapacity())
        throw std::invalid_argument(Concat(type, ": its tiling data has ", call.tilingData.GetDataSize(),
                                           " bytes, and the most is ", call.tilingData.GetCapacity()));
    if (call.blocks < 1 || call.blocks > 65535)
        throw std::invalid_argument(Concat(type, ": its tiling function left the number of blocks at ", call.blocks,
                                           "; it must be 1 to 65535"));
    return kernels.Find(type, CurrentChip().arch, combination, call.tilingKey);
}

void ProjectOperator::Launch(const OpCall& call, const KernelRow& kernel, void* workspace, void* stream) const
{
    LaunchMemory memory;
    std::vector<void*> arguments;
    const auto add = [&](const ::ops::OpParamDef& declared, const std::vector<gert::Tensor>& tensors) {
        if (declared.option == ::ops::DYNAMIC) return arguments.push_back(UploadList(tensors, memory));
        if (tensors.empty()) return arguments.push_back(nullptr);
        const gert::Tensor& tensor = tensors[0];
        const bool onlyOnHost = tensor.onDevice == nullptr && tensor.onHost != nullptr;
        arguments.push_back(onlyOnHost ? memory.Upload(tensor.onHost, tensor.GetSize()) : tensor.onDevice);
    };
    for (size_t i = 0; i < inputs.size(); ++i) add(inputs[i], call.inputs[i]);
    for (size_t i = 0; i < outputs.size(); ++i) {
        add(outputs[i], call.outputs[i]);
        for (const gert::Tensor& output : call.outputs[i]) {
            if (outputs[i].initial) aclrtMemsetAsync(output.onDevice, output.GetSize(), 0, output.GetSize(), stream);
        }
    }
    arguments.push_back(workspace);
    StartKernel(kernel, arguments, call.tilingData.GetData(), call.tilingData.GetDataSize(), call.blocks,
                call.tilingKey, stream);
}

size_t WorkspaceBytes(const OpCall& call)
{
    return std::accumulate(std::begin(call.workspaces), std::end(call.workspaces), size_t{0});
}

} // namespace kukri::sim
