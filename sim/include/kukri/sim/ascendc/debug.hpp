// Printing and assertions.
#pragma once

#include <cassert>
#include <cstdio>

#include "kukri/sim/ascendc/tensor.hpp"

namespace kukri::sim {

/// A kernel's printf formats by the type of each argument, not by the width in the format.
struct Printed {
    enum class Kind : uint8_t { Signed, Unsigned, Floating, Pointer };

    template <class T>
    KUKRI_SIM_CALL Printed(const T& value) : bytes(sizeof(std::decay_t<T>))
    {
        if constexpr (std::is_pointer_v<std::decay_t<T>> || std::is_null_pointer_v<T>) {
            kind = Kind::Pointer;
            bits = reinterpret_cast<uint64_t>(std::decay_t<const T>(value));
        } else if constexpr (std::is_floating_point_v<T> || kTypeOf<T> == Type::Half || kTypeOf<T> == Type::BFloat16) {
            kind = Kind::Floating;
            bits = BitsOf(static_cast<double>(value));
        } else {
            kind = std::is_unsigned_v<T> ? Kind::Unsigned : Kind::Signed;
            bits = static_cast<uint64_t>(value);
        }
    }

    Kind kind;
    uint8_t bytes;
    uint64_t bits;
};

KUKRI_SIM_CALL int Print(const char* format, const Printed* arguments, size_t count);
[[noreturn]] KUKRI_SIM_CALL void Abort(const char* condition, const char* format, const Printed* arguments,
                                       size_t count);
KUKRI_SIM_CALL void Dump(const Operand& tensor, uint32_t tag, uint32_t count, const uint32_t* shape, int rank);

template <class... Args>
[[noreturn]] KUKRI_SIM_CALL void FailAssertion(const char* condition, const char* format = "", const Args&... args)
{
    const Printed arguments[] = {args..., 0};
    Abort(condition, format, arguments, sizeof...(Args));
}

#if defined(ASCENDC_DUMP) && ASCENDC_DUMP == 0 && defined(__NPU_ARCH__)
constexpr bool kPrints = false;
#else
constexpr bool kPrints = true;
#endif

} // namespace kukri::sim

namespace AscendC {

/// Host code that uses this namespace lands here too, and gets no prefix.
template <class... Args>
KUKRI_SIM_CALL int printf(const char* format, const Args&... args)
{
    const kukri::sim::Printed arguments[] = {args..., 0};
    return kukri::sim::kPrints ? kukri::sim::Print(format, arguments, sizeof...(Args)) : 0;
}

template <class... Args>
KUKRI_SIM_CALL void PRINTF(const char* format, const Args&... args)
{
    AscendC::printf(format, args...);
}

template <class T, template <class> class Tensor>
KUKRI_SIM_CALL void DumpTensor(const Tensor<T>& tensor, uint32_t tag, uint32_t count, const ShapeInfo& shape = {})
{
    if (kukri::sim::kPrints) kukri::sim::Dump(tensor, tag, count, shape.shape, shape.shapeDim);
}

template <class T, template <class> class Tensor>
KUKRI_SIM_CALL void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t tag, uint32_t offset, uint32_t count)
{
    DumpTensor(tensor[offset], tag, count);
}

[[noreturn]] KUKRI_SIM_CALL void Trap();

// These serve a card's profiler and caches, and change no result.
KUKRI_SIM_CALL inline void PrintTimeStamp(uint32_t /*tag*/) {}
KUKRI_SIM_CALL inline void MetricsProfStart() {}
KUKRI_SIM_CALL inline void MetricsProfStop() {}
KUKRI_SIM_CALL inline void ICachePreLoad(int64_t /*length*/) {}

struct CheckLocalMemoryIAParams {
    uint8_t enableBit = 0;
    uint32_t startAddr = 0, endAddr = 0;
    bool isScalarRead = false, isScalarWrite = false, isVectorRead = false, isVectorWrite = false;
    bool isMteRead = false, isMteWrite = false, isEnable = false;
};
KUKRI_SIM_CALL inline void CheckLocalMemoryIA(const CheckLocalMemoryIAParams& /*params*/) {}

} // namespace AscendC

using AscendC::PRINTF; // NOLINT(misc-unused-using-decls)

#define ascendc_assert(condition, ...) ((condition) ? void() : ::kukri::sim::FailAssertion(#condition, ##__VA_ARGS__))

#ifdef KUKRI_SIM_PASS
#undef assert
#ifdef NDEBUG
#define assert(...) void()
#else
#define assert(...) ascendc_assert(__VA_ARGS__)
#endif
#endif

// These are live only in the vendor's CPU mode.
#ifndef ASSERT
#define ASSERT(...)
#endif
#define ASCENDC_ASSERT(...)
#define ASCENDC_DEBUG_ASSERT(...)
#define KERNEL_LOG(...)
