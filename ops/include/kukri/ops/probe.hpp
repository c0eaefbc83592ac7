// Puts the types of a kernel into words. `kukri design` compiles this after a project's kernel.
#pragma once

#include <map>

#include "kukri/kukri.hpp"
#include "kukri/ops/probed.hpp"

namespace kukri::ops {
namespace probe {

template <class T>
std::string NameOf()
{
    const std::string function = __PRETTY_FUNCTION__;
    const size_t start = function.find("T = ") + 4;
    std::string name = function.substr(start, function.find_first_of(";]", start) - start);
    const std::pair<std::string, const char*> shorter[] = {{"kukri::", ""},
                                                           {"detail::", ""},
                                                           {"simd::Half", "half"},
                                                           {"simd::BFloat16", "bfloat16_t"},
                                                           {"signed char", "int8_t"}};
    for (const auto& [from, to] : shorter) {
        for (size_t at = 0; (at = name.find(from, at)) != name.npos;) name.replace(at, from.size(), to);
    }
    return name;
}

/// Spells an expression, and lists its slots and custom operations on the way.
class Speller {
public:
    explicit Speller(ProbedKernel& kernel) : kernel_(kernel) {}

    template <class Node>
    std::string Spell()
    {
        return Of(static_cast<const Node*>(nullptr));
    }

    template <class... Nodes>
    std::vector<std::string> SpellEach()
    {
        return {Spell<Nodes>()...};
    }

    static std::string Applied(const std::string& function, const std::vector<std::string>& arguments)
    {
        std::string text;
        for (const std::string& argument : arguments) text += (text.empty() ? "" : ", ") + Bare(argument);
        return function + '(' + text + ')';
    }

    /// Only a whole sum or product starts with a parenthesis.
    static std::string Bare(const std::string& text) { return text[0] == '(' ? text.substr(1, text.size() - 2) : text; }

private:
    std::string Slot(const char* prefix, const std::string& type, const char* remark)
    {
        std::string name = prefix + std::to_string(++counts_[prefix]);
        kernel_.slots.push_back({name, type, remark});
        return name;
    }

    /// The last name in its type: Arithmetic<BinaryOp::Max> is Max.
    template <class Op>
    static std::string FunctionName()
    {
        std::string name = NameOf<Op>();
        if (name.find("::") != name.npos) name = name.substr(name.rfind(':') + 1, name.size() - name.rfind(':') - 2);
        if (const size_t suffix = name.find("Op"); suffix != name.npos) name.erase(suffix, 2);
        return name;
    }

    template <class Op>
    std::string Of(const Op* /*builtIn*/, const std::vector<std::string>& arguments)
    {
        const std::string name = FunctionName<Op>();
        for (const auto& [word, sign] : {std::pair{"Add", " + "}, {"Sub", " - "}, {"Mul", " * "}, {"Div", " / "}}) {
            if (name == word) return '(' + arguments[0] + sign + arguments[1] + ')';
        }
        return Applied(name, arguments);
    }

    template <class Op, class Result>
    std::string Of(const detail::Formula<Op, Result>* /*op*/, const std::vector<std::string>& arguments)
    {
        ProbedKernel inside;
        Custom<Op>("formula", arguments.size(), detail::Formula<Op, Result>::kTemporaries,
                   "returns " + Bare(Speller(inside).Spell<Result>()));
        return Applied(NameOf<Op>(), arguments);
    }

    template <class Op>
    std::string Of(const detail::OwnTiles<Op>* /*op*/, const std::vector<std::string>& arguments)
    {
        Custom<Op>(
            "tile operation", arguments.size(), detail::kTemporariesOf<Op>,
            detail::kWorksInPlace<Op> ? "its result may be its first input" : "its result lies apart from its inputs");
        return Applied(NameOf<Op>(), arguments);
    }

    template <class Op>
    void Custom(const char* kind, size_t inputs, int temporaries, const std::string& more)
    {
        kernel_.customTiles.push_back(
            {kind, NameOf<Op>(),
             Concat("float tiles of any size; inputs: ", inputs, "; temporaries: ", temporaries, "; ", more)});
    }

