// The loops over tiles of floats.
#pragma once

#include "kernels/functions.hpp"

namespace kukri::simd {

template <class Isa>
struct Elementwise {
    using Floats = typename Isa::Floats;
    using Words = typename Isa::Words;
    using M = Functions<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes;

    /// Calls map(function) for an operation up to LeakyRelu.
    template <class Body>
    static KUKRI_INLINE void WithArithmetic(BinaryOp op, const Body& map)
    {
        switch (op) {
            case BinaryOp::Add: return map([](Floats x, Floats y) { return x + y; });
            case BinaryOp::Sub: return map([](Floats x, Floats y) { return x - y; });
            case BinaryOp::Mul: return map([](Floats x, Floats y) { return x * y; });
            case BinaryOp::Div: return map([](Floats x, Floats y) { return x / y; });
            case BinaryOp::Max: return map([](Floats x, Floats y) { return M::Max(x, y); });
            case BinaryOp::Min: return map([](Floats x, Floats y) { return M::Min(x, y); });
            default: return map([](Floats x, Floats y) { return x < 0.0F ? x * y : x; });
        }
    }

    static void Binary(BinaryOp op, const Tile& dst, const Tile& a, const Tile& b)
    {
        const auto map = [&](auto function) { Map(function, dst, a, b); };
        switch (op) {
            case BinaryOp::Less: return map([](Floats x, Floats y) { return x < y ? M::All(1) : Floats{}; });
            case BinaryOp::LessEqual: return map([](Floats x, Floats y) { return x <= y ? M::All(1) : Floats{}; });
            case BinaryOp::Equal: return map([](Floats x, Floats y) { return x == y ? M::All(1) : Floats{}; });
            case BinaryOp::Pow: return map([](Floats x, Floats y) { return M::Pow(x, y); });
            default: return WithArithmetic(op, map);
        }
    }

    __attribute__((noinline)) static void Unary(UnaryOp op, const Tile& dst, const Tile& src)
    {
        const auto map = [&](auto function) { Map(function, dst, src); };
        switch (op) {
            case UnaryOp::Abs: return map([](Floats x) { return M::Abs(x); });
            case UnaryOp::Sqrt: return map([](Floats x) { return Isa::Sqrt(x); });
            case UnaryOp::Exp: return map([](Floats x) { return M::Exp(x); });
            case UnaryOp::Log: return map([](Floats x) { return M::Log(x); });
            case UnaryOp::Copy: return map([](Floats x) { return x; });
            case UnaryOp::Round: return map([](Floats x) { return M::Round(x); });
            case UnaryOp::Relu: return map([](Floats x) { return M::Relu(x); });
            case UnaryOp::Rsqrt: return map([](Floats x) { return 1.0F / Isa::Sqrt(x); });
            case UnaryOp::Tanh: return map([](Floats x) { return M::Tanh(x); });
            case UnaryOp::Sigmoid: return map([](Floats x) { return M::Sigmoid(x); });
            case UnaryOp::Erf: return map([](Floats x) { return M::Erf(x); });
            case UnaryOp::Sin: return map([](Floats x) { return M::Sine(x, 0); });
            case UnaryOp::Cos: return map([](Floats x) { return M::Sine(x, 1); });
            case UnaryOp::Gelu: return map([](Floats x) { return M::Gelu(x); });
            case UnaryOp::GeluTanh: return map([](Floats x) { return M::GeluTanh(x); });
            case UnaryOp::Silu: return map([](Floats x) { return M::Silu(x); });
        }
    }

    static void Select(const Tile& dst, const Tile& condition, const Tile& a, const Tile& b)
    {
        Map([](Floats test, Floats x, Floats y) { return test != 0.0F ? x : y; }, dst, condition, a, b);
    }

    static void KeepWhere(const Tile& dst, const Tile& src, const uint8_t* bits, int64_t bytesPerRow)
    {
        const Words places = (Words{} + 1U) << (Words)M::LaneNumbers();
        for (int64_t row = 0; row < dst.rows; ++row, bits += bytesPerRow) {
            Generate(
                dst.data + row * dst.pitch, dst.cols,
                [&](int64_t col, int64_t lanes, Floats x) {
                    const uint32_t word = bits[col / 8] >> col % 8 | (lanes > 8 ? bits[col / 8 + 1] << 8 : 0);
                    return (places & word) != 0U ? x : Floats{};
                },
                Source(src, row).Reader());
        }
    }

    static void Reduce(Reduction op, float* dst, const Tile& src)
    {
        for (int64_t row = 0; row < src.rows; ++row) {
            const Source source(src, row);
            const auto x = source.Reader();
            dst[row] = op == Reduction::Sum ? M::Fold(src.cols, 0, x, [](Floats a, Floats b) { return a + b; })
                                            : M::Fold(src.cols, -__builtin_inff(), x,
                                                      [](Floats a, Floats b) { return M::Larger(a, b); });
        }
    }

private:
    static constexpr int kAbreast = Isa::kRegisters / 8;

    /// One row of an operand. A spread one reads the same vector throughout, so that the loops need no branch.
    class Source {
    public:
        KUKRI_INLINE Source(const Tile& tile, int64_t row)
            : data_(tile.data + row * tile.pitch), step_(tile.spread ? 0 : -1)
        {
            if (!tile.spread) return;
            M::Store(same_, M::All(*data_), kLanes);
            data_ = same_;
        }
        Source(const Source&) = delete;

        KUKRI_INLINE auto Reader() const
        {
            return [data = data_, step = step_](int64_t col, int64_t lanes) {
                return M::Load(data + (col & step), lanes);
            };
        }

    private:
        const float* data_;
        int64_t step_;
        alignas(Floats) float same_[kLanes];
    };

    template <class Function, class... Sources>
    static KUKRI_INLINE void Generate(float* dst, int64_t count, Function function, Sources... sources)
    {
        int64_t i = 0;
        // A function is one long dependency, so several vectors are computed side by side.
        for (; i + kAbreast * kLanes <= count; i += kAbreast * kLanes) {
            Floats results[kAbreast];
            KUKRI_UNROLL
            for (int v = 0; v < kAbreast; ++v)
                results[v] = function(i + v * kLanes, kLanes, sources(i + v * kLanes, kLanes)...);
            KUKRI_UNROLL
            for (int v = 0; v < kAbreast; ++v) M::Store(dst + i + v * kLanes, results[v], kLanes);
        }
        for (; i < count; i += kLanes) {
            const int64_t lanes = Isa::Min(kLanes, count - i);
            M::Store(dst + i, function(i, lanes, sources(i, lanes)...), lanes);
        }
    }

    template <class Function, class... Tiles>
    KUKRI_INTERLEAVED static void Map(Function function, const Tile& dst, const Tiles&... sources)
    {
        const bool oneRun =
            dst.pitch == dst.cols && ((sources.spread ? sources.pitch == 0 : sources.pitch == dst.cols) && ...);
        const int64_t rows = oneRun ? Isa::Min(dst.rows, 1) : dst.rows;
        const int64_t cols = oneRun ? dst.rows * dst.cols : dst.cols;
        for (int64_t row = 0; row < rows; ++row) {
            Generate(
                dst.data + row * dst.pitch, cols, [=](int64_t, int64_t, auto... x) { return function(x...); },
                Source(sources, row).Reader()...);
        }
    }
};

} // namespace kukri::simd
