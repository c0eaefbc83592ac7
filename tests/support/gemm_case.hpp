// A GEMM problem with random data and its fp64 answer, independent of everything that it tests.
//
// All bytes around and between the rows of a matrix are 0xFF, a NaN in every floating-point type. Reading one
// spoils the result, and writing one is noticed.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <ostream>
#include <random>
#include <vector>

#include <gtest/gtest.h>

#include "kukri/simd/numeric.hpp"

namespace kukri::test {

using simd::DType;

/// Where a test's matrices live.
struct MemorySpace {
    std::shared_ptr<char> (*allocate)(int64_t bytes);
    void (*write)(char* dst, const void* src, int64_t bytes);
    void (*read)(void* dst, const char* src, int64_t bytes);
    int64_t guardBytes; // after the last element
};

/// Ordinary memory that ends at an unmapped page, so that reading past a matrix crashes.
extern const MemorySpace kHostMemory;

struct GemmCase {
    int64_t m = 0, n = 0, k = 0;
    DType input = DType::Float32;
    DType output = DType::Float32;
    bool aTransposed = false, bTransposed = false;
    std::optional<DType> bias = std::nullopt;
    int64_t padA = 0, padB = 0, padC = 0; // what each leading dimension has beyond its minimum
    int64_t skew = 0;                     // elements between an allocation's start and its matrix
    bool wholeNumbers = false;            // small integers, so that the result is exact
};

std::ostream& operator<<(std::ostream& out, const GemmCase& problem);

/// Draws awkward sizes, paddings and a skew into `problem`.
GemmCase RandomShape(GemmCase problem, std::mt19937& random, int64_t maxExtent, int64_t maxDepth);

class StoredMatrix {
public:
    StoredMatrix(const MemorySpace& space, DType type, int64_t lines, int64_t length, int64_t pad, int64_t skew);

    char* Data() const { return memory_.get() + lead_; }
    int64_t Ld() const { return ld_; }

    /// Stores random values, and returns them line by line.
    std::vector<double> Randomize(std::mt19937& random, bool wholeNumbers) const;
    std::vector<double> Values() const;
    bool GuardsIntact() const;

private:
    /// The stretches of 0xFF, as (offset, bytes). A huge gap has them only at its start.
    std::vector<std::pair<int64_t, int64_t>> Guards() const;

    const MemorySpace& space_;
    DType type_;
    int64_t lines_, length_, ld_, lead_, bytes_;
    std::shared_ptr<char> memory_;
};

class GemmData {
public:
    explicit GemmData(const GemmCase& problem, const MemorySpace& space = kHostMemory);

    /// Compares C with the fp64 product, and looks at the bytes around it.
    testing::AssertionResult Verify() const;

    const GemmCase problem;
    const StoredMatrix a, b, c, bias;

private:
    std::vector<double> aRows_, bColumns_, biasValues_;
};

} // namespace kukri::test
