// A test bench for single instructions: runs code on one core, with direct access to its memories.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <functional>
#include <map>
#include <random>
#include <string>
#include <vector>

#include "acl/acl.h"
#include "kernel_operator.h"
#include "kukri/sim/check.hpp"
#include "kukri/sim/launch.hpp"

namespace kukri::test {

using AscendC::GlobalTensor;
using AscendC::LocalTensor;
using AscendC::TPosition;
using sim::Memory;

/// Returns the report of the kernel's fault, or nothing.
inline std::string RunKernel(const sim::LaunchConfig& config, const std::function<void()>& kernel)
{
    aclrtSetDevice(0);
    testing::internal::CaptureStderr();
    sim::Launch(config, kernel);
    const aclError result = aclrtSynchronizeStream(config.stream);
    std::string report = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(result == ACL_SUCCESS || !report.empty());
    return report;
}

/// The same under the checker, whose warnings and errors it returns.
inline std::string Checked(const sim::LaunchConfig& config, const std::function<void()>& kernel, bool autoSync = true)
{
    const sim::CheckScope scope({autoSync});
    return RunKernel(config, kernel);
}

inline std::string OnCube(const std::function<void()>& kernel) { return RunKernel({sim::kCubeKernel, 1}, kernel); }
inline std::string OnVector(const std::function<void()>& kernel) { return RunKernel({sim::kVectorKernel, 1}, kernel); }

class DeviceBytes {
public:
    explicit DeviceBytes(size_t bytes, bool zeroed = true)
    {
        aclrtSetDevice(0);
        EXPECT_EQ(aclrtMalloc(&data_, bytes, ACL_MEM_MALLOC_HUGE_FIRST), ACL_SUCCESS);
        EXPECT_EQ(aclrtMemset(data_, bytes, 0, zeroed ? bytes : 0), ACL_SUCCESS);
    }
    ~DeviceBytes() { aclrtFree(data_); }
    DeviceBytes(const DeviceBytes&) = delete;
    DeviceBytes& operator=(const DeviceBytes&) = delete;

    template <class T = char>
    T* Data() const
    {
        return static_cast<T*>(data_);
    }

    template <class T>
    GlobalTensor<T> As() const
    {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(Data<T>());
        return tensor;
    }

private:
    void* data_ = nullptr;
};

template <class T>
T* Peek(const LocalTensor<T>& tensor)
{
    return reinterpret_cast<T*>(tensor.GetPhyAddr());
}

/// Integers wrap.
template <class T>
T Narrow(double value)
{
    if constexpr (std::is_integral_v<T>) return static_cast<T>(static_cast<int64_t>(value));
    return static_cast<T>(static_cast<float>(value));
}

/// The gap between 1 and the next value.
template <class T>
constexpr double kEpsilon = std::is_same_v<T, float> ? 0x1p-23 : (std::is_same_v<T, half> ? 0x1p-10 : 0x1p-7);

/// Compares instructions with their formulas. It keeps a model of each memory that a test uses: the test runs the
/// instruction on the core, applies the formula to the model, and `Agrees` compares the two byte for byte. It also
/// holds the instruction to its record: nothing may change outside the footprints that it declared.
class Model : sim::Observer {
public:
    static constexpr int64_t kBytes = 64 * 1024;

    /// Runs `trial(model)` in a kernel, `count` times.
    static void Check(sim::KernelType type, int count, const std::function<void(Model&)>& trial)
    {
        EXPECT_EQ(Run(type, count, trial), "");
    }

    /// The same on a vector core and under the checker, which must find no error in legal instructions.
    static void CheckVector(int count, const std::function<void(Model&)>& trial)
    {
        const sim::CheckScope scope;
        const auto ordered = [&](Model& model) {
            AscendC::InitSocState();
            trial(model);
            AscendC::PipeBarrier<PIPE_ALL>();
        };
        EXPECT_THAT(Run(sim::kVectorKernel, count, ordered), testing::Not(testing::HasSubstr("error: ")));
    }

    int64_t Pick(int64_t low, int64_t high) { return std::uniform_int_distribution<int64_t>(low, high)(random); }

    template <class T>
    struct View {
        T* real;
        T* expected;
        const T* before;
    };

    /// A whole memory, filled with random bytes on first use.
    template <class T>
    std::pair<LocalTensor<T>, View<T>> Local(TPosition position, int64_t offset = 0)
    {
        const int64_t bytes = position == TPosition::C2 || position == TPosition::C2PIPE2GM ? 1024 : kBytes;
        const LocalTensor<uint8_t> whole(position, 0, bytes);
        return {whole[offset].ReinterpretCast<T>(),
                Track<T>(sim::MemoryOf(position, false), reinterpret_cast<char*>(Peek(whole)), bytes, offset)};
    }

