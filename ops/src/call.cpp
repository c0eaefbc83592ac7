// Checks a call against its operator's declaration, and tiles it.
#include "kukri/ops/call.hpp"

#include <algorithm>
#include <iomanip>
#include <iostream>
#include <mutex>

#include "backend/target_scope.hpp"
#include "common.hpp"
#include "target.hpp"

namespace kukri::ops {
namespace {

template <class Items, class Name>
std::string Join(const Items& items, const char* last, const Name& name)
{
    std::vector<std::string> names;
    for (const auto& item : items) {
        if (std::find(names.begin(), names.end(), name(item)) == names.end()) names.emplace_back(name(item));
    }
    std::string text;
    for (const std::string& one : names) text += (text.empty() ? "" : (&one == &names.back() ? last : ", ")) + one;
    return text;
}

void CompleteInputs(const Operator& op, Problem& problem)
{
    const auto names = [&] {
        return Join(op.inputs, ", ", [](const InputSpec& in) { return in.optional ? "[" + in.name + "]" : in.name; });
    };
    if (problem.inputs.size() > op.inputs.size()) {
        throw TypeError(Concat(op.name, " was given ", problem.inputs.size(), " inputs; it takes ", names()));
    }
    problem.inputs.resize(op.inputs.size());
    problem.values.resize(op.inputs.size());
    for (size_t i = 0; i < op.inputs.size(); ++i) {
        if (problem.inputs[i] && op.inputs[i].readOnHost &&
            (problem.values[i] == nullptr || !problem.inputs[i]->IsDense()))
            throw ValueError(
                Concat(op.name, " reads ", op.inputs[i].name, " on the host, so it needs its values, in order"));
        if (problem.inputs[i] || op.inputs[i].optional) continue;
        throw TypeError(Concat(op.name, " is missing its input ", op.inputs[i].name, "; it takes ", names()));
    }
}

void CompleteAttributes(const Operator& op, Problem& problem)
{
    for (auto& entry : problem.attributes) {
        const auto spec = std::find_if(op.attributes.begin(), op.attributes.end(),
                                       [&](const AttributeSpec& one) { return one.name == entry.first; });
        if (spec == op.attributes.end()) throw TypeError(Concat(op.name, " has no attribute '", entry.first, "'"));
        if (const auto* whole = std::get_if<int64_t>(&entry.second);
            whole != nullptr && std::holds_alternative<double>(spec->byDefault)) {
            entry.second = static_cast<double>(*whole);
        }
        if (const auto* whole = std::get_if<int64_t>(&entry.second);
            whole != nullptr && std::holds_alternative<Dims>(spec->byDefault)) {
            entry.second = Dims{*whole};
        }
        if (entry.second.index() == spec->byDefault.index()) continue;
        const auto* word = std::get_if<std::string>(&entry.second);
        if (word != nullptr && std::count(spec->words.begin(), spec->words.end(), *word) > 0) continue;
        std::string words;
        for (const std::string& allowed : spec->words) words += Concat(" or '", allowed, "'");
        constexpr const char* kKinds[] = {"true or false", "an integer", "a number", "a string", "a list of integers"};
        throw TypeError(Concat(op.name, ": ", entry.first, " must be ", kKinds[spec->byDefault.index()], words));
    }
    for (const AttributeSpec& spec : op.attributes) {
        if (problem.attributes.try_emplace(spec.name, spec.byDefault).second && spec.required)
            throw TypeError(Concat(op.name, " is missing its attribute ", spec.name));
    }
}

/// Narrows the operator's signatures one tensor at a time, so that the error names the first that does not fit.
class TypeMatcher {
public:
    /// On a chip, only the types that it has count.
    TypeMatcher(const Operator& op, const sim::Chip* chip) : op_(op)
    {
        if (op.types.empty()) throw TypeError(Concat(op.name, " has no combination of dtypes that can be passed here"));
        for (const Signature& signature : op.types) {
            if (chip == nullptr || RunsOn(op, signature, chip->arch)) candidates_.push_back(&signature);
        }
        if (candidates_.empty())
            throw ValueError(Concat("the ", chip->name, " lacks what ", op.name,
                                    " needs; `kukri chips --support` lists what runs on each chip"));
        if (candidates_.size() < op.types.size()) where_ = "on the " + chip->name + ", ";
    }

