// On the CPU, the operations that follow one another on one value become a chain, which the SIMD core runs in registers
// from load to store. The rest of an expression is evaluated tile by tile, as on an NPU.
#pragma once

#include "kukri/epilogue/operators.hpp"
#include "kukri/simd/chain.hpp"

namespace kukri::detail {

template <class Scope>
class CpuChain {
public:
    explicit CpuChain(const Scope& scope)
        : scope_(scope), out_(scope.unit.Result(scope.at.region.rows, scope.at.region.cols))
    {
    }

    /// Computes the tile at the scope's position.
    template <class Node, class T>
    void Store(const Node& node, const Strided<T>& dst)
    {
        Add(node);
        simd::Apply(chain_, Describe(dst), out_.rows, out_.cols, scope_.unit.Streams(dst, out_));
    }

private:
    template <class T>
    static simd::Elements Describe(const Strided<T>& matrix)
    {
        return {(void*)matrix.data, DTypeOf<std::remove_const_t<T>>(), matrix.rowStride, matrix.colStride};
    }
    static simd::Elements Describe(const CpuTile& tile)
    {
        return {tile.address, DType::Float32, tile.pitch, tile.spread ? 0 : 1};
    }

    template <int kCount>
    auto Spare() const
    {
        return scope_.unit.template Spare<kCount>(out_.rows, out_.cols);
    }

    /// Runs the steps so far, and goes on from their result.
    void Flush()
    {
        if (chain_.count == 0) return;
        simd::Apply(chain_, Describe(out_), out_.rows, out_.cols, false);
        chain_.source = Describe(out_);
        chain_.count = 0;
    }

    void Push(const simd::Chain::Step& step)
    {
        if (chain_.count == simd::Chain::kMaxSteps) Flush();
        chain_.steps[chain_.count++] = step;
    }

    /// Memory that a chain can read as it lies, if the node is that.
    template <class Node>
    bool Locate(const Node& /*node*/, simd::Elements& /*place*/) const
    {
        return false;
    }
    template <class T>
    bool Locate(const InputArray<T>& input, simd::Elements& place) const
    {
        place = Describe(input.array.At(scope_.at));
        return place.colStride == 0 || place.colStride == 1;
    }
    template <int kIndex>
    bool Locate(const Product<kIndex>& /*sums*/, simd::Elements& place) const
    {
        place = Describe(scope_.sums.products[kIndex]);
        return true;
    }

    template <class Node>
    void Add(const Node& node)
    {
        if (!Locate(node, chain_.source))
            chain_.source = Describe(Settled<true>(node, scope_, out_, Spare<SettledNeeds<Node>().temporaries>()));
    }

    template <UnaryOp kOp, class X>
    void Add(const Call<FunctionOp<kOp>, X>& call)
    {
        Add(call.arguments.first);
        Push({true, kOp, {}, 0, {}});
    }

    template <BinaryOp kOp, class A, class B>
    void Add(const Call<Arithmetic<kOp>, A, B>& call)
    {
        Add(call.arguments.first);
        Combine(kOp, call.arguments.rest.first);
    }

    template <BinaryOp kOp, class A, class B>
    void Add(const Perhaps<kOp, A, B>& perhaps)
    {
        Add(perhaps.left);
        if (perhaps.right.present) Combine(kOp, perhaps.right.value);
    }

    template <class X>
    void Add(const Call<ActivationOp, X>& call)
    {
        Add(call.arguments.first);
        const Activation& chosen = call.op.chosen;
        const auto unary = [&](UnaryOp op) { Push({true, op, {}, 0, {}}); };
        switch (chosen.function) {
            case Activation::None: return;
            case Activation::Relu: return unary(UnaryOp::Relu);
            case Activation::LeakyRelu: return Combine(BinaryOp::LeakyRelu, Number{chosen.slope});
            case Activation::Gelu: return unary(UnaryOp::Gelu);
            case Activation::GeluTanh: return unary(UnaryOp::GeluTanh);
            case Activation::Silu: return unary(UnaryOp::Silu);
            case Activation::Sigmoid: return unary(UnaryOp::Sigmoid);
            case Activation::Tanh: return unary(UnaryOp::Tanh);
            case Activation::Clamp:
                Combine(BinaryOp::Max, Number{chosen.least});
                return Combine(BinaryOp::Min, Number{chosen.most});
        }
    }

    template <class T, class Value>
    void Add(const Saved<T, Value>& saved)
    {
        Add(saved.value);
        if (!saved.output.present) return;
        Flush();
        simd::Apply(chain_, Describe(saved.output.value.array.At(scope_.at)), out_.rows, out_.cols, false);
    }

    void Combine(BinaryOp op, const Number& number) { Push({false, {}, op, number.value, {}}); }

    template <class Node>
    void Combine(BinaryOp op, const Node& node)
    {
        simd::Elements operand{};
        if (!Locate(node, operand)) {
            Flush(); // an earlier step may read the temporary that this takes
            const auto spare = Spare<Node::kNeeds.temporaries + 1>();
            operand = Describe(node.Evaluate(scope_, Get<0>(spare), Skip<1>(spare)));
        }
        Push({false, {}, op, 0, operand});
    }

    const Scope& scope_;
    const CpuTile out_;
    simd::Chain chain_;
};

/// Computes the tile at the scope's position, and stores it.
template <class Node, class Scope, class T>
KUKRI_DEVICE void StoreTile(const Node& node, const Scope& scope, const Strided<T>& dst)
{
    if constexpr (decltype(scope.unit.Result(0, 0))::kOnCpu) {
        CpuChain<Scope>(scope).Store(node, dst);
    } else {
        scope.unit.Store(dst, EvaluateTile(node, scope));
    }
}

} // namespace kukri::detail