    template <class T>
    std::pair<GlobalTensor<T>, View<T>> Global(int64_t offset = 0)
    {
        GlobalTensor<T> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<T*>(global_.Data() + offset));
        return {tensor, Track<T>(Memory::GM, global_.Data(), kBytes, offset)};
    }

    /// Sets an input, before the instruction runs.
    template <class T>
    static void Set(const View<T>& view, int64_t index, T value)
    {
        view.real[index] = view.expected[index] = const_cast<T*>(view.before)[index] = value;
    }

    /// Fills an input with multiples of 1/8, or with whole numbers.
    template <class T>
    void Fill(const View<T>& view, int64_t count, int64_t low = -64, int64_t high = 64)
    {
        for (int64_t i = 0; i < count; ++i)
            Set(view, i, Narrow<T>(static_cast<double>(Pick(low, high)) / (std::is_integral_v<T> ? 1 : 8)));
    }

    /// Expects `value` rounded to T; or anything within `tolerance` of it, relative to a magnitude of at least `floor`.
    template <class T>
    static void Expect(const View<T>& view, int64_t index, double value, double tolerance = 0, double floor = 0)
    {
        const double real = view.real[index];
        const bool near = tolerance > 0 && std::abs(real - value) <= tolerance * std::max(std::abs(value), floor);
        view.expected[index] = near || (std::isnan(real) && std::isnan(value)) ? view.real[index] : Narrow<T>(value);
    }

    std::mt19937_64 random{7};

private:
    struct Tracked {
        char* real;
        std::vector<char> before, expected, declared;
    };

    static std::string Run(sim::KernelType type, int count, const std::function<void(Model&)>& trial)
    {
        Model model;
        const auto kernel = [&] {
            for (int i = 0; i < count && !testing::Test::HasFailure(); ++i) {
                model.memories_.clear();
                trial(model);
                EXPECT_TRUE(model.Agrees()) << "trial " << i;
            }
        };
        return RunKernel({type, 1}, kernel);
    }

    template <class T>
    View<T> Track(Memory memory, char* real, int64_t bytes, int64_t offset)
    {
        const auto [entry, fresh] = memories_.try_emplace(memory);
        Tracked& tracked = entry->second;
        if (fresh) {
            std::generate_n(reinterpret_cast<uint64_t*>(real), bytes / 8, std::ref(random));
            tracked = {real, {real, real + bytes}, {real, real + bytes}, std::vector<char>(bytes)};
        }
        return {reinterpret_cast<T*>(real + offset), reinterpret_cast<T*>(&tracked.expected[offset]),
                reinterpret_cast<const T*>(&tracked.before[offset])};
    }

    void OnInstruction(const sim::CoreId& /*core*/, const sim::Instruction& instruction) override
    {
        for (const sim::Access& access : instruction.accesses) {
            if (!access.write || memories_.count(access.operand.memory) == 0) continue;
            std::vector<char>& declared = memories_[access.operand.memory].declared;
            const uint64_t base = access.operand.memory == Memory::GM ? reinterpret_cast<uint64_t>(global_.Data()) : 0;
            access.footprint.ForEachRun([&](int64_t offset, int64_t bytes) {
                const auto start = static_cast<int64_t>(access.operand.address - base) + offset;
                if (start + bytes <= static_cast<int64_t>(declared.size())) std::fill_n(&declared[start], bytes, 1);
            });
        }
    }

    testing::AssertionResult Agrees() const
    {
        for (const auto& [memory, tracked] : memories_) {
            for (size_t i = 0; i < tracked.expected.size(); ++i) {
                const bool undeclared = tracked.real[i] != tracked.before[i] && tracked.declared[i] == 0;
                if (tracked.real[i] == tracked.expected[i] && !undeclared) continue;
                return testing::AssertionFailure()
                       << "byte " << i << " of memory " << static_cast<int>(memory)
                       << (undeclared ? " changed outside the footprint" : " differs from the formula");
            }
        }
        return testing::AssertionSuccess();
    }

    DeviceBytes global_{kBytes};
    std::map<Memory, Tracked> memories_;
};

constexpr int64_t Up(int64_t a, int64_t b) { return (a + b - 1) / b * b; }

/// Calls `check(T{})` for each type.
template <class... Types, class Check>
void ForTypes(const Check& check)
{
    (check(Types{}), ...);
}

} // namespace kukri::test
