// OpDef and its builders. They only record what they are told; `ProjectOperator` makes sense of it.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "kukri/sim/project/contexts.hpp"

namespace kukri::sim {

struct OpCallbacks {
    uint32_t (*tile)(gert::TilingContext*) = nullptr;
    uint32_t (*parse)(gert::TilingParseContext*) = nullptr;
    size_t compileInfoBytes = 0;
    uint32_t (*inferShape)(gert::InferShapeContext*) = nullptr;
    uint32_t (*inferType)(gert::InferDataTypeContext*) = nullptr;
};

template <class Item>
Item& NamedOrNew(std::deque<Item>& items, const char* name)
{
    for (Item& item : items) {
        if (item.name == name) return item;
    }
    return items.emplace_back(name);
}

} // namespace kukri::sim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_SETTER(declaration, ...) \
    auto& declaration                      \
    {                                      \
        __VA_ARGS__;                       \
        return *this;                      \
    }
/// For what only graph mode, or the vendor's documents, read.
#define KUKRI_SIM_IGNORED(Name) \
    template <class... Args>    \
    KUKRI_SIM_SETTER(Name(const Args&... /*unused*/), (void)0)
// NOLINTEND(bugprone-macro-parentheses)

namespace ops {

enum Option { IGNORE, OPTIONAL, REQUIRED, DYNAMIC, VIRTUAL };
enum class FollowType : uint32_t { ALL, DTYPE, FORMAT, SHAPE };
enum class DependScope : uint32_t { ALL, TILING };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };

struct OpParamDef {
    explicit OpParamDef(const char* given) : name(given) {}

    KUKRI_SIM_SETTER(ParamType(Option value), option = value)
    KUKRI_SIM_SETTER(DataType(const std::vector<ge::DataType>& values), types = values, anyType = false)
    KUKRI_SIM_SETTER(DataTypeList(const std::vector<ge::DataType>& values), types = values, anyType = true)
    KUKRI_SIM_SETTER(Format(const std::vector<ge::Format>& values), formats = values, anyFormat = false)
    KUKRI_SIM_SETTER(FormatList(const std::vector<ge::Format>& values), formats = values, anyFormat = true)
    KUKRI_SIM_SETTER(UnknownShapeFormat(const std::vector<ge::Format>& values),
                     formats = formats.empty() ? values : formats)
    KUKRI_SIM_SETTER(Follow(const char* input, FollowType what = FollowType::ALL), leaders[what] = input)
    KUKRI_SIM_SETTER(ValueDepend(Option value, DependScope /*scope*/ = DependScope::ALL),
                     valueDependent = value != IGNORE)
    KUKRI_SIM_SETTER(AutoContiguous(), copiesStrided = true)
    KUKRI_SIM_SETTER(IgnoreContiguous(), takesStrided = true)
    KUKRI_SIM_SETTER(Scalar(), scalar = true)
    KUKRI_SIM_SETTER(InitValue(uint64_t value), initial = value)
    KUKRI_SIM_IGNORED(Comment)

    std::string name;
    Option option = REQUIRED;
    std::vector<ge::DataType> types;
    std::vector<ge::Format> formats;
    bool anyType = false, anyFormat = false; ///< each of the list goes with everything else
    std::map<FollowType, std::string> leaders;
    bool valueDependent = false, copiesStrided = false, takesStrided = false, scalar = false;
    std::optional<uint64_t> initial;
};

struct OpAttrDef {
    enum class Kind : uint8_t { Bool, Int, Float, String, ListBool, ListInt, ListFloat };

    explicit OpAttrDef(const char* given) : name(given) {}

    KUKRI_SIM_SETTER(AttrType(Option value), required = value != OPTIONAL)
    KUKRI_SIM_SETTER(Bool(bool value = false), kind = Kind::Bool, integers = {value ? 1 : 0})
    KUKRI_SIM_SETTER(Int(int64_t value = 0), kind = Kind::Int, integers = {value})
    KUKRI_SIM_SETTER(Float(float value = 0), kind = Kind::Float, floats = {value})
    KUKRI_SIM_SETTER(String(const char* value = ""), kind = Kind::String, text = value)
    KUKRI_SIM_SETTER(ListBool(const std::vector<bool>& values = {}), kind = Kind::ListBool,
                     integers.assign(values.begin(), values.end()))
    KUKRI_SIM_SETTER(ListInt(const std::vector<int64_t>& values = {}), kind = Kind::ListInt, integers = values)
    KUKRI_SIM_SETTER(ListFloat(const std::vector<float>& values = {}), kind = Kind::ListFloat, floats = values)
    KUKRI_SIM_IGNORED(Comment)

