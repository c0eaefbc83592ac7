// Elementwise arithmetic. Floating types go through the SIMD core in float, and round once to their own.
#include "kukri/sim/ascendc/vector/arithmetic.hpp"

#include <cmath>

#include "execute/convert.hpp"
#include "execute/vector/elementwise.hpp"
#include "kukri/simd/elementwise.hpp"

namespace kukri::sim::vec {
namespace {

using simd::BinaryOp;
using simd::UnaryOp;

constexpr TypeSet kRectified = kFloats | TypeSet{Type::Int16};
constexpr TypeSet kShifted = kShorts | kInts;

struct Definition {
    const char* name;
    TypeSet types; // of the sources
};

// In the order of Op.
constexpr Definition kDefinitions[] = {
    {"Exp", kFloats},
    {"Ln", kFloats},
    {"Abs", kFloats},
    {"Sqrt", kFloats},
    {"Rsqrt", kFloats},
    {"Reciprocal", kFloats},
    {"Relu", kFloats | TypeSet{Type::Int32}},
    {"Not", kShorts},
    {"Add", kNumbers},
    {"Sub", kNumbers},
    {"Mul", kNumbers},
    {"Div", kFloats},
    {"Max", kNumbers},
    {"Min", kNumbers},
    {"And", kShorts},
    {"Or", kShorts},
    {"Xor", kShorts},
    {"AddRelu", kRectified},
    {"SubRelu", kRectified},
    {"Adds", kNumbers},
    {"Muls", kNumbers},
    {"Maxs", kNumbers},
    {"Mins", kNumbers},
    {"LeakyRelu", kFloats},
    {"ShiftLeft", kShifted},
    {"ShiftRight", kShifted},
    {"ShiftRight", kShifted},
    {"Axpy", kFloats},
    {"MulAddDst", kFloats},
    {"FusedMulAdd", kFloats},
    {"FusedMulAddRelu", kFloats},
    {"MulCast", {Type::Half}},
    {"AddReluCast", kRectified},
    {"SubReluCast", kRectified},
    {"AddDeqRelu", {Type::Int32}},
};

TypeSet ResultsOf(Op op, Type source)
{
    switch (op) {
        case Op::Axpy:
        case Op::MulAddDst: return {source, Type::Float};
        case Op::MulCast: return kBytes;
        case Op::AddReluCast:
        case Op::SubReluCast: return {source == Type::Float ? Type::Half : Type::Int8};
        case Op::AddDeqRelu: return {Type::Half};
        default: return {source};
    }
}

/// The hardware's tables have 8 bits.
float EstimateReciprocal(float x)
{
    if (x == 0 || !std::isfinite(x)) return 1 / x;
    int exponent = 0;
    const double centre = (std::floor(512 * std::fabs(std::frexp(x, &exponent))) + 0.5) / 512;
    return static_cast<float>(std::copysign(std::ldexp(std::round(256 / centre) / 256, -exponent), x));
}

float EstimateRsqrt(float x)
{
    if (!(x > 0) || std::isinf(x)) return 1 / std::sqrt(x);
    int exponent = 0;
    double centre = (std::floor(256 * std::frexp(x, &exponent)) + 0.5) / 256;
    if (exponent % 2 != 0) {
        centre /= 2;
        ++exponent;
    }
    return static_cast<float>(std::ldexp(std::round(256 / std::sqrt(centre)) / 256, -exponent / 2));
}

class FloatLoop {
public:
    FloatLoop(Core& core, Op op, Type to, Type from, float scalar)
        : core_(core), op_(op), to_(to), from_(from), scalar_(scalar)
    {
    }

    void operator()(char* dst, const char* src0, const char* src1, int64_t count) const
    {
        alignas(64) float scratch[4][kBatch];
        const float* a = WidenFloats(scratch[0], src0, from_, count);
        const float* b = src1 == nullptr ? nullptr : WidenFloats(scratch[1], src1, from_, count);
        const bool fused = op_ >= Op::Axpy && op_ <= Op::FusedMulAddRelu;
        const bool flushes =
            core_.Has(Feature::FlushesSubnormals) && (op_ == Op::Div || (op_ <= Op::Reciprocal && op_ != Op::Abs));
        if (flushes) a = Flushed(scratch[0], a, count);
        if (flushes && b != nullptr) b = Flushed(scratch[1], b, count);
        float* out = to_ == Type::Float && !fused ? reinterpret_cast<float*>(dst) : scratch[2];
        fused ? Fuse(out, a, b, WidenFloats(scratch[3], dst, to_, count), count) : Evaluate(out, a, b, count);
        if (op_ == Op::AddRelu || op_ == Op::SubRelu || op_ == Op::FusedMulAddRelu || op_ == Op::AddReluCast ||
            op_ == Op::SubReluCast) {
            Apply(BinaryOp::Max, out, out, 0.0F, count);
        }
        if (flushes) Flushed(out, out, count);
        if (IsFloating(to_)) return NarrowFloats(core_, dst, to_, out, count);
        for (int64_t i = 0; i < count; ++i)
            dst[i] = to_ == Type::Int8 ? Saturate<int8_t>(std::rint(out[i])) : Saturate<uint8_t>(std::rint(out[i]));
    }

private:
    const float* Flushed(float* out, const float* values, int64_t count) const
    {
        const float least = from_ == Type::Half ? 0x1p-14F : 0x1p-126F;
        for (int64_t i = 0; i < count; ++i) out[i] = std::fabs(values[i]) < least ? values[i] * 0 : values[i];
        return out;
    }