    // clang-format off
    template <class Node> std::string Of(const Node* /*other*/) { return NameOf<Node>(); }
    template <int kIndex> std::string Of(const kukri::Product<kIndex>* /*node*/) { return kIndex == 0 ? "acc" : "up"; }
    template <class Chip> std::string Of(const TileValue<Chip>* /*node*/) { return "x"; }
    std::string Of(const Score* /*node*/) { return "score"; }
    template <bool kOfQuery> std::string Of(const TokenPosition<kOfQuery>* /*node*/) { return kOfQuery ? "queryPosition" : "keyPosition"; }
    std::string Of(const detail::Number* /*node*/) { return Slot("c", "float", "a number"); }
    std::string Of(const detail::Filled* /*node*/) { return Slot("c", "float", "a number"); }
    template <class T> std::string Of(const InputArray<T>* /*node*/) { return Slot("in", NameOf<T>(), "an array that is read, and broadcasts"); }
    template <class T> std::string Of(const OutputArray<T>* /*node*/) { return Slot("out", NameOf<T>(), "an array that is written"); }
    template <class T> std::string Of(const detail::Conditional<T>* /*node*/) { return "Optional(" + Spell<T>() + ')'; }
    // clang-format on

    template <class T, class Value>
    std::string Of(const detail::Saved<T, Value>* /*node*/)
    {
        return Applied("Save", SpellEach<OutputArray<T>, Value>());
    }

    template <BinaryOp kOp, class Left, class Right>
    std::string Of(const detail::Perhaps<kOp, Left, Right>* /*node*/)
    {
        return Spell<detail::Call<detail::Arithmetic<kOp>, Left, detail::Conditional<Right>>>();
    }

    template <class Op, class... Arguments>
    std::string Of(const detail::Call<Op, Arguments...>* /*node*/)
    {
        return Of(static_cast<const Op*>(nullptr), SpellEach<Arguments...>());
    }

