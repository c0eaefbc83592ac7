// Matchers for the checker's reports, and tensors for small kernels.
#pragma once

#include "sim/bench.hpp"

namespace kukri::test {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr sim::LaunchConfig kOneVector{sim::kVectorKernel, 1}, kTwoVectors{sim::kVectorKernel, 2};
constexpr sim::LaunchConfig kOneCube{sim::kCubeKernel, 1}, kOneGroup{sim::kMixedKernel, 1};
constexpr bool kNoAutoSync = false;

/// The report's errors are all of this kind, and it has the text.
MATCHER_P2(IsError, kind, text, "")
{
    const std::string& report = arg;
    const std::string label = std::string(": error: ") + kind + ": ";
    for (size_t at = report.find(": error: "); at != std::string::npos; at = report.find(": error: ", at + 1)) {
        if (report.compare(at, label.size(), label) != 0) return false;
    }
    return report.find(label) != std::string::npos && report.find(text) != std::string::npos;
}

inline auto IsWarning(const std::string& text)
{
    return AllOf(HasSubstr(": warning: "), HasSubstr(text), Not(HasSubstr("error")));
}
inline auto NamesLine(int line) { return HasSubstr("_test.cpp:" + std::to_string(line) + ": "); }

template <class T = float>
LocalTensor<T> Ub(uint32_t address, uint32_t count = 64)
{
    return {TPosition::VECCALC, address, count};
}

template <AscendC::HardEvent kEvent>
void Pass()
{
    AscendC::SetFlag<kEvent>(0);
    AscendC::WaitFlag<kEvent>(0);
}

inline void Drain() { AscendC::PipeBarrier<PIPE_ALL>(); }

/// A tensor of ones that every pipe may use.
template <class T = float>
LocalTensor<T> Ones(uint32_t address, uint32_t count = 64)
{
    AscendC::Duplicate(Ub<T>(address, count), T(1), count);
    Drain();
    return Ub<T>(address, count);
}

template <class T>
void CleanLine(const GlobalTensor<T>& tensor)
{
    AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::SINGLE_CACHE_LINE>(tensor);
}

/// Leaves a product of ones in L0C, with only the M pipe still at work.
inline LocalTensor<float> Multiply(uint16_t m, uint16_t n, uint8_t unitFlag = 0, bool accumulates = false)
{
    const LocalTensor<half> a(TPosition::A2, 0, 1024), b(TPosition::B2, 0, 1024);
    const LocalTensor<float> c(TPosition::CO1, 0, 4096);
    if (!accumulates) {
        for (const LocalTensor<half>& operand : {a, b})
            AscendC::Fill(operand, AscendC::InitConstValueParams<half>(1, 4, 0, 1.0F));
        Pass<AscendC::HardEvent::MTE1_M>();
    }
    AscendC::Mmad(c, a, b, AscendC::MmadParams(m, n, 16, unitFlag, false, !accumulates));
    return c;
}

} // namespace kukri::test