    void Evaluate(float* out, const float* a, const float* b, int64_t count) const
    {
        switch (op_) {
            case Op::Exp: return Apply(UnaryOp::Exp, out, a, count);
            case Op::Ln: return Apply(UnaryOp::Log, out, a, count);
            case Op::Abs: return Apply(UnaryOp::Abs, out, a, count);
            case Op::Sqrt: return Apply(UnaryOp::Sqrt, out, a, count);
            case Op::Rsqrt: return void(std::transform(a, a + count, out, EstimateRsqrt));
            case Op::Reciprocal: return void(std::transform(a, a + count, out, EstimateReciprocal));
            case Op::Relu: return Apply(BinaryOp::Max, out, a, 0.0F, count);
            case Op::Add:
            case Op::AddRelu:
            case Op::AddReluCast: return Apply(BinaryOp::Add, out, a, b, count);
            case Op::Sub:
            case Op::SubRelu:
            case Op::SubReluCast: return Apply(BinaryOp::Sub, out, a, b, count);
            case Op::Div: return Apply(BinaryOp::Div, out, a, b, count);
            case Op::Max: return Apply(BinaryOp::Max, out, a, b, count);
            case Op::Min: return Apply(BinaryOp::Min, out, a, b, count);
            case Op::Adds: return Apply(BinaryOp::Add, out, a, scalar_, count);
            case Op::Muls: return Apply(BinaryOp::Mul, out, a, scalar_, count);
            case Op::Maxs: return Apply(BinaryOp::Max, out, a, scalar_, count);
            case Op::Mins: return Apply(BinaryOp::Min, out, a, scalar_, count);
            case Op::LeakyRelu:
                return void(std::transform(a, a + count, out,
                                           [by = scalar_](float x) { return x * (std::signbit(x) ? by : 1.0F); }));
            default: return Apply(BinaryOp::Mul, out, a, b, count);
        }
    }

    /// The product is rounded before the addition.
    void Fuse(float* out, const float* a, const float* b, const float* old, int64_t count) const
    {
        const bool addsOld = op_ == Op::Axpy || op_ == Op::MulAddDst;
        op_ == Op::Axpy ? Apply(BinaryOp::Mul, out, a, scalar_, count)
                        : Apply(BinaryOp::Mul, out, a, addsOld ? b : old, count);
        if (to_ == Type::Half) {
            char rounded[2 * kBatch];
            NarrowFloats(core_, rounded, to_, out, count);
            WidenFloats(out, rounded, to_, count);
        }
        Apply(BinaryOp::Add, out, out, addsOld ? old : b, count);
    }