    ProbedKernel& kernel_;
    std::map<std::string, int> counts_;
};

template <class Fusion>
void AddEpilogue(ProbedKernel& kernel)
{
    if constexpr (detail::kIsFused<Fusion>) {
        kernel.formula = Speller::Bare(Speller(kernel).Spell<typename Fusion::Expression>());
        kernel.components.push_back({"epilogue", Fusion::kIdentity ? "none" : "BlockEpilogue",
                                     kernel.formula + (Fusion::kMasked ? ", masked" : "")});
    } else {
        kernel.formula = "acc";
        kernel.components.push_back({"epilogue", "none"});
    }
}

template <class Chip, class Policy, class L1, class L0, class A, class B, class C, class Bias, class Neighbour,
          class Scheduler, class Fusion, class Prologue>
ProbedKernel Describe(const GemmKernel<CubeBlock<Chip, Policy, L1, L0, A, B, C, Bias, Neighbour>, Scheduler, Fusion,
                                       Prologue>& /*kernel*/)
{
    using Block = CubeBlock<Chip, Policy, L1, L0, A, B, C, Bias, Neighbour>;
    constexpr kukri::Tiling kTiles = Block::Rules::Complete({L1::Shape(), L0::Shape()});
    const auto tile = [](const char* role, const char* name, const GemmShape& sides) {
        const std::string type = Concat(name, '<', sides.m, ", ", sides.n, ", ", sides.k, '>');
        return Block::kRuntimeTiles ? ProbedKernel::Part{role, "RuntimeTiles", "by default " + type}
                                    : ProbedKernel::Part{role, type};
    };
    const auto matrix = [](auto described) {
        using Described = decltype(described);
        return Concat("Matrix<", NameOf<typename Described::Element>(), ", ", NameOf<typename Described::Layout>(),
                      '>');
    };
    const bool quantised = kIsInteger<typename A::Element> || detail::kDequantizes<Prologue>;
    ProbedKernel kernel{{}, Fusion::kMasked ? "masked matmul" : (quantised ? "quantised matmul" : "matmul")};
    kernel.components = {
        {"arch", NameOf<Chip>()},
        {"policy", NameOf<Policy>(),
         Concat("stages in L1, L0 and L0C: ", Policy::kL1Stages, ", ", Policy::kL0Stages, ", ",
                Policy::kAccumulatorStages, "; unit flag ", Block::Storage::kUnitFlag ? "on" : "off", "; preload ",
                Policy::kPreload ? "on" : "off")},
        tile("L1 tile", "L1Tile", kTiles.l1),
        tile("L0 tile", "L0Tile", kTiles.l0),
        {"A", matrix(A{})},
        {"B", matrix(B{})},
        {"C", matrix(typename Fusion::C{})},
        {"block", "CubeBlock", "as BlockMmad chooses it; sums are " + NameOf<typename Block::Storage::Sum>()}};
    if (!std::is_same_v<Prologue, NoPrologue>) kernel.components.push_back({"prologue", NameOf<Prologue>()});
    AddEpilogue<Fusion>(kernel);
    kernel.components.push_back({"scheduler", NameOf<Scheduler>()});
    kernel.components.push_back({"kernel", "GemmKernel"});
    return kernel;
}

template <class Chip, class T, class Expression, class Out>
ProbedKernel Describe(const ConvolutionKernel<Chip, T, Expression, Out>& /*kernel*/)
{
    ProbedKernel kernel{{}, "convolution"};
    kernel.components = {{"arch", NameOf<Chip>()},
                         {"tiles", "ConvTiling", "the tiling's"},
                         {"images and filter", NameOf<T>()},
                         {"result", NameOf<Out>()},
                         {"block", "CubeBlock", "Load3D unfolds the images into L0A"}};
    AddEpilogue<typename ConvolutionKernel<Chip, T, Expression, Out>::Fusion>(kernel);
    kernel.components.push_back({"scheduler", "ConvTasks"});
    kernel.components.push_back({"kernel", "ConvolutionKernel"});
    return kernel;
}

template <class Chip, class T, class Expression, bool kProjects>
ProbedKernel Describe(const AttentionKernel<Chip, T, Expression, kProjects>& /*kernel*/)
{
    ProbedKernel kernel{{}, "attention"};
    kernel.formula = Speller::Applied("Softmax", Speller(kernel).SpellEach<std::decay_t<Expression>>()) + " v";
    kernel.components = {
        {"arch", NameOf<Chip>()},     {"tiles", "AttentionTiling", "the tiling's"},  {"Q, K and V", NameOf<T>()},
        {"block", "CubeFlash"},       {"epilogue", "OnlineSoftmax", kernel.formula}, {"scheduler", "AttentionTasks"},
        {"kernel", "AttentionKernel"}};
    return kernel;
}

template <class Chip, class Expression, class Neighbour>
ProbedKernel Describe(const ElementwiseKernel<Chip, Expression, Neighbour>& /*kernel*/)
{
    ProbedKernel kernel{{}, "elementwise"};
    kernel.formula = Speller(kernel).Spell<Expression>();
    kernel.components = {{"arch", NameOf<Chip>()},
                         {"tile", "VectorUnit",
                          Concat("up to ", VectorUnit<Chip, Neighbour>::MostElements(Expression::kNeeds), " elements")},
                         {"scheduler", "TileGrid"},
                         {"kernel", "ElementwiseKernel", kernel.formula}};
    return kernel;
}

template <class Chip, class Neighbour, class Op, class... Arguments>
ProbedKernel Describe(const RowwiseKernel<Chip, Neighbour, Op, Arguments...>& /*kernel*/)
{
    constexpr RowRoom kRoom = detail::RoomOf<Op>::kValue;
    ProbedKernel kernel{{}, "row-wise"};
    kernel.formula = Speller::Applied(NameOf<Op>(), Speller(kernel).SpellEach<Arguments...>());
    kernel.customTiles.push_back({"row-wise operation", NameOf<Op>(),
                                  Concat("whole rows; arguments: ", sizeof...(Arguments),
                                         "; temporaries: ", kRoom.temporaries, "; statistics: ", kRoom.statistics)});
    kernel.components = {{"arch", NameOf<Chip>()},
                         {"tile", "Rows"},
                         {"scheduler", "TileGrid"},
                         {"kernel", "RowwiseKernel", kernel.formula}};
    return kernel;
}

} // namespace probe

template <class Kernel>
void Probe(const Kernel& kernel)
{
    // Each core of the block comes here.
    for (const ProbedKernel& seen : ProbedKernels()) {
        if (seen.signature == probe::NameOf<Kernel>()) return;
    }
    ProbedKernels().emplace_back(probe::Describe(kernel)).signature = probe::NameOf<Kernel>();
}

} // namespace kukri::ops
