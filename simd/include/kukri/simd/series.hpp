// The approximations behind the maths library, which the CPU and the NPUs share. Polynomials are minimax fits,
// lowest power first.
#pragma once

#include <cstdint>

namespace kukri::simd::series {

/// tanh(x) = x + x^3 P(x^2) below kLimit, where the form with exp cancels.
struct Tanh {
    static constexpr float kLimit = 0.625F;
    static constexpr float kTerms[] = {-0.333332837F, 0.133314908F, -0.0537434854F, 0.0206505414F, -0.00571699115F};
};

/// erf(x) = x P(x^2) below kLimit.
struct Erf {
    static constexpr float kLimit = 0.75F;
    static constexpr float kTerms[] = {1.12837911F,    -0.3761262F,    0.112833932F,
                                       -0.0268354323F, 0.00511597749F, -0.000676106254F};
};

/// The normal distribution's tail beyond a is exp(P(a)), for a from 0 to kLimit, where it has long underflowed.
struct NormalTail {
    static constexpr float kLimit = 16;
    static constexpr float kTerms[] = {-0.693147181F,    -0.79788655F,    -0.318284512F,
                                       -0.0364411138F,   0.00498591084F,  -0.000172119398F,
                                       -9.40520695e-05F, 1.93619344e-05F, -1.26025066e-06F};
};

/// GELU's tanh form is x / (1 + exp(x P(x^2))).
struct GeluTanh {
    static constexpr float kTerms[] = {-1.59576912F, -0.0713548163F};
};

/// sin(r) = r + r^3 P(r^2), for |r| up to pi / 4.
struct Sine {
    static constexpr float kTerms[] = {-0.166666552F, 0.00833215099F, -0.000195135057F};
};

/// cos(r) = P(r^2), likewise.
struct Cosine {
    static constexpr float kTerms[] = {1, -0.5F, 0.0416666232F, -0.00138867134F, 2.4385643e-05F};
};

/// Reduces any float modulo 2 pi with no wider arithmetic. An angle is cut into digits of 22 bits, and each adds its
/// share to a phase that counts 2^-32 turns and so wraps by itself.
struct Phase {
    static constexpr int kDigits = 6;
    static constexpr float kPlaces[] = {1, 0x1p22F, 0x1p44F, 0x1p66F, 0x1p88F, 0x1p110F};
    /// The phase of one unit in each place, as a whole number and a remainder.
    static constexpr int32_t kWhole[] = {683565276, 920970305, 273983473, -64530478, -193114825, 1306267062};
    static constexpr float kRest[] = {-0.423568398F,  0.322750241F, -0.385264874F,
                                      -0.0421620756F, 0.438336879F, 0.161523089F};
    static constexpr float kPerRadian = 683565276.0F;
    static constexpr float kRadians = 1.46291808e-09F;
};

} // namespace kukri::simd::series
