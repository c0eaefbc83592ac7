// From what an OpDef recorded to the operator on this chip.
#include <cctype>
#include <stdexcept>
#include <utility>

#include "kukri/sim/chip.hpp"
#include "kukri/sim/project/operator.hpp"
#include "text.hpp"

void ops::OpAttrDef::AppendTo(gert::RuntimeAttrs& attributes) const
{
    const bool isList = kind >= Kind::ListBool;
    if (kind == Kind::String) return attributes.Append(text.data(), text.size(), false);
    if (kind == Kind::Float || kind == Kind::ListFloat) return attributes.Append(floats.data(), floats.size(), isList);
    if (kind == Kind::Int || kind == Kind::ListInt) return attributes.Append(integers.data(), integers.size(), isList);
    std::vector<uint8_t> bytes(integers.size());
    std::transform(integers.begin(), integers.end(), bytes.begin(), [](int64_t value) { return value != 0; });
    attributes.Append(bytes.data(), bytes.size(), isList);
}

namespace kukri::sim {
namespace {

using ::ops::FollowType;
using ::ops::OpAICoreConfig;
using ::ops::OpParamDef;
using Combination = ProjectOperator::Combination;

constexpr size_t kMostCombinations = 4096;

/// An operator that names only other chips is tried as it stands.
const OpAICoreConfig* ConfigOfThisChip(const std::map<std::string, OpAICoreConfig>& configs)
{
    constexpr std::pair<int, const char*> kNames[] = {
        {2201, "ascend910b"}, {2201, "ascend910_93"}, {3510, "ascend950"}, {3510, "ascend910_95"}, {1001, "ascend910"}};
    for (const auto& [arch, soc] : kNames) {
        if (const auto config = configs.find(soc); arch == CurrentChip().arch && config != configs.end())
            return &config->second;
    }
    return nullptr;
}

std::vector<OpParamDef> Overridden(const std::deque<OpParamDef>& common, const std::deque<OpParamDef>& own)
{
    std::deque<OpParamDef> all = common;
    for (const OpParamDef& tensor : own) NamedOrNew(all, tensor.name.c_str()) = tensor;
    return {all.begin(), all.end()};
}

/// Expands the types, or the formats. `field` is what it sets.
template <class Value>
struct Lists {
    std::vector<Value> OpParamDef::*values;
    bool OpParamDef::*any;
    Value gert::CompileTimeTensorDesc::*field;
    FollowType followed;

    const std::string* LeaderOf(const OpParamDef& tensor) const
    {
        for (const auto& [what, leader] : tensor.leaders) {
            if (what == followed || what == FollowType::ALL) return &leader;
        }
        return nullptr;
    }

    size_t Longest(const std::vector<OpParamDef>& tensors) const
    {
        size_t longest = 1;
        for (const OpParamDef& tensor : tensors) longest = std::max(longest, tensor.*any ? 0 : (tensor.*values).size());
        return longest;
    }

    void FillParallel(const std::vector<OpParamDef>& tensors, std::vector<Combination>& combinations) const
    {
        for (size_t i = 0; i < tensors.size(); ++i) {
            const std::vector<Value>& list = tensors[i].*values;
            if (tensors[i].*any || list.empty()) continue;
            if (list.size() != combinations.size()) {
                throw std::invalid_argument(Concat(tensors[i].name, " lists ", list.size(),
                                                   " types or formats, and others ", combinations.size(),
                                                   "; the lists are parallel"));
            }
            for (size_t j = 0; j < list.size(); ++j) combinations[j][i].*field = list[j];
        }
    }