    Core& core_;
    Op op_;
    Type to_, from_;
    float scalar_;
};

template <class T>
void IntegerLoop(Op op, char* dst, const char* src0, const char* src1, T scalar, int64_t count)
{
    const auto* a = reinterpret_cast<const T*>(src0);
    const auto* b = reinterpret_cast<const T*>(src1);
    const auto one = [&](auto function) {
        std::transform(a, a + count, reinterpret_cast<T*>(dst),
                       [=](T x) { return static_cast<T>(function(x, scalar)); });
    };
    const auto two = [&](auto function) {
        std::transform(a, a + count, b, reinterpret_cast<T*>(dst),
                       [=](T x, T y) { return static_cast<T>(function(x, y)); });
    };
    const auto add = [](uint32_t x, uint32_t y) { return x + y; };
    const auto subtract = [](uint32_t x, uint32_t y) { return x - y; };
    const auto multiply = [](uint32_t x, uint32_t y) { return x * y; };
    const auto max = [](T x, T y) { return std::max(x, y); };
    const auto min = [](T x, T y) { return std::min(x, y); };
    constexpr uint64_t kSign = std::is_signed_v<T> ? uint64_t{1} << (8 * sizeof(T) - 1) : 0;
    switch (op) {
        case Op::Relu: return one([](T x, T /*unused*/) { return std::max<T>(x, 0); });
        case Op::Not: return one([](T x, T /*unused*/) { return ~x; });
        case Op::Add: return two(add);
        case Op::Sub: return two(subtract);
        case Op::Mul: return two(multiply);
        case Op::Max: return two(max);
        case Op::Min: return two(min);
        case Op::And: return two(std::bit_and<T>());
        case Op::Or: return two(std::bit_or<T>());
        case Op::Xor: return two(std::bit_xor<T>());
        case Op::AddRelu: return two([=](T x, T y) { return std::max<T>(add(x, y), 0); });
        case Op::SubRelu: return two([=](T x, T y) { return std::max<T>(subtract(x, y), 0); });
        case Op::Adds: return one(add);
        case Op::Muls: return one(multiply);
        case Op::Maxs: return one(max);
        case Op::Mins: return one(min);
        case Op::ShiftLeft: return one([](uint64_t x, T n) { return (x & kSign) | (x << n & ~kSign); });
        case Op::ShiftRight: return one([](int64_t x, T n) { return x >> n; });
        case Op::ShiftRightRounded:
            return one([](int64_t x, T n) { return (x >> n) + (kSign != 0 && n > 0 ? x >> (n - 1) & 1 : 0); });
        default:
            for (int64_t i = 0; i < count; ++i)
                dst[i] = static_cast<char>(
                    std::clamp<int64_t>(op == Op::AddReluCast ? int64_t{a[i]} + b[i] : int64_t{a[i]} - b[i], 0, 127));
    }
}

void AddDeqRelu(Core& core, const Elementwise& call)
{
    const float scale = HalfScale(core);
    UseScratch(core);
    call.Run(core, [&](char* dst, const char* a, const char* b, int64_t count) {
        float values[kBatch];
        for (int64_t i = 0; i < count; ++i) {
            values[i] =
                static_cast<float>(static_cast<int32_t>(Load<uint32_t>(a + 4 * i) + Load<uint32_t>(b + 4 * i))) * scale;
        }
        Apply(BinaryOp::Max, values, values, 0.0F, count);
        NarrowFloats(core, dst, Type::Half, values, count);
    });
}

} // namespace

void Compute(Op op, const Operand& dst, const Operand& src0, const Operand& src1, uint64_t scalar,
             const VectorShape& shape)
{
    const Definition& definition = kDefinitions[static_cast<int>(op)];
    Core& core = Enter(definition.name);
    if (!core.OnVector()) return;
    if ((op == Op::And || op == Op::Or) && shape.form == VectorShape::Form::Count && kInts.Has(dst.type)) {
        // The count is still in 16-bit units.
        const auto halved = [](const Operand& operand) {
            return Operand{operand.memory, Type::UInt16, 2, operand.address, operand.anchor, operand.raw};
        };
        return Compute(op, halved(dst), halved(src0), halved(src1), 0, shape);
    }
    core.CheckType("the source", src0, definition.types);
    core.CheckType("dst", dst, ResultsOf(op, src0.type));
    if (op >= Op::ShiftLeft && op <= Op::ShiftRightRounded)
        core.CheckRange("the distance", static_cast<int64_t>(LoadAsFloat(&scalar, src0.type)), 0, WidthOf(src0));

    const bool binary = (op >= Op::Add && op <= Op::SubRelu) || op > Op::Axpy;
    const Lanes lanes(core, shape, std::max(WidthOf(dst), WidthOf(src0)));
    Elementwise call{
        lanes, {core, "dst", dst, lanes, shape.dst}, Stream(core, binary ? "src0" : "src", src0, lanes, shape.src0)};
    if (binary) call.src1.emplace(core, "src1", src1, lanes, shape.src1);
    call.readsDst = op >= Op::Axpy && op <= Op::FusedMulAddRelu;
    call.bitwise = op == Op::Not || op == Op::And || op == Op::Or || op == Op::Xor;
    call.chains = op >= Op::Add && op <= Op::SubRelu && op != Op::Div && !kShorts.Has(dst.type);

    if (op == Op::AddDeqRelu) return AddDeqRelu(core, call);
    if (IsFloating(src0.type)) {
        const FloatLoop loop(core, op, dst.type, src0.type, LoadAsFloat(&scalar, src0.type));
        return call.Run(core, std::cref(loop));
    }
    call.Run(core, [&](char* to, const char* a, const char* b, int64_t count) {
        switch (src0.type) {
            case Type::Int16: return IntegerLoop<int16_t>(op, to, a, b, scalar, count);
            case Type::UInt16: return IntegerLoop<uint16_t>(op, to, a, b, scalar, count);
            case Type::Int32: return IntegerLoop<int32_t>(op, to, a, b, scalar, count);
            default: return IntegerLoop<uint32_t>(op, to, a, b, scalar, count);
        }
    });
}

} // namespace kukri::sim::vec
