// What an operator project's callbacks are given. All the contexts are views of one `OpCall`.
#pragma once

#include "kukri/sim/project/tensors.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace kukri::sim {

struct OpCall {
    /// For each declared position: no tensor if it is absent, and any number if it is dynamic.
    using Tensors = std::vector<std::vector<gert::Tensor>>;

    std::string type{};
    Tensors inputs{}, outputs{};
    gert::RuntimeAttrs attributes{};
    std::vector<uint64_t> compileInfo{};

    gert::TilingData tilingData{};
    uint64_t tilingKey = 0;
    uint32_t blocks = 0, scheduleMode = 0;
    size_t workspaces[8] = {};

    /// Counts the tensors that are there.
    static gert::Tensor* Passed(Tensors& tensors, size_t index)
    {
        for (std::vector<gert::Tensor>& position : tensors) {
            if (index < position.size()) return &position[index];
            index -= position.size();
        }
        return nullptr;
    }

    static gert::Tensor* Declared(Tensors& tensors, size_t position, size_t index)
    {
        return position < tensors.size() && index < tensors[position].size() ? &tensors[position][index] : nullptr;
    }

    static size_t Count(const Tensors& tensors)
    {
        size_t count = 0;
        for (const std::vector<gert::Tensor>& position : tensors) count += position.size();
        return count;
    }
};

} // namespace kukri::sim

// NOLINTBEGIN(bugprone-macro-parentheses)
/// The four ways to name an input, each of which gives `part(tensor)`.
#define KUKRI_SIM_INPUT_GETTERS(What, part)                                                           \
    auto GetInput##What(size_t index) const { return part(Call::Passed(call_.inputs, index)); }       \
    auto GetDynamicInput##What(size_t position, size_t index) const                                   \
    {                                                                                                 \
        return part(Call::Declared(call_.inputs, position, index));                                   \
    }                                                                                                 \
    auto GetRequiredInput##What(size_t position) const { return GetDynamicInput##What(position, 0); } \
    auto GetOptionalInput##What(size_t position) const { return GetDynamicInput##What(position, 0); }
// NOLINTEND(bugprone-macro-parentheses)

namespace gert {

class ExtendedKernelContext {
protected:
    using Call = kukri::sim::OpCall;

    static const Tensor* Whole(const Tensor* tensor) { return tensor; }
    static const CompileTimeTensorDesc* DescOf(const Tensor* tensor) { return tensor; }

public:
    explicit ExtendedKernelContext(Call& call) : call_(call) {}

    KUKRI_SIM_INPUT_GETTERS(Desc, DescOf)
    KUKRI_SIM_INPUT_GETTERS(Tensor, Whole)
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return Call::Passed(call_.outputs, index); }
    const RuntimeAttrs* GetAttrs() const { return &call_.attributes; }
    const char* GetNodeName() const { return call_.type.c_str(); }
    const char* GetNodeType() const { return call_.type.c_str(); }
    size_t GetComputeNodeInputNum() const { return Call::Count(call_.inputs); }
    size_t GetComputeNodeOutputNum() const { return Call::Count(call_.outputs); }

    struct AnchorInstanceInfo {
        size_t GetInstanceNum() const { return count; }
        size_t GetInstanceStart() const { return start; }
        size_t start, count;
    };
    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t position) const
    {
        instances_.resize(call_.inputs.size());
        for (size_t i = 0, start = 0; i < instances_.size(); start += instances_[i++].count)
            instances_[i] = {start, call_.inputs[i].size()};
        return position < instances_.size() ? &instances_[position] : nullptr;
    }

protected:
    Call& call_;

private:
    mutable std::vector<AnchorInstanceInfo> instances_;
};

class InferShapeContext : public ExtendedKernelContext {
    static const Shape* ShapeOf(const Tensor* tensor)
    {
        return tensor == nullptr ? nullptr : &tensor->GetOriginShape();
    }

public:
    using ExtendedKernelContext::ExtendedKernelContext;

    KUKRI_SIM_INPUT_GETTERS(Shape, ShapeOf)
    Shape* GetOutputShape(size_t index)
    {
        Tensor* output = Call::Passed(call_.outputs, index);
        return output == nullptr ? nullptr : &output->shape.MutableOriginShape();
    }
};

class InferDataTypeContext : public ExtendedKernelContext {
    static ge::DataType TypeOf(const Tensor* tensor) { return tensor == nullptr ? ge::DT_UNDEFINED : tensor->type; }

public:
    using ExtendedKernelContext::ExtendedKernelContext;

    KUKRI_SIM_INPUT_GETTERS(DataType, TypeOf)
    ge::DataType GetOutputDataType(size_t index) const { return TypeOf(Call::Passed(call_.outputs, index)); }
    ge::graphStatus SetOutputDataType(size_t index, ge::DataType type)
    {
        Tensor* output = Call::Passed(call_.outputs, index);
        if (output != nullptr) output->type = type;
        return output != nullptr ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
    }
};

class TilingParseContext : public ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    fe::PlatFormInfos* GetPlatformInfo() const { return kukri::sim::PlatformInfo(); }
    template <class Info>
    Info* GetCompiledInfo()
    {
        return sizeof(Info) <= call_.compileInfo.size() * 8 ? reinterpret_cast<Info*>(call_.compileInfo.data())
                                                            : nullptr;
    }
};

class TilingContext : public ExtendedKernelContext {
    static const StorageShape* ShapeOf(const Tensor* tensor) { return tensor == nullptr ? nullptr : &tensor->shape; }

    template <class T>
    static ge::graphStatus Set(T& field, T value)
    {
        field = value;
        return ge::GRAPH_SUCCESS;
    }

public:
    using ExtendedKernelContext::ExtendedKernelContext;

    KUKRI_SIM_INPUT_GETTERS(Shape, ShapeOf)
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(Call::Passed(call_.outputs, index)); }
    fe::PlatFormInfos* GetPlatformInfo() const { return kukri::sim::PlatformInfo(); }
    int32_t GetDeterministic() const { return 0; }
    template <class Info = void>
    const Info* GetCompileInfo() const
    {
        return call_.compileInfo.empty() ? nullptr : reinterpret_cast<const Info*>(call_.compileInfo.data());
    }

    TilingData* GetRawTilingData() { return &call_.tilingData; }
    template <class Struct>
    Struct* GetTilingData()
    {
        if (sizeof(Struct) > call_.tilingData.GetCapacity()) return nullptr;
        call_.tilingData.SetDataSize(sizeof(Struct));
        return static_cast<Struct*>(call_.tilingData.GetData());
    }
    size_t* GetWorkspaceSizes(size_t count)
    {
        return count <= std::size(call_.workspaces) ? call_.workspaces : nullptr;
    }

    ge::graphStatus SetTilingKey(uint64_t key) { return Set(call_.tilingKey, key); }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(call_.blocks, blocks); }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    /// All blocks start together here, which suits every mode.
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(call_.scheduleMode, mode); }
    /// An output that has an `InitValue` is cleared either way.
    ge::graphStatus SetNeedAtomic(bool /*clears*/) { return ge::GRAPH_SUCCESS; }
    uint64_t GetTilingKey() const { return call_.tilingKey; }
    uint32_t GetBlockDim() const { return call_.blocks; }
    uint32_t GetSimdNumBlocks() const { return call_.blocks; }
    uint32_t GetScheduleMode() const { return call_.scheduleMode; }
};

} // namespace gert

#undef KUKRI_SIM_INPUT_GETTERS