    void Match(std::vector<DType> Signature::*side, size_t index, const std::string& name, DType type)
    {
        const auto typeOf = [&](const Signature* signature) { return (signature->*side)[index]; };
        const auto differs = [&](const Signature* signature) { return typeOf(signature) != type; };
        if (std::all_of(candidates_.begin(), candidates_.end(), differs)) {
            throw TypeError(
                Concat(op_.name, ": ", name, " is ", NameOf(type), "; ", where_, context_, "it must be ",
                       Join(candidates_, " or ", [&](const Signature* one) { return NameOf(typeOf(one)); })));
        }
        candidates_.erase(std::remove_if(candidates_.begin(), candidates_.end(), differs), candidates_.end());
        if (context_.empty()) context_ = "since " + name + " is " + NameOf(type) + ", ";
    }

private:
    const Operator& op_;
    std::vector<const Signature*> candidates_;
    std::string where_, context_;
};

bool IsStack(const TensorDesc& input, const MatrixView& matrix)
{
    int64_t stride = (matrix.columnMajor ? matrix.cols : matrix.rows) * matrix.pitch;
    for (size_t dim = std::max<size_t>(input.shape.size(), 2) - 2; dim-- > 0; stride *= input.shape[dim]) {
        if (input.shape[dim] > 1 && input.strides[dim] != stride) return false;
    }
    return true;
}

bool UsableInPlace(Storage storage, const TensorDesc& input, bool uploaded)
{
    if (storage == Storage::Dense) return input.IsDense();
    // An upload takes the gaps along, and starts at the first element.
    const bool backwards =
        std::any_of(input.strides.begin(), input.strides.end(), [](int64_t stride) { return stride < 0; });
    if (uploaded && (backwards || input.SpanBytes() > 2 * input.Bytes())) return false;
    const std::optional<MatrixView> matrix =
        storage == Storage::Matrices || storage == Storage::Stack ? LastMatrix(input) : AsMatrix(input);
    switch (storage) {
        case Storage::Rows: return matrix && !matrix->columnMajor;
        case Storage::Matrices: return matrix && !backwards;
        case Storage::Stack: return matrix && IsStack(input, *matrix);
        default: return matrix || storage == Storage::Any;
    }
}

/// What the kernel reads in place of `input`, unless it takes that as it is.
std::optional<TensorDesc> CopyFor(const InputSpec& spec, const TensorDesc& input, const Problem& problem, bool uploaded)
{
    if (spec.conversion && spec.conversion->from == input.type) return spec.conversion->describe(input);
    InputSpec needs{{}, spec.storage, spec.optional, spec.widened};
    if (spec.adapt != nullptr) spec.adapt(problem, needs);
    const DType type = needs.widened ? AccumulatorOf(input.type) : input.type;
    if (type == input.type && UsableInPlace(needs.storage, input, uploaded)) return std::nullopt;
    return TensorDesc::Dense(type, input.shape);
}

std::vector<TensorDesc> InferOn(const sim::Chip* chip, const Operator& op, Problem& problem)
{
    CompleteInputs(op, problem);
    CompleteAttributes(op, problem);
    TypeMatcher types(op, chip);
    for (size_t i = 0; i < op.inputs.size(); ++i) {
        if (problem.inputs[i]) types.Match(&Signature::inputs, i, op.inputs[i].name, problem.inputs[i]->type);
    }
    std::vector<TensorDesc> outputs = op.infer(problem);
    if (outputs.empty() || outputs.size() > op.outputs.size())
        throw std::logic_error(
            Concat(op.name, " declares ", op.outputs.size(), " outputs, and infers ", outputs.size()));
    for (size_t i = 0; i < outputs.size(); ++i)
        types.Match(&Signature::outputs, i, "the output " + op.outputs[i], outputs[i].type);
    return outputs;
}

const sim::Chip* ChipOf(const Platform& platform) { return platform.card != nullptr ? platform.card : platform.chip; }

} // namespace

std::vector<TensorDesc> InferOutputs(const Operator& op, Problem& problem) { return InferOn(nullptr, op, problem); }

Call::Call(const Operator& op, Problem problem, const Target& target) : op_(op), given_(std::move(problem))
{
    const Device device = DeviceFor(op, target);
    backend_ = &device.backend;
    platform_ = device.platform;
    outputs_ = InferOn(ChipOf(platform_), op, given_);
    staged_ = given_;
    for (size_t i = 0; i < op.inputs.size(); ++i) {
        std::optional<TensorDesc>& input = staged_.inputs[i];
        if (input && input->Elements() == 0) input = TensorDesc::Dense(input->type, input->shape); // no stride matters
        const std::optional<TensorDesc> copy = input ? CopyFor(op.inputs[i], *input, given_, IsRemote()) : std::nullopt;
        copied_.push_back(copy.has_value());
        if (copy) input = copy;
        if (copy) staged_.values[i] = nullptr;
    }
    const TargetScope scope(platform_.chip);
    if (op.onHost) return;
    tiling_ = op.tile(staged_, outputs_, platform_);
    if (!TuningCache::OfProcess().Empty()) UseTuningCache();
}

void Call::UseTuningCache()
{
    const std::unique_ptr<Choices> choices = GetChoices();
    const Settings* settings = TuningCache::OfProcess().Find(TuningCache::Key(platform_, *choices));
    if (settings == nullptr) return;
    if (choices->Allows(*settings)) {
        choices->Apply(*settings, tiling_);
        tuned_ = settings;
        return;
    }
    static std::once_flag warned;
    std::call_once(warned, [&] {
        std::cerr << "kukri: warning: the tuning cache's settings for " << choices->Problem()
                  << " are not legal; tune it again\n";
    });
}

std::string Call::PackedForm() const
{
    if (!op_.packing || IsRemote() || copied_[op_.packing->input]) return {};
    const TensorDesc& input = *given_.inputs[op_.packing->input];
    const std::string form = input.Elements() > 0 ? op_.packing->form(given_) : "";
    return form.empty() ? form : Concat(form, ' ', NameOf(input.type), Format(input.shape));
}

std::unique_ptr<Choices> Call::GetChoices() const
{
    if (op_.onHost) throw ValueError(Concat(op_.name, " prepares data on the host, and has nothing to tune"));
    return op_.choices ? op_.choices(staged_, outputs_, platform_)
                       : ChoicesOfCores(op_.name, staged_, platform_, platform_.vectorCores);
}

void Call::RequireMemory(bool inputsToo) const
{
    double host = 0;
    auto device = static_cast<double>(tiling_.workspaceBytes);
    const double onDevice = IsRemote() ? 1 : 0;
    for (size_t i = 0; i < staged_.inputs.size(); ++i) {
        if (!staged_.inputs[i]) continue;
        const auto staged = static_cast<double>(staged_.inputs[i]->SpanBytes());
        host += (inputsToo ? static_cast<double>(given_.inputs[i]->Bytes()) : 0) + (copied_[i] ? staged : 0);
        device += onDevice * staged;
    }
    for (const TensorDesc& output : outputs_) {
        host += static_cast<double>(output.Bytes());
        device += onDevice * static_cast<double>(output.Bytes());
    }
    ops::RequireMemory(host + (platform_.card != nullptr ? 0 : device),
                       op_.name); // the virtual NPU's memory is the host's too
    if (const sim::Chip* chip = ChipOf(platform_); chip != nullptr && device > static_cast<double>(chip->hbmBytes)) {
        throw MemoryError(Concat(std::fixed, std::setprecision(1), op_.name, " needs ", device / (1 << 30),
                                 " GiB of device memory, and the ", chip->name, " has ", chip->hbmBytes >> 30));
    }
}

} // namespace kukri::ops
