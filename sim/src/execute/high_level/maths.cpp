// The maths library and the activations.
#include "kukri/sim/high_level/maths.hpp"

#include <string_view>

#include "execute/high_level/formula.hpp"
#include "execute/vector/elementwise.hpp"

namespace kukri::sim::vec {
namespace {

float Sigmoid(float x) { return 1 / (1 + std::exp(-x)); }
float Gelu(float x) { return x * Sigmoid(1.5957691216F * (x + 0.044715F * x * x * x)); }
float Clamp(float x, float limit) { return Max(Min(x, limit), -limit); }

float FasterGeluV2(float x)
{
    const float distance = Min(0.7071F * std::fabs(x), 1.769F) - 1.769F;
    return x * (0.5F + std::copysign(0.5F - 0.1444F * distance * distance, x + 1e-12F));
}

/// The recurrence up to 6, then the asymptotic series; and the reflection formula below 0.
float Digamma(float argument)
{
    double x = argument;
    if (x <= 0)
        return x == std::floor(x) ? (x == 0 ? -1 / argument : NAN)
                                  : static_cast<float>(Digamma(1 - argument) - M_PI / std::tan(M_PI * x));
    double sum = 0;
    for (; x < 6; ++x) sum -= 1 / x;
    const double f = 1 / (x * x);
    return static_cast<float>(sum + std::log(x) - 0.5 / x - f * (1.0 / 12 - f * (1.0 / 120 - f / 252)));
}

/// e^floor(x), times a series in the fraction.
float ExpBySeries(float x, int terms)
{
    if (terms == 0 || !std::isfinite(x)) return std::exp(x);
    double series = 1;
    for (int n = terms; n > 0; --n) series = 1 + series * (x - std::floor(x)) / n;
    return static_cast<float>(std::exp(static_cast<double>(std::floor(x))) * series);
}

using Function = float (*)(float x, float y, float parameter);

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KUKRI_FORMULA(name, ...)                                                                                \
    {                                                                                                           \
#name, [](float x, [[maybe_unused]] float y, [[maybe_unused]] float p) -> float { return __VA_ARGS__; } \
    }

const std::map<std::string_view, Function>& Functions()
{
    static const std::map<std::string_view, Function> functions{
        KUKRI_FORMULA(Sin, std::sin(x)),
        KUKRI_FORMULA(Cos, std::cos(x)),
        KUKRI_FORMULA(Tan, std::tan(x)),
        KUKRI_FORMULA(Asin, std::asin(x)),
        KUKRI_FORMULA(Acos, std::acos(x)),
        KUKRI_FORMULA(Atan, std::atan(x)),
        KUKRI_FORMULA(Sinh, std::sinh(x)),
        KUKRI_FORMULA(Cosh, std::cosh(x)),
        KUKRI_FORMULA(Tanh, std::tanh(Clamp(x, 8.8F))),
        KUKRI_FORMULA(Asinh, std::asinh(x)),
        KUKRI_FORMULA(Acosh, std::acosh(x)),
        KUKRI_FORMULA(Atanh, std::atanh(x)),
        KUKRI_FORMULA(Erf, std::erf(Clamp(x, 3.92F))),
        KUKRI_FORMULA(Erfc, std::erfc(x)),
        KUKRI_FORMULA(Lgamma, std::lgamma(x)),
        KUKRI_FORMULA(Digamma, Digamma(x)),
        KUKRI_FORMULA(Exp, ExpBySeries(x, static_cast<int>(p))),
        KUKRI_FORMULA(Log, std::log(x)),
        KUKRI_FORMULA(Log2, std::log2(x)),
        KUKRI_FORMULA(Log10, std::log10(x)),
        KUKRI_FORMULA(Power, std::pow(x, y)),
        KUKRI_FORMULA(Fmod, std::fmod(x, y)),
        KUKRI_FORMULA(Trunc, std::trunc(x)),
        KUKRI_FORMULA(Frac, x - std::trunc(x)),
        KUKRI_FORMULA(Sign, x > 0 ? 1 : (x < 0 ? -1 : x + 0.0F)),
        KUKRI_FORMULA(Floor, std::floor(x)),
        KUKRI_FORMULA(Ceil, std::ceil(x)),
        KUKRI_FORMULA(Round, std::rint(x)),
        KUKRI_FORMULA(ClampMax, Min(x, y)),
        KUKRI_FORMULA(ClampMin, Max(x, y)),
        KUKRI_FORMULA(Sigmoid, Sigmoid(x)),
        KUKRI_FORMULA(Silu, Sigmoid(x) * x),
        KUKRI_FORMULA(Swish, Sigmoid(y * x) * x),
        KUKRI_FORMULA(Gelu, Gelu(x)),
        KUKRI_FORMULA(FasterGelu, Sigmoid(1.702F * x) * x),
        KUKRI_FORMULA(FasterGeluV2, FasterGeluV2(x)),
        KUKRI_FORMULA(SwiGLU, Sigmoid(p * y) * y * x),
        KUKRI_FORMULA(GeGLU, Gelu(y) * x),
        KUKRI_FORMULA(ReGlu, Max(y, 0) * x),
    };
    return functions;
}

int32_t Power(int32_t base, int32_t exponent)
{
    if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
    uint32_t result = 1;
    for (auto square = static_cast<uint32_t>(base); exponent > 0; exponent /= 2, square *= square)
        result *= exponent % 2 == 0 ? 1 : square;
    return static_cast<int32_t>(result);
}

} // namespace

void Map(const char* function, const Operand& dst, const Input& a, const Input& b, float parameter, const Operand& tmp,
         int64_t count)
{
    Core& core = Enter(function);
    if (!core.OnVector()) return;
    core.CheckType("dst", dst, std::string_view(function) == "ReGlu" ? kFloats | TypeSet{Type::BFloat16} : kFloats);
    const Matrix first = Vector("the first source", a.tensor, count);
    const Matrix second = Vector("the second source", b.tensor, count);
    const Matrix out = Vector("dst", dst, count);
    Formula formula(core, {first, second}, {out}, tmp);
    if (!formula) return;
    Row x = formula.Load(first, 0, a.scalar);
    const Row y = formula.Load(second, 0, b.scalar);
    const Function apply = Functions().at(function);
    for (int64_t i = 0; i < count; ++i) x[i] = apply(x[i], y[i], parameter);
    formula.Store(out, 0, x);
}

void IntegerPower(const Operand& dst, const Operand& a, const Operand& b, int32_t scalar, int64_t count)
{
    Core& core = Enter("Power");
    if (!core.OnVector()) return;
    const Lanes lanes(core, First(count), WidthOf(dst));
    Elementwise call{lanes, {core, "dst", dst, lanes, {}}};
    if (a.memory != Memory::None) call.src0.emplace(core, "the base", a, lanes, Strides{});
    if (b.memory != Memory::None) call.src1.emplace(core, "the exponent", b, lanes, Strides{});
    call.Run(core, [&](char* to, const char* base, const char* exponent, int64_t length) {
        const auto at = [&](const char* values, int64_t i) {
            return values != nullptr ? Load<int32_t>(values + 4 * i) : scalar;
        };
        for (int64_t i = 0; i < length; ++i) Store(to + 4 * i, Power(at(base, i), at(exponent, i)));
    });
}

void Arange(const Operand& dst, uint64_t first, uint64_t step, int64_t count)
{
    Core& core = Enter("Arange");
    if (!core.OnVector()) return;
    core.CheckType("dst", dst, kNumbers);
    core.CheckRange("count", count, 0, INT32_MAX);
    const Matrix out = Vector("dst", dst, count);
    Formula formula(core, {}, {out}, {});
    if (!formula) return;
    Row values(IsFloating(dst.type) ? count : 0);
    for (int64_t i = 0; i < count; ++i) {
        const uint64_t integer = first + i * step;
        IsFloating(dst.type)
            ? void(values[i] = LoadAsFloat(&first, dst.type) + static_cast<float>(i) * LoadAsFloat(&step, dst.type))
            : void(std::memcpy(core.Data(dst) + i * dst.elementBytes, &integer, dst.elementBytes));
    }
    if (IsFloating(dst.type)) formula.Store(out, 0, values);
}

} // namespace kukri::sim::vec
