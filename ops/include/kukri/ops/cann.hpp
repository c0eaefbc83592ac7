// An `Operator` behind the callbacks of the vendor's OpDef, for a project that has been exported.
#pragma once

#include <algorithm>
#include <cstdio>

#include "kukri/core/status.hpp"
#include "kukri/ops/operator.hpp"
#include "register/op_def_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace kukri::ops::cann {

#ifdef KUKRI_EXPORTED_ARCH
inline constexpr int kArch = KUKRI_EXPORTED_ARCH;
#else
inline constexpr int kArch = Arch::AtlasA2::kArch;
#endif

inline constexpr std::pair<DType, ge::DataType> kTypes[] = {
    {DType::Float32, ge::DT_FLOAT}, {DType::Float16, ge::DT_FLOAT16}, {DType::BFloat16, ge::DT_BF16},
    {DType::Int8, ge::DT_INT8},     {DType::Int32, ge::DT_INT32},     {DType::UInt8, ge::DT_UINT8},
    {DType::Bool, ge::DT_BOOL},     {DType::Int64, ge::DT_INT64}};

inline std::optional<DType> TypeOf(ge::DataType type)
{
    for (const auto& [ours, theirs] : kTypes) {
        if (theirs == type) return ours;
    }
    return std::nullopt;
}

inline ge::DataType TypeOf(DType type)
{
    return std::find_if(std::begin(kTypes), std::end(kTypes), [&](const auto& pair) { return pair.first == type; })
        ->second;
}

inline Dims DimsOf(const gert::Shape& shape)
{
    Dims dims(shape.GetDimNum());
    for (size_t axis = 0; axis < dims.size(); ++axis) dims[axis] = shape.GetDim(axis);
    return dims;
}

inline Dims DimsOf(const gert::StorageShape& shape) { return DimsOf(shape.GetStorageShape()); }

inline gert::Shape ShapeOf(const Dims& dims)
{
    gert::Shape shape;
    for (const int64_t extent : dims) shape.AppendDim(extent);
    return shape;
}

inline Attribute AttributeOf(const gert::RuntimeAttrs& attributes, size_t index, const Attribute& like)
{
    if (std::holds_alternative<bool>(like)) return *attributes.GetBool(index);
    if (std::holds_alternative<int64_t>(like)) return *attributes.GetInt(index);
    if (std::holds_alternative<double>(like)) return double{*attributes.GetFloat(index)};
    if (std::holds_alternative<std::string>(like)) return std::string(attributes.GetStr(index));
    const auto* list = attributes.GetListInt(index);
    return Dims(list->GetData(), list->GetData() + list->GetSize());
}

template <class Context>
Problem ProblemOf(const Operator& op, Context& context)
{
    Problem problem;
    for (size_t i = 0; i < op.inputs.size(); ++i) {
        std::optional<TensorDesc>& input = problem.inputs.emplace_back();
        if (const auto* shape = context.GetOptionalInputShape(i))
            input = TensorDesc::Dense(TypeOf(context.GetOptionalInputDesc(i)->GetDataType()).value(), DimsOf(*shape));
    }
    for (size_t i = 0; i < op.attributes.size(); ++i)
        problem.attributes[op.attributes[i].name] = AttributeOf(*context.GetAttrs(), i, op.attributes[i].byDefault);
    return problem;
}

/// No exception may leave a callback.
template <class Step>
ge::graphStatus Guarded(const Step& step)
{
    try {
        step();
        return ge::GRAPH_SUCCESS;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return ge::GRAPH_FAILED;
    }
}

inline ge::graphStatus InferShape(const Operator& op, gert::InferShapeContext& context)
{
    return Guarded([&] {
        const std::vector<TensorDesc> outputs = op.infer(ProblemOf(op, context));
        for (size_t i = 0; i < outputs.size(); ++i) *context.GetOutputShape(i) = ShapeOf(outputs[i].shape);
    });
}

inline ge::graphStatus InferDataType(const Operator& op, gert::InferDataTypeContext& context)
{
    for (const Signature& signature : op.types) {
        bool matches = true;
        for (size_t i = 0; i < op.inputs.size(); ++i) {
            const ge::DataType given = context.GetOptionalInputDataType(i);
            matches = matches && (given == ge::DT_UNDEFINED || given == TypeOf(signature.inputs[i]));
        }
        if (!matches) continue;
        for (size_t i = 0; i < op.outputs.size(); ++i) context.SetOutputDataType(i, TypeOf(signature.outputs[i]));
        return ge::GRAPH_SUCCESS;
    }
    return ge::GRAPH_FAILED;
}

inline ge::graphStatus Tile(const Operator& op, gert::TilingContext& context)
{
    return Guarded([&] {
        const Problem problem = ProblemOf(op, context);
        const std::vector<TensorDesc> outputs = op.infer(problem);
        // The caller of aclnn brings its own.
        for (size_t i = 0; i < outputs.size(); ++i) {
            if (DimsOf(*context.GetOutputShape(i)) != outputs[i].shape ||
                context.GetOutputDesc(i)->GetDataType() != TypeOf(outputs[i].type))
                throw ValueError(Concat(op.name, ": ", op.outputs[i], " must be ", NameOf(outputs[i].type),
                                        " of shape ", Format(outputs[i].shape)));
        }
        const platform_ascendc::PlatformAscendC chip(context.GetPlatformInfo());
        uint64_t l2Bytes = 0;
        chip.GetCoreMemSize(platform_ascendc::CoreMemType::L2, l2Bytes);
        Platform platform{kArch, static_cast<int>(chip.GetCoreNumAic()), static_cast<int>(chip.GetCoreNumAiv())};
        platform.rates = Arch::Visit(kArch, [](auto tag) { return tag.kUsualRates; });
        platform.rates.cores = platform.cores;
        platform.rates.l2Bytes = static_cast<double>(l2Bytes);

        const Tiling tiling = op.tile(problem, outputs, platform);
        gert::TilingData& data = *context.GetRawTilingData();
        if (tiling.data.size() > data.GetCapacity())
            throw ValueError(Concat(op.name, ": its tiling data is too large"));
        std::memcpy(data.GetData(), tiling.data.data(), tiling.data.size());
        data.SetDataSize(tiling.data.size());
        context.SetTilingKey(op.key ? op.key(problem) : tiling.key);
        context.SetBlockDim(tiling.cores > 0 ? tiling.cores : platform.cores);
        context.GetWorkspaceSizes(1)[0] = chip.GetLibApiWorkSpaceSize() + tiling.workspaceBytes;
    });
}

} // namespace kukri::ops::cann
