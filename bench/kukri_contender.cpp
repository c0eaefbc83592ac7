// Kukri through its front door, argument checks and planning included.
#include "contender.hpp"
#include "kukri/gemm/gemm.hpp"
#include "kukri/simd/isa.hpp"

namespace kukri::bench {
namespace {

template <class T, class OfA, class OfB>
Runner Prepare(const Product& p)
{
    const auto* a = static_cast<const T*>(p.a);
    const auto* b = static_cast<const T*>(p.b);
    auto* c = static_cast<Accumulator<T>*>(p.c);
    const GemmShape shape{p.m, p.n, p.k};
    if (!p.prepacked) {
        using Matmul = Gemm<Arch::Cpu, T, ElementC<Accumulator<T>>, LayoutA<OfA>, LayoutB<OfB>>;
        return [=] { Matmul{}({shape, a, b, c}).ThrowIfFailed(); };
    }
    using Matmul = Gemm<Arch::Cpu, T, ElementC<Accumulator<T>>, LayoutA<OfA>, LayoutB<Prepacked>>;
    return [=, weights = PackedWeights<T>(b, OfB::Dense(p.k, p.n))] {
        Matmul{}({shape, a, &weights, c}).ThrowIfFailed();
    };
}

template <class T>
Runner PrepareFused(const Product& p)
{
    const auto* a = static_cast<const T*>(p.a);
    const auto* b = static_cast<const T*>(p.b);
    auto* c = static_cast<float*>(p.c);
    const GemmShape shape{p.m, p.n, p.k};
    using Activated = Epilogue<decltype(Gelu(acc))>;
    if (!p.prepacked) {
        using Linear = Gemm<Arch::Cpu, T, ElementC<float>, LayoutB<ColumnMajor>, Bias<float>, Activated>;
        return [=] { Linear{}({{shape, a, b, c, p.geluBias}}).ThrowIfFailed(); };
    }
    using Linear = Gemm<Arch::Cpu, T, ElementC<float>, LayoutB<Prepacked>, Bias<float>, Activated>;
    return [=, weights = PackedWeights<T>(b, ColumnMajor::Dense(p.k, p.n))] {
        Linear{}({{shape, a, &weights, c, p.geluBias}}).ThrowIfFailed();
    };
}

Runner PrepareScaled(const Product& p)
{
    const auto* a = static_cast<const int8_t*>(p.a);
    const auto* b = static_cast<const int8_t*>(p.b);
    auto* c = static_cast<float*>(p.c);
    const GemmShape shape{p.m, p.n, p.k};
    const auto scaled = acc * PerRow(p.rowScale, p.m) * PerColumn(p.columnScale, p.n);
    if (!p.prepacked) {
        using Linear = Gemm<Arch::Cpu, int8_t, ElementC<float>, LayoutB<ColumnMajor>, Epilogue<decltype(scaled)>>;
        return [=] { Linear{}({{shape, a, b, c}, scaled}).ThrowIfFailed(); };
    }
    using Linear = Gemm<Arch::Cpu, int8_t, ElementC<float>, LayoutB<Prepacked>, Epilogue<decltype(scaled)>>;
    return [=, weights = PackedWeights<int8_t>(b, ColumnMajor::Dense(p.k, p.n))] {
        Linear{}({{shape, a, &weights, c}, scaled}).ThrowIfFailed();
    };
}

template <class T, class OfB>
Runner PrepareGrouped(const Product& p)
{
    using Experts = Gemm<Arch::Cpu, T, ElementC<Accumulator<T>>, LayoutB<OfB>, Schedule<GroupedByM<>>>;
    const typename Experts::Arguments args{
        {{p.m, p.n, p.k}, static_cast<const T*>(p.a), static_cast<const T*>(p.b), static_cast<Accumulator<T>*>(p.c)},
        {p.groupSizes, p.groups}};
    return [=] { Experts{}(args).ThrowIfFailed(); };
}

template <class T>
Runner Prepare(const Product& p)
{
    if (p.rowScale != nullptr) return PrepareScaled(p);
    if (p.groups > 0) return p.bTransposed ? PrepareGrouped<T, ColumnMajor>(p) : PrepareGrouped<T, RowMajor>(p);
    if constexpr (!std::is_integral_v<T>) {
        if (p.geluBias != nullptr) return PrepareFused<T>(p);
    }
    if (p.aTransposed)
        return p.bTransposed ? Prepare<T, ColumnMajor, ColumnMajor>(p) : Prepare<T, ColumnMajor, RowMajor>(p);
    return p.bTransposed ? Prepare<T, RowMajor, ColumnMajor>(p) : Prepare<T, RowMajor, RowMajor>(p);
}

} // namespace

Library Kukri()
{
    return {"Kukri", simd::ActiveIsa(), [](const Product& p) -> std::vector<Runner> {
                switch (p.type) {
                    case DType::Float32: return {Prepare<float>(p)};
                    case DType::Float16: return {Prepare<half>(p)};
                    case DType::BFloat16: return {Prepare<bfloat16_t>(p)};
                    default: return {Prepare<int8_t>(p)};
                }
            }};
}

} // namespace kukri::bench
