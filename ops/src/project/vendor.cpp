// An operator in the vendor's style as an `Operator`, so that every command takes it.
#include <sstream>

#include "acl/acl.h"
#include "kukri/ops/cann.hpp"
#include "kukri/sim/project/operator.hpp"
#include "project/project.hpp"

namespace kukri::ops {
namespace {

using ::ops::OpAttrDef;

/// A list of floats is text, as no attribute of ours is one.
Attribute DefaultOf(const OpAttrDef& attribute)
{
    std::string floats;
    for (const float value : attribute.floats) floats += Concat(floats.empty() ? "" : ",", value);
    switch (attribute.kind) {
        case OpAttrDef::Kind::Bool: return attribute.integers[0] != 0;
        case OpAttrDef::Kind::Int: return attribute.integers[0];
        case OpAttrDef::Kind::Float: return double{attribute.floats[0]};
        case OpAttrDef::Kind::String: return attribute.text;
        case OpAttrDef::Kind::ListFloat: return floats;
        default: return attribute.integers;
    }
}

OpAttrDef WithValue(OpAttrDef attribute, const Attribute& value)
{
    if (const auto* flag = std::get_if<bool>(&value)) attribute.integers = {*flag ? 1 : 0};
    if (const auto* whole = std::get_if<int64_t>(&value)) attribute.integers = {*whole};
    if (const auto* list = std::get_if<Dims>(&value)) attribute.integers = *list;
    if (const auto* number = std::get_if<double>(&value)) attribute.floats = {static_cast<float>(*number)};
    if (const auto* text = std::get_if<std::string>(&value)) attribute.text = *text;
    if (attribute.kind != OpAttrDef::Kind::ListFloat) return attribute;
    attribute.floats.clear();
    std::istringstream items(attribute.text);
    for (std::string item; std::getline(items, item, ',');) {
        std::istringstream number(item);
        if (!(number >> attribute.floats.emplace_back()) || !number.eof())
            throw TypeError(Concat(attribute.name, " must be numbers with commas between them"));
    }
    return attribute;
}

class Adaptor {
public:
    Adaptor(const LibraryContents& library, size_t definition)
        : kernels_(library.kernels), op_(library.package(), library.package().definitions[definition])
    {
    }

    void Declare(Operator& op) const
    {
        op.name = sim::SnakeCase(op_.type);
        op.summary = op_.type + ", in the vendor's style";
        for (const ::ops::OpParamDef& input : op_.inputs) {
            op.inputs.push_back({input.name, Storage::Dense, input.option == ::ops::OPTIONAL});
            op.inputs.back().readOnHost = input.valueDependent;
        }
        for (const OpAttrDef& attribute : op_.attributes)
            op.attributes.push_back(
                {attribute.name, DefaultOf(attribute), attribute.required ? "required" : "", {}, attribute.required});
        // Only graph mode calls the inference functions, so in many projects they are wrong.
        for (const ::ops::OpParamDef& output : op_.outputs) {
            op.outputs.push_back(output.name);
            op.attributes.push_back({"result_shape" + SuffixOf(op.outputs.size() - 1), Dims{},
                                     "of " + output.name + ", if not the inferred one"});
            op.attributes.push_back({"result_dtype" + SuffixOf(op.outputs.size() - 1), std::string(), "likewise"});
        }
        for (const sim::ProjectOperator::Combination& combination : op_.combinations) {
            std::vector<DType> types;
            for (const gert::CompileTimeTensorDesc& tensor : combination) {
                if (const std::optional<DType> type = cann::TypeOf(tensor.type)) types.push_back(*type);
            }
            const auto outputs = types.begin() + std::min(op_.inputs.size(), types.size());
            if (types.size() == combination.size())
                op.types.push_back({{types.begin(), outputs}, {outputs, types.end()}});
        }
    }

    std::vector<TensorDesc> Infer(const Problem& problem) const
    {
        sim::OpCall call = CallOf(problem, {});
        op_.Infer(call);
        std::vector<TensorDesc> outputs;
        for (const std::vector<gert::Tensor>& inferred : call.outputs) {
            const std::string suffix = SuffixOf(outputs.size()),
                              name = op_.type + ": " + op_.outputs[outputs.size()].name;
            const auto& type = problem.Get<std::string>("result_dtype" + suffix);
            Dims shape = problem.Get<Dims>("result_shape" + suffix);
            if (shape.empty()) shape = cann::DimsOf(inferred[0].shape);
            if (std::any_of(shape.begin(), shape.end(), [](int64_t extent) { return extent < 0; }))
                throw ValueError(Concat(name, " would have shape ", Format(shape), "; set result_shape", suffix));
            const std::optional<DType> usual = cann::TypeOf(inferred[0].type);
            if (type.empty() && !usual) throw TypeError(Concat(name, " has a dtype that only aclnn can pass"));
            outputs.push_back(TensorDesc::Dense(type.empty() ? *usual : ParseDType(type, name), shape));
        }
        return outputs;
    }