    /// Adds its value to a call's.
    void AppendTo(gert::RuntimeAttrs& attributes) const;

    std::string name;
    bool required = true;
    Kind kind = Kind::Int;
    std::vector<int64_t> integers{0};
    std::vector<float> floats;
    std::string text;
};

struct OpAICoreConfig {
    explicit OpAICoreConfig(const char* /*soc*/ = nullptr) {}

    OpParamDef& Input(const char* name) { return kukri::sim::NamedOrNew(inputs, name); }
    OpParamDef& Output(const char* name) { return kukri::sim::NamedOrNew(outputs, name); }
    KUKRI_SIM_SETTER(ExtendCfgInfo(const char* key, const char* value), settings[key] = value)
    KUKRI_SIM_IGNORED(DynamicCompileStaticFlag)
    KUKRI_SIM_IGNORED(DynamicFormatFlag)
    KUKRI_SIM_IGNORED(DynamicRankSupportFlag)
    KUKRI_SIM_IGNORED(DynamicShapeSupportFlag)
    KUKRI_SIM_IGNORED(NeedCheckSupportFlag)
    KUKRI_SIM_IGNORED(PrecisionReduceFlag)

    std::deque<OpParamDef> inputs, outputs;
    std::map<std::string, std::string> settings;
};

struct OpAICoreDef {
    KUKRI_SIM_SETTER(SetTiling(uint32_t (*function)(gert::TilingContext*)), callbacks.tile = function)
    KUKRI_SIM_SETTER(AddConfig(const char* soc, const OpAICoreConfig& config = OpAICoreConfig()), configs[soc] = config)
    KUKRI_SIM_IGNORED(SetCheckSupport)
    KUKRI_SIM_IGNORED(SetOpSelectFormat)

    kukri::sim::OpCallbacks callbacks;
    std::map<std::string, OpAICoreConfig> configs;
};

/// Its members have long names, since a project's class derives from it.
class OpDef {
public:
    explicit OpDef(const char* /*type*/) {}

    OpParamDef& Input(const char* name) { return kukriTensors.Input(name); }
    OpParamDef& Output(const char* name) { return kukriTensors.Output(name); }
    OpAttrDef& Attr(const char* name) { return kukri::sim::NamedOrNew(kukriAttributes, name); }
    OpAICoreDef& AICore() { return kukriCore; }
    KUKRI_SIM_SETTER(SetInferShape(uint32_t (*function)(gert::InferShapeContext*)),
                     kukriCore.callbacks.inferShape = function)
    KUKRI_SIM_SETTER(SetInferDataType(uint32_t (*function)(gert::InferDataTypeContext*)),
                     kukriCore.callbacks.inferType = function)
    KUKRI_SIM_IGNORED(Comment)
    KUKRI_SIM_IGNORED(EnableFallBack)

    OpAICoreConfig kukriTensors;
    std::deque<OpAttrDef> kukriAttributes;
    OpAICoreDef kukriCore;
};

} // namespace ops

namespace gert {

/// Callbacks that are registered apart from the OpDef.
struct OpImplRegister {
    // clang-format off
    KUKRI_SIM_SETTER(Tiling(uint32_t (*function)(TilingContext*), size_t /*mostBytes*/ = 0), callbacks.tile = function)
    KUKRI_SIM_SETTER(InferShape(uint32_t (*function)(InferShapeContext*)), callbacks.inferShape = function)
    KUKRI_SIM_SETTER(InferDataType(uint32_t (*function)(InferDataTypeContext*)), callbacks.inferType = function)
    KUKRI_SIM_SETTER(InputsDataDependency(std::initializer_list<int32_t> /*inputs*/), (void)0)
    KUKRI_SIM_SETTER(TilingInputsDataDependency(std::initializer_list<int32_t> /*inputs*/), (void)0)
    template <class Info>
    KUKRI_SIM_SETTER(TilingParse(uint32_t (*function)(TilingParseContext*)), callbacks.parse = function,
                     callbacks.compileInfoBytes = sizeof(Info))

    kukri::sim::OpCallbacks callbacks;
    // clang-format on
};

} // namespace gert

#undef KUKRI_SIM_SETTER
#undef KUKRI_SIM_IGNORED
