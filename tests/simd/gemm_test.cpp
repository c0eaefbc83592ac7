// The CPU product, on every instruction set that this machine runs.
#include "kukri/simd/gemm.hpp"

#include <algorithm>
#include <cmath>

#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"
#include "support/gemm_case.hpp"

namespace kukri::test {
namespace {

constexpr std::pair<DType, DType> kTypePairs[] = {{DType::Float32, DType::Float32},  {DType::Float16, DType::Float16},
                                                  {DType::Float16, DType::Float32},  {DType::BFloat16, DType::BFloat16},
                                                  {DType::BFloat16, DType::Float32}, {DType::Int8, DType::Int32}};

simd::GemmProblem Describe(const GemmData& data)
{
    const GemmCase& p = data.problem;
    const auto matrix = [](const StoredMatrix& stored, bool transposed) {
        return transposed ? simd::MatrixRef{stored.Data(), 1, stored.Ld()}
                          : simd::MatrixRef{stored.Data(), stored.Ld(), 1};
    };
    simd::GemmProblem problem{
        p.m, p.n, p.k, p.input, p.output, matrix(data.a, p.aTransposed), matrix(data.b, p.bTransposed)};
    problem.c = data.c.Data();
    problem.ldc = data.c.Ld();
    problem.bias = p.bias ? data.bias.Data() : nullptr;
    problem.biasType = p.bias.value_or(p.output);
    return problem;
}

testing::AssertionResult Multiplies(const GemmCase& problem, const simd::GemmTuning& tuning = {},
                                    bool prepacked = false)
{
    const GemmData data(problem);
    simd::GemmProblem described = Describe(data);
    std::optional<simd::PackedMatrix> packed;
    if (prepacked) {
        described.packedB = &packed.emplace(problem.input, described.b, problem.k, problem.n);
        described.b = {};
    }
    simd::Gemm(described, tuning);
    return data.Verify();
}

GemmCase RandomCase(std::mt19937& random, int64_t maxExtent, int64_t maxDepth)
{
    GemmCase problem;
    std::tie(problem.input, problem.output) = kTypePairs[random() % std::size(kTypePairs)];
    problem.aTransposed = random() % 2 == 1;
    problem.bTransposed = random() % 2 == 1;
    if (random() % 2 == 1) problem.bias = random() % 2 == 1 ? problem.output : AccumulatorOf(problem.input);
    return RandomShape(problem, random, maxExtent, maxDepth);
}

/// Each input type and transposition of one shape.
std::vector<GemmCase> Variants(int64_t m, int64_t n, int64_t k)
{
    std::vector<GemmCase> cases;
    for (const DType input : {DType::Float32, DType::Float16, DType::BFloat16, DType::Int8}) {
        const DType output = input == DType::Int8 ? DType::Int32 : input;
        for (int layout = 0; layout < 4; ++layout)
            cases.push_back({m, n, k, input, output, layout / 2 == 1, layout % 2 == 1, output});
    }
    return cases;
}

class CpuGemm : public testing::TestWithParam<std::string> {
    void SetUp() override { simd::SetIsa(GetParam()); }
    void TearDown() override
    {
        simd::SetIsa(initial_);
        simd::SetNumThreads(0);
    }
    std::string initial_ = simd::ActiveIsa();
};

TEST_P(CpuGemm, RandomProblems)
{
    std::mt19937 random(1);
    for (int i = 0; i < 500; ++i) ASSERT_TRUE(Multiplies(RandomCase(random, 140, 150)));
}

TEST_P(CpuGemm, RandomBlockingAndThreads)
{
    std::mt19937 random(2);
    simd::SetNumThreads(3);
    for (int i = 0; i < 150; ++i) {
        const auto extent = [&] { return static_cast<int64_t>(random() % 2 * (random() % 100)); };
        const simd::GemmTuning tuning{0, extent(), extent(), extent()};
        ASSERT_TRUE(Multiplies(RandomCase(random, 200, 300), tuning));
    }
}

TEST_P(CpuGemm, PrepackedWeights)
{
    std::mt19937 random(3);
    for (int i = 0; i < 150; ++i) {
        const simd::GemmTuning tuning{0, 0, i % 3 == 0 ? 64 : 0, i % 2 == 0 ? 64 : 0};
        ASSERT_TRUE(Multiplies(RandomCase(random, 160, 260), tuning, true));
    }
}

TEST_P(CpuGemm, ShapesWithTheirOwnPath)
{
    const int64_t shapes[][3] = {
        {1, 4500, 70},  {4500, 1, 70},   {3, 301, 257}, {301, 4, 257}, // dot products, or rows streamed in place
        {7, 37, 800},   {37, 11, 777},   {5, 9, 210},                  // those in several passes
        {2, 4112, 40},  {16, 300, 2100},                               // few rows
        {1, 1, 70001},  {5, 19, 33000},                                // slices of K
        {4300, 17, 40}, {20, 1100, 33},                                // several blocks of rows, of columns
    };
    for (const auto& [m, n, k] : shapes) {
        for (const GemmCase& problem : Variants(m, n, k)) ASSERT_TRUE(Multiplies(problem));
    }
}

TEST_P(CpuGemm, AHugeResultBypassesTheCaches)
{
    constexpr int64_t kRows = 8195, kCols = 1040; // more than 32 MiB
    std::vector<int8_t> a(2 * kRows), b(2 * kCols);
    std::mt19937 random(4);
    for (auto* values : {&a, &b}) std::generate(values->begin(), values->end(), random);
    const std::shared_ptr<char> memory = kHostMemory.allocate(4 * kRows * kCols);
    auto* c = reinterpret_cast<int32_t*>(memory.get());
    simd::Gemm({kRows, kCols, 2, DType::Int8, DType::Int32, {a.data(), 2, 1}, {b.data(), kCols, 1}, nullptr, c, kCols});
    int64_t wrong = 0;
    for (int64_t i = 0; i < kRows; ++i) {
        for (int64_t j = 0; j < kCols; ++j) wrong += c[i * kCols + j] != a[2 * i] * b[j] + a[2 * i + 1] * b[kCols + j];
    }
    EXPECT_EQ(wrong, 0);
}

TEST_P(CpuGemm, OffsetsBeyond32Bits)
{
    for (GemmCase problem : Variants(9, 9, 9)) {
        problem.padA = problem.padB = problem.padC = int64_t{1} << 29;
        ASSERT_TRUE(Multiplies(problem));
    }
}

TEST_P(CpuGemm, RowsWholePagesApart)
{
    for (GemmCase problem : Variants(40, 200, 72)) {
        problem.padA = 4096 - (problem.aTransposed ? problem.m : problem.k);
        ASSERT_TRUE(Multiplies(problem));
    }
}

TEST_P(CpuGemm, BitsDoNotDependOnThreads)
{
    for (const auto& [m, n, k] :
         {std::tuple{70, 200, 600}, {20, 20, 20000}, {1, 900, 900}, {6, 900, 900}, {300, 72, 130}}) {
        for (GemmCase problem : Variants(m, n, k)) {
            if (problem.input == DType::Int8 || problem.aTransposed) continue;
            problem.output = DType::Float32;
            const GemmData data(problem);
            simd::SetNumThreads(1);
            simd::Gemm(Describe(data));
            const std::vector<double> alone = data.c.Values();
            for (const int threads : {2, 5}) {
                simd::SetNumThreads(threads);
                simd::Gemm(Describe(data));
                ASSERT_EQ(data.c.Values(), alone) << problem << " on " << threads << " threads";
            }
        }
    }
}

TEST_P(CpuGemm, Int8ExtremesAreExact)
{
    constexpr int64_t kSide = 20;
    constexpr int64_t kDepth = 131071; // the longest K that cannot overflow
    for (const auto& [left, right] : {std::pair<int8_t, int8_t>{-128, -128}, {127, -128}, {127, 127}}) {
        const std::vector<int8_t> a(kSide * kDepth, left);
        const std::vector<int8_t> b(kSide * kDepth, right);
        for (const int64_t m : {int64_t{1}, kSide}) {
            std::vector<int32_t> c(m * kSide);
            simd::Gemm({m,
                        kSide,
                        kDepth,
                        DType::Int8,
                        DType::Int32,
                        {a.data(), kDepth, 1},
                        {b.data(), 1, kDepth},
                        nullptr,
                        c.data(),
                        kSide});
            EXPECT_EQ(std::count(c.begin(), c.end(), left * right * kDepth), m * kSide);
        }
    }
}

TEST_P(CpuGemm, NanAndInfinityStayInTheirRows)
{
    for (const GemmCase& problem : Variants(7, 21, 33)) {
        if (problem.input == DType::Int8 || problem.aTransposed) continue;
        const GemmData data(problem);
        VisitType(problem.input, [&](auto value) {
            using T = decltype(value);
            if constexpr (!std::is_integral_v<T>) {
                reinterpret_cast<T*>(data.a.Data())[2 * problem.k] = NAN;
                reinterpret_cast<T*>(data.a.Data())[5 * problem.k - 1] = INFINITY;
            }
        });
        simd::Gemm(Describe(data));
        const std::vector<double> c = data.c.Values();
        for (int64_t i = 0; i < problem.m * problem.n; ++i) {
            ASSERT_EQ(std::isnan(c[i]), i / problem.n == 2) << problem;
            ASSERT_EQ(std::isinf(c[i]), i / problem.n == 4) << problem;
        }
    }
}

TEST_P(CpuGemm, WorkingMemoryStaysSmall)
{
    for (const int threads : {1, 64, 1024}) {
        for (const auto& [m, n, k] : {std::tuple{50000, 50000, 50000}, {128, 128, 1 << 30}, {1 << 30, 3, 30000}}) {
            simd::GemmProblem problem{m, n, k, DType::Float16, DType::Float16, {nullptr, k, 1}, {nullptr, n, 1}};
            EXPECT_LT(simd::GemmPlan(problem, {threads}).ScratchBytes(), 64'000'000) << m << 'x' << n << 'x' << k;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Isa, CpuGemm, testing::ValuesIn(simd::AvailableIsas()), [](const auto& isa) {
    std::string name = isa.param;
    std::replace(name.begin(), name.end(), '-', '_');
    return name;
});

TEST(Isa, UnknownNameListsTheChoices)
{
    try {
        simd::SetIsa("mmx");
        FAIL();
    } catch (const std::invalid_argument& error) {
        EXPECT_NE(std::string(error.what()).find("portable"), std::string::npos);
    }
}

#if defined(__aarch64__)
TEST(Isa, ArmHasNeon) { EXPECT_EQ(simd::AvailableIsas().at(1), "neon"); }
#endif

} // namespace
} // namespace kukri::test
