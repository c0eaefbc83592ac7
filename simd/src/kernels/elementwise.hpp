// The loops over arrays of floats.
#pragma once

#include "kernels/maths.hpp"

namespace kukri::simd {

template <class Isa>
struct Elementwise {
    using Floats = typename Isa::Floats;
    using Shorts = typename Isa::Shorts;
    using M = Maths<Isa>;

    static void Binary(BinaryOp op, float* dst, const float* a, const float* b, int64_t count)
    {
        Combine(op, dst, a, count, [b](int64_t i, int64_t lanes) { return Load<Floats>(b + i, lanes); });
    }

    static void WithScalar(BinaryOp op, float* dst, const float* a, float b, int64_t count)
    {
        Combine(op, dst, a, count, [all = M::All(b)](int64_t /*i*/, int64_t /*lanes*/) { return all; });
    }

    static void Unary(UnaryOp op, float* dst, const float* src, int64_t count)
    {
        const auto map = [&](auto function) {
            Generate(dst, count, [=](int64_t i, int64_t lanes) { return function(Load<Floats>(src + i, lanes)); });
        };
        switch (op) {
            case UnaryOp::Abs: return map([](Floats x) { return M::Abs(x); });
            case UnaryOp::Sqrt: return map([](Floats x) { return M::Sqrt(x); });
            case UnaryOp::Exp: return map([](Floats x) { return M::Exp(x); });
            case UnaryOp::Log: return map([](Floats x) { return M::Log(x); });
        }
    }

    static void Widen(float* dst, const uint16_t* src, DType type, int64_t count)
    {
        Generate(dst, count, [=](int64_t i, int64_t lanes) {
            const auto bits = Load<Shorts>(src + i, lanes);
            return type == DType::Float16 ? Isa::FromHalf(bits) : (Floats)(Isa::ZeroExtend(bits) << 16);
        });
    }

private:
    template <class V, class T>
    static KUKRI_INLINE V Load(const T* src, int64_t lanes)
    {
        return Isa::template LoadFirst<V>(reinterpret_cast<const char*>(src), lanes * sizeof(T));
    }

    template <class Source>
    static KUKRI_INLINE void Generate(float* dst, int64_t count, Source source)
    {
        int64_t i = 0;
        for (; i + Isa::kLanes <= count; i += Isa::kLanes) {
            Isa::Store(reinterpret_cast<char*>(dst + i), source(i, Isa::kLanes));
        }
        if (i < count)
            Isa::StoreFirst(reinterpret_cast<char*>(dst + i), (typename Isa::Words)source(i, count - i),
                            (count - i) * 4);
    }

    template <class Source>
    static KUKRI_INLINE void Combine(BinaryOp op, float* dst, const float* a, int64_t count, Source b)
    {
        const auto map = [&](auto function) {
            Generate(dst, count,
                     [=](int64_t i, int64_t lanes) { return function(Load<Floats>(a + i, lanes), b(i, lanes)); });
        };
        switch (op) {
            case BinaryOp::Add: return map([](Floats x, Floats y) { return x + y; });
            case BinaryOp::Sub: return map([](Floats x, Floats y) { return x - y; });
            case BinaryOp::Mul: return map([](Floats x, Floats y) { return x * y; });
            case BinaryOp::Div: return map([](Floats x, Floats y) { return x / y; });
            case BinaryOp::Max: return map([](Floats x, Floats y) { return M::Max(x, y); });
            case BinaryOp::Min: return map([](Floats x, Floats y) { return M::Min(x, y); });
        }
    }
};

} // namespace kukri::simd