    Tiling Tile(const Problem& problem, const std::vector<TensorDesc>& outputs) const
    {
        if (IsEmpty(outputs)) return {};
        sim::OpCall call = CallOf(problem, outputs);
        op_.Tile(call, kernels_);
        const auto* data = static_cast<const std::byte*>(call.tilingData.GetData());
        return {{data, data + call.tilingData.GetDataSize()},
                call.tilingKey,
                static_cast<int>(call.blocks),
                sim::WorkspaceBytes(call)};
    }

    void Start(const Launch& launch) const
    {
        if (IsEmpty(launch.results)) return;
        sim::OpCall call = CallOf(launch.problem, launch.results);
        for (size_t i = 0; i < call.inputs.size(); ++i) {
            for (gert::Tensor& input : call.inputs[i]) input.onDevice = const_cast<void*>(launch.inputs[i]);
        }
        for (size_t i = 0; i < call.outputs.size(); ++i) {
            gert::Tensor& output = call.outputs[i][0];
            output.onDevice = launch.outputs[i];
            const std::optional<size_t> input = op_.InputUnder(i);
            if (!input || call.inputs[*input].empty()) continue;
            // The caller's input stays as it is, so the kernel overwrites a copy.
            void*& source = call.inputs[*input][0].onDevice;
            aclrtMemcpy(output.onDevice, output.GetSize(), source, output.GetSize(), ACL_MEMCPY_DEVICE_TO_DEVICE);
            source = output.onDevice;
        }
        call.tilingData.Append(launch.tiling.data.data(), launch.tiling.data.size());
        call.tilingKey = launch.tiling.key;
        call.blocks = launch.tiling.cores;
        const sim::KernelRow& kernel = kernels_.Find(op_.type, launch.platform.arch, op_.Match(call), call.tilingKey);
        RunOnChip([&] { op_.Launch(call, kernel, launch.workspace, nullptr); });
    }

private:
    static std::string SuffixOf(size_t output) { return output == 0 ? "" : Concat('_', output + 1); }

    /// A dynamic input is a list of one.
    sim::OpCall CallOf(const Problem& problem, const std::vector<TensorDesc>& outputs) const
    {
        const auto tensorOf = [](const TensorDesc& desc) {
            if (desc.shape.size() > gert::Shape::kMaxDimNum) throw ValueError("a tensor has over 25 dimensions");
            return gert::Tensor{{cann::TypeOf(desc.type)}, {cann::ShapeOf(desc.shape), cann::ShapeOf(desc.shape)}};
        };
        sim::OpCall call{op_.type, sim::OpCall::Tensors(op_.inputs.size()), sim::OpCall::Tensors(op_.outputs.size())};
        for (size_t i = 0; i < op_.inputs.size(); ++i) {
            if (!problem.inputs[i]) continue;
            gert::Tensor& input = call.inputs[i].emplace_back(tensorOf(*problem.inputs[i]));
            if (op_.inputs[i].valueDependent) input.onHost = problem.values[i];
        }
        for (size_t i = 0; i < outputs.size(); ++i) call.outputs[i] = {tensorOf(outputs[i])};
        for (const OpAttrDef& attribute : op_.attributes)
            WithValue(attribute, problem.attributes.at(attribute.name)).AppendTo(call.attributes);
        return call;
    }

    const sim::KernelTable& kernels_;
    sim::ProjectOperator op_;
};

} // namespace

Operator AdaptVendorOperator(const LibraryContents& library, size_t definition)
{
    const auto adaptor = std::make_shared<const Adaptor>(library, definition);
    Operator op;
    adaptor->Declare(op);
    op.infer = [adaptor](const Problem& problem) { return adaptor->Infer(problem); };
    op.tile = [adaptor](const Problem& problem, const std::vector<TensorDesc>& outputs, const Platform& /*platform*/) {
        return adaptor->Tile(problem, outputs);
    };
    op.choices = [adaptor, name = op.name](const Problem& problem, const std::vector<TensorDesc>& outputs,
                                           const Platform& /*platform*/) {
        return FixedChoices(name, adaptor->Tile(problem, outputs));
    };
    op.loaded = {[adaptor](const Launch& launch) { adaptor->Start(launch); }, false, true};
    op.loaded->arch = library.kernels.count > 0 ? library.kernels.rows[0].arch : Arch::AtlasA2::kArch;
    return op;
}

} // namespace kukri::ops
