// The elementwise operators' host side: declarations, broadcasting and references.
#include <cmath>

#include "broadcast.hpp"
#include "elementwise/elementwise.hpp"

namespace kukri::ops {
namespace {

struct Definition {
    std::string name, summary;
    Formula formula;
    std::vector<AttributeSpec> attributes{};

    bool IsBinary() const { return formula <= Formula::Pow; }
};

/// The attributes, as the kernel takes them.
ElementwiseTiling Settings(const Definition& definition, const Problem& problem)
{
    const std::string& name = definition.name;
    ElementwiseTiling settings{problem.inputs[0]->type, problem.inputs[0]->type, {}, {}, 1, {}};
    if (definition.formula == Formula::Add) {
        settings.factor = problem.Get<double>("alpha");
        settings.activation = ActivationOf(name, problem.Get<std::string>("activation"), problem);
    } else if (definition.formula == Formula::Scale) {
        settings.factor = problem.Get<double>("factor");
    } else if (definition.formula == Formula::Cast) {
        settings.output = ParseDType(problem.Get<std::string>("dtype"), "cast: dtype");
    } else if (name == "gelu") {
        const auto& form = problem.Get<std::string>("approximate");
        if (form != "none" && form != "tanh")
            throw ValueError(Concat("gelu: approximate is '", form, "'; it must be none or tanh"));
        settings.activation = {form == "tanh" ? Activation::GeluTanh : Activation::Gelu};
    } else if (definition.formula == Formula::Activate) {
        settings.activation = ActivationOf(name, name, problem);
    }
    return settings;
}

double Exactly(Formula formula, const ElementwiseTiling& settings, double a, double b)
{
    switch (formula) {
        case Formula::Add: return Activated(settings.activation, a + settings.factor * b);
        case Formula::Mul: return a * b;
        case Formula::Pow: return std::pow(a, b);
        case Formula::Exp: return std::exp(a);
        case Formula::Log: return std::log(a);
        case Formula::Sqrt: return std::sqrt(a);
        case Formula::Rsqrt: return 1 / std::sqrt(a);
        case Formula::Erf: return std::erf(a);
        case Formula::Sin: return std::sin(a);
        case Formula::Cos: return std::cos(a);
        default: return Activated(settings.activation, a * settings.factor);
    }
}

void MakePositive(const std::vector<TensorRef>& inputs)
{
    VisitType(inputs[0].desc.type, [&](auto value) {
        auto* values = static_cast<decltype(value)*>(inputs[0].data);
        for (int64_t i = 0; i < inputs[0].desc.Elements(); ++i) values[i] = values[i] + 1.5F;
    });
}

Operator Define(const Definition& definition)
{
    Operator op;
    op.name = definition.name;
    op.summary = definition.summary;
    op.kernel = "elementwise";
    op.inputs = {{definition.IsBinary() ? "a" : "x", Storage::Any}};
    if (definition.IsBinary()) op.inputs.push_back({"b", Storage::Any});
    op.outputs = {"y"};
    op.attributes = definition.attributes;
    for (const InputSpec& input : op.inputs) op.positional.push_back(input.name);
    for (size_t i = 0; !definition.IsBinary() && i < op.attributes.size(); ++i)
        op.positional.push_back(op.attributes[i].name);
    op.types = FloatSignatures(op.inputs.size());
    op.runsOn = HasTypes;
    if (definition.formula == Formula::Cast) {
        op.types.clear();
        for (const DType from : kFloatTypes) {
            for (const DType to : kFloatTypes) op.types.push_back({{from}, {to}});
        }
    }
    op.infer = [definition, inputs = op.inputs](const Problem& problem) -> std::vector<TensorDesc> {
        const Dims shape = BroadcastShape(definition.name, inputs, problem);
        return {TensorDesc::Dense(Settings(definition, problem).output, shape)};
    };
    op.tile = [definition](const Problem& problem, const std::vector<TensorDesc>& outputs,
                           const Platform& /*platform*/) {
        ElementwiseTiling data = Settings(definition, problem);
        data.shape = Collapse(definition.name, outputs[0].shape, problem, data.strides);
        return TilingWith(data, static_cast<uint64_t>(definition.formula));
    };
    op.workload = MatrixWorkload(op.inputs.size());
    op.workload.reference = [definition](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                                         int64_t index) {
        const double value =
            Exactly(definition.formula, Settings(definition, problem), InputOf(problem, inputs, 0).At(index),
                    InputOf(problem, inputs, inputs.size() - 1).At(index));
        return Rounded(output, {value, 0x1p-21 * (1 + std::abs(value))});
    };
    for (const Formula partial : {Formula::Pow, Formula::Log, Formula::Sqrt, Formula::Rsqrt}) {
        if (definition.formula == partial) op.workload.prepare = MakePositive;
    }
    return op;
}

} // namespace

std::vector<Operator> DefineElementwise()
{
    std::vector<AttributeSpec> ofAdd = ActivationAttributes();
    const AttributeSpec slope = ofAdd[1], least = ofAdd[2], most = ofAdd[3];
    ofAdd.insert(ofAdd.begin(), {"alpha", 1.0, "the factor of b"});
    const Definition definitions[] = {
        {"add", "y = activation(a + alpha * b)", Formula::Add, ofAdd},
        {"mul", "y = a * b", Formula::Mul},
        {"pow", "y = a ** b", Formula::Pow},
        {"scale", "y = x * factor", Formula::Scale, {{"factor", 1.0, "applied in float32"}}},
        {"cast",
         "x, rounded to another floating-point type",
         Formula::Cast,
         {{"dtype", std::string("float32"), "of the result"}}},
        {"relu", "y = max(x, 0)", Formula::Activate},
        {"leaky_relu", "y = x, or negative_slope * x below 0", Formula::Activate, {slope}},
        {"gelu",
         "y = x * (1 + erf(x / sqrt(2))) / 2",
         Formula::Activate,
         {{"approximate", std::string("none"), "none or tanh"}}},
        {"silu", "y = x * sigmoid(x)", Formula::Activate},
        {"sigmoid", "y = 1 / (1 + exp(-x))", Formula::Activate},
        {"tanh", "the hyperbolic tangent", Formula::Activate},
        {"clamp", "x, brought within min and max", Formula::Activate, {least, most}},
        {"exp", "y = e ** x", Formula::Exp},
        {"log", "the natural logarithm", Formula::Log},
        {"sqrt", "the square root", Formula::Sqrt},
        {"rsqrt", "y = 1 / sqrt(x)", Formula::Rsqrt},
        {"erf", "the error function", Formula::Erf},
        {"sin", "the sine", Formula::Sin},
        {"cos", "the cosine", Formula::Cos},
    };
    std::vector<Operator> operators;
    for (const Definition& definition : definitions) operators.push_back(Define(definition));
    return operators;
}

} // namespace kukri::ops
