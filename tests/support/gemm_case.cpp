#include "support/gemm_case.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace kukri::test {
namespace {

std::shared_ptr<char> AllocateBeforeUnmappedPage(int64_t bytes)
{
    const int64_t page = sysconf(_SC_PAGESIZE);
    const int64_t usable = (bytes + page - 1) / page * page;
    void* base =
        mmap(nullptr, usable + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (base == MAP_FAILED) throw std::bad_alloc();
    char* end = static_cast<char*>(base) + usable;
    mprotect(end, page, PROT_NONE);
    return {end - bytes, [=](char* /*data*/) { munmap(base, usable + page); }};
}

// Decoded from the formats' definitions, not with the conversions under test.
double DecodeFloat(uint32_t bits, int exponentBits, int fractionBits)
{
    const uint32_t fraction = bits & ((1U << fractionBits) - 1);
    const int exponent = static_cast<int>(bits >> fractionBits & ((1U << exponentBits) - 1));
    const int bias = (1 << (exponentBits - 1)) - 1;
    double magnitude =
        std::ldexp(fraction + (exponent > 0 ? 1U << fractionBits : 0), std::max(exponent, 1) - bias - fractionBits);
    if (exponent == 2 * bias + 1) magnitude = fraction == 0 ? INFINITY : NAN;
    return (bits >> (exponentBits + fractionBits) & 1U) != 0 ? -magnitude : magnitude;
}

double Decode(DType type, const char* src)
{
    uint32_t bits = 0;
    std::memcpy(&bits, src, std::min<size_t>(SizeOf(type), sizeof bits));
    switch (type) {
        case DType::Float32: return DecodeFloat(bits, 8, 23);
        case DType::Float16: return DecodeFloat(bits, 5, 10);
        case DType::BFloat16: return DecodeFloat(bits, 8, 7);
        case DType::Int8: return static_cast<int8_t>(bits);
        default: return static_cast<int32_t>(bits);
    }
}

std::vector<double> Transposed(const std::vector<double>& values, int64_t rows, int64_t cols)
{
    std::vector<double> result(values.size());
    for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < cols; ++j) result[j * rows + i] = values[i * cols + j];
    }
    return result;
}

/// The most that `sum` may be off when `terms` products of total size `magnitude` are added in fp32.
double Tolerance(DType output, double sum, double magnitude, int64_t terms)
{
    // Rounding errors add up like a random walk; the factor leaves room for its tail.
    const double summing = 0x1p-24 * magnitude * (2 + std::min(static_cast<double>(terms), 2 * std::sqrt(terms)));
    switch (output) {
        case DType::Float16: return summing + 0x1p-11 * (std::abs(sum) + summing) + 0x1p-25;
        case DType::BFloat16: return summing + 0x1p-8 * (std::abs(sum) + summing);
        case DType::Float32: return summing;
        default: return 0;
    }
}

} // namespace

const MemorySpace kHostMemory{AllocateBeforeUnmappedPage,
                              [](char* dst, const void* src, int64_t bytes) { std::memcpy(dst, src, bytes); },
                              [](void* dst, const char* src, int64_t bytes) { std::memcpy(dst, src, bytes); }, 0};

std::ostream& operator<<(std::ostream& out, const GemmCase& p)
{
    return out << p.m << 'x' << p.n << 'x' << p.k << ' ' << NameOf(p.input) << "->" << NameOf(p.output) << ' '
               << (p.aTransposed ? 'T' : 'N') << (p.bTransposed ? 'T' : 'N') << " bias "
               << (p.bias ? NameOf(*p.bias) : "none") << " pads " << p.padA << ',' << p.padB << ',' << p.padC
               << " skew " << p.skew;
}

GemmCase RandomShape(GemmCase problem, std::mt19937& random, int64_t maxExtent, int64_t maxDepth)
{
    const auto upTo = [&](int64_t limit) { return std::uniform_int_distribution<int64_t>(0, limit)(random); };
    const auto extent = [&](int64_t limit) {
        switch (upTo(5)) {
            case 0: return upTo(5);
            case 1: return upTo(20);
            case 2: return std::max<int64_t>(0, upTo(limit / 16) * 16 + upTo(2) - 1);
            default: return upTo(limit);
        }
    };
    problem.m = extent(maxExtent);
    problem.n = extent(maxExtent);
    problem.k = extent(maxDepth);
    for (int64_t* pad : {&problem.padA, &problem.padB, &problem.padC}) *pad = upTo(1) * upTo(9);
    problem.skew = upTo(3);
    return problem;
}