    void Cross(const std::vector<OpParamDef>& tensors, std::vector<Combination>& combinations) const
    {
        for (size_t i = 0; i < tensors.size(); ++i) {
            if (!(tensors[i].*any)) continue;
            for (const Combination& start : std::exchange(combinations, {})) {
                for (const Value value : tensors[i].*values) combinations.emplace_back(start)[i].*field = value;
            }
            if (combinations.size() > kMostCombinations)
                throw std::invalid_argument(Concat("it has over ", kMostCombinations, " combinations of types"));
        }
        for (size_t i = 0; i < tensors.size(); ++i) {
            const std::string* name = LeaderOf(tensors[i]);
            if (name == nullptr) continue;
            const auto leader =
                std::find_if(tensors.begin(), tensors.end(), [&](const OpParamDef& one) { return one.name == *name; });
            if (leader == tensors.end())
                throw std::invalid_argument(Concat(tensors[i].name, " follows ", *name, ", which is no input"));
            for (Combination& combination : combinations)
                combination[i].*field = combination[leader - tensors.begin()].*field;
        }
    }
};

std::vector<Combination> CombinationsOf(const std::vector<OpParamDef>& tensors)
{
    using Desc = gert::CompileTimeTensorDesc;
    const Lists<ge::DataType> types{&OpParamDef::types, &OpParamDef::anyType, &Desc::type, FollowType::DTYPE};
    const Lists<ge::Format> formats{&OpParamDef::formats, &OpParamDef::anyFormat, &Desc::format, FollowType::FORMAT};
    for (const OpParamDef& tensor : tensors) {
        if (tensor.types.empty() && types.LeaderOf(tensor) == nullptr)
            throw std::invalid_argument(Concat(tensor.name, " has no DataType"));
    }
    std::vector<Combination> combinations(std::max(types.Longest(tensors), formats.Longest(tensors)),
                                          Combination(tensors.size()));
    types.FillParallel(tensors, combinations);
    formats.FillParallel(tensors, combinations);
    types.Cross(tensors, combinations);
    formats.Cross(tensors, combinations);
    return combinations;
}

/// Names go into generated code.
void RequireIdentifier(const std::string& name)
{
    const auto allowed = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (name.empty() || !std::all_of(name.begin(), name.end(), allowed))
        throw std::invalid_argument(Concat("the name '", name, "' is not made of letters, digits and underscores"));
}

} // namespace

std::string SnakeCase(std::string_view type)
{
    const auto isUpper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    std::string name;
    for (size_t i = 0; i < type.size(); ++i) {
        const bool beforeLower = i + 1 < type.size() && type[i + 1] >= 'a' && type[i + 1] <= 'z';
        if (i > 0 && isUpper(type[i]) && type[i - 1] != '_' && (!isUpper(type[i - 1]) || beforeLower)) name += '_';
        name += isUpper(type[i]) ? static_cast<char>(type[i] - 'A' + 'a') : type[i];
    }
    return name;
}

ProjectOperator::ProjectOperator(const Package& package, const Package::Definition& definition)
    : type(definition.type), place(definition.place)
{
    ::ops::OpDef def = definition.make();
    if (const auto more = package.configs.find(type); more != package.configs.end()) {
        for (const auto& [soc, make] : more->second) def.kukriCore.configs[soc] = make();
    }
    const OpAICoreConfig* found = ConfigOfThisChip(def.kukriCore.configs);
    OpAICoreConfig config = found != nullptr ? *found : OpAICoreConfig();
    for (const auto& named : def.kukriCore.configs) chips.push_back(named.first);
    file = config.settings.try_emplace("opFile.value", SnakeCase(type)).first->second;
    entry = config.settings.try_emplace("opInterface.value", SnakeCase(type)).first->second;
    inputs = Overridden(def.kukriTensors.inputs, config.inputs);
    outputs = Overridden(def.kukriTensors.outputs, config.outputs);
    attributes.assign(def.kukriAttributes.begin(), def.kukriAttributes.end());

    callbacks = def.kukriCore.callbacks;
    if (const auto apart = package.implementations.find(type); apart != package.implementations.end()) {
        const OpCallbacks own = std::exchange(callbacks, apart->second.callbacks);
        if (own.tile != nullptr) callbacks.tile = own.tile;
        if (own.inferShape != nullptr) callbacks.inferShape = own.inferShape;
        if (own.inferType != nullptr) callbacks.inferType = own.inferType;
    }

    std::vector<OpParamDef> tensors = inputs;
    tensors.insert(tensors.end(), outputs.begin(), outputs.end());
    try {
        RequireIdentifier(entry);
        for (const OpParamDef& tensor : tensors) RequireIdentifier(tensor.name);
        for (const ::ops::OpAttrDef& attribute : attributes) RequireIdentifier(attribute.name);
        if (callbacks.tile == nullptr) throw std::invalid_argument("it has no tiling function");
        for (const OpParamDef& output : outputs) {
            if (output.initial.value_or(0) != 0) throw std::invalid_argument("InitValue is supported only for 0");
        }
        combinations = CombinationsOf(tensors);
    } catch (const std::invalid_argument& error) {
        throw std::invalid_argument(Concat(place.file, ':', place.line, ": ", type, ": ", error.what()));
    }
}

std::optional<size_t> ProjectOperator::InputUnder(size_t output) const
{
    for (size_t i = 0; i < inputs.size(); ++i) {
        if (inputs[i].name == outputs[output].name) return i;
    }
    return std::nullopt;
}

} // namespace kukri::sim
