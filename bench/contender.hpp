// The libraries that the peer benchmark compares.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "kukri/simd/numeric.hpp"

namespace kukri::bench {

using simd::DType;

/// Row-major and dense. The output is float32, or int32 for int8: the one choice that every library offers.
struct Product {
    int64_t m, n, k;
    DType type;
    bool aTransposed, bTransposed;
    bool prepacked; ///< B may be rearranged before the clock starts
    const void *a, *b;
    void* c;
    const float* geluBias = nullptr; ///< if set, C is GELU(A B + bias), which only Kukri and oneDNN offer
    /// If set, C is float32: the int8 product times these. The rows' are all equal, as oneDNN has fast code for only
    /// one.
    const float *rowScale = nullptr, *columnScale = nullptr;
    /// If set, each group of A's rows has a B of its own.
    const int32_t* groupSizes = nullptr;
    int64_t groups = 0;

    bool IsFused() const { return geluBias != nullptr || rowScale != nullptr; }
};

using Runner = std::function<void()>;

struct Library {
    std::string name, version;
    /// The ways to compute the product, of which the fastest counts. A way that the library lacks may be null.
    std::function<std::vector<Runner>(const Product&)> prepare;
};

Library Kukri();
Library OneDnn();
Library OpenBlas(const std::string& prefix);
Library Mkl(const std::string& prefix);
/// Multiplies groups with one call for each.
Library Looped(const Library& library);

} // namespace kukri::bench