StoredMatrix::StoredMatrix(const MemorySpace& space, DType type, int64_t lines, int64_t length, int64_t pad,
                           int64_t skew)
    : space_(space),
      type_(type),
      lines_(length > 0 ? lines : 0),
      length_(length),
      ld_(length + pad),
      lead_(64 + skew * SizeOf(type)),
      bytes_(lead_ + (lines_ > 0 ? (lines_ - 1) * ld_ + length : 0) * SizeOf(type) + space.guardBytes),
      memory_(space.allocate(bytes_))
{
    const std::vector<char> ones(std::max<int64_t>(length * SizeOf(type), 4096), '\xFF');
    for (const auto& [offset, bytes] : Guards()) space.write(memory_.get() + offset, ones.data(), bytes);
    for (int64_t line = 0; line < lines_; ++line) {
        space.write(Data() + line * ld_ * SizeOf(type), ones.data(), length * SizeOf(type));
    }
}

std::vector<std::pair<int64_t, int64_t>> StoredMatrix::Guards() const
{
    std::vector<std::pair<int64_t, int64_t>> guards{{0, lead_}, {bytes_ - space_.guardBytes, space_.guardBytes}};
    const int64_t size = SizeOf(type_);
    for (int64_t line = 0; line + 1 < lines_ && ld_ > length_; ++line) {
        guards.emplace_back(lead_ + (line * ld_ + length_) * size, std::min<int64_t>((ld_ - length_) * size, 256));
    }
    return guards;
}

std::vector<double> StoredMatrix::Randomize(std::mt19937& random, bool wholeNumbers) const
{
    const int64_t size = SizeOf(type_);
    std::vector<char> line(length_ * size);
    for (int64_t i = 0; i < lines_; ++i) {
        VisitType(type_, [&](auto value) {
            using T = decltype(value);
            for (int64_t j = 0; j < length_; ++j) {
                const auto bits = static_cast<int32_t>(random());
                if constexpr (std::is_integral_v<T>) {
                    value = static_cast<T>(bits >> 12);
                } else {
                    value = wholeNumbers ? static_cast<float>(bits % 4) : static_cast<float>(bits) * 0x1p-31F;
                }
                std::memcpy(&line[j * size], &value, size);
            }
        });
        space_.write(Data() + i * ld_ * size, line.data(), length_ * size);
    }
    return Values();
}

std::vector<double> StoredMatrix::Values() const
{
    const int64_t size = SizeOf(type_);
    std::vector<char> line(length_ * size);
    std::vector<double> values;
    values.reserve(lines_ * length_);
    for (int64_t i = 0; i < lines_; ++i) {
        space_.read(line.data(), Data() + i * ld_ * size, length_ * size);
        for (int64_t j = 0; j < length_; ++j) values.push_back(Decode(type_, &line[j * size]));
    }
    return values;
}

bool StoredMatrix::GuardsIntact() const
{
    for (const auto& [offset, bytes] : Guards()) {
        std::vector<char> guard(bytes + 1, '\xFF');
        space_.read(guard.data(), memory_.get() + offset, bytes);
        if (std::count(guard.begin(), guard.end(), '\xFF') != bytes + 1) return false;
    }
    return true;
}

GemmData::GemmData(const GemmCase& p, const MemorySpace& space)
    : problem(p),
      a(space, p.input, p.aTransposed ? p.k : p.m, p.aTransposed ? p.m : p.k, p.padA, p.skew),
      b(space, p.input, p.bTransposed ? p.n : p.k, p.bTransposed ? p.k : p.n, p.padB, p.skew),
      c(space, p.output, p.m, p.n, p.padC, p.skew),
      bias(space, p.bias.value_or(p.output), 1, p.bias ? p.n : 0, 0, p.skew)
{
    std::mt19937 random(p.m * 31 + p.n * 17 + p.k);
    aRows_ = a.Randomize(random, p.wholeNumbers);
    bColumns_ = b.Randomize(random, p.wholeNumbers);
    biasValues_ = bias.Randomize(random, p.wholeNumbers);
    if (p.aTransposed) aRows_ = Transposed(aRows_, p.k, p.m);
    if (!p.bTransposed) bColumns_ = Transposed(bColumns_, p.k, p.n);
}

testing::AssertionResult GemmData::Verify() const
{
    const std::vector<double> result = c.Values();
    const int64_t depth = problem.k;
    for (int64_t i = 0; i < problem.m; ++i) {
        for (int64_t j = 0; j < problem.n; ++j) {
            double sum = problem.bias ? biasValues_[j] : 0;
            double magnitude = std::abs(sum);
            for (int64_t k = 0; k < depth; ++k) {
                const double product = aRows_[i * depth + k] * bColumns_[j * depth + k];
                sum += product;
                magnitude += std::abs(product);
            }
            const double got = result[i * problem.n + j];
            const double tolerance = problem.wholeNumbers ? 0 : Tolerance(problem.output, sum, magnitude, depth);
            if (std::abs(got - sum) <= tolerance) continue;
            return testing::AssertionFailure()
                   << problem << ": C(" << i << ", " << j << ") is " << got << ", not " << sum;
        }
    }
    if (!c.GuardsIntact()) return testing::AssertionFailure() << problem << ": bytes outside C were written";
    return testing::AssertionSuccess();
}

} // namespace kukri::test
