// The built-in types that the vendor's compiler supplies.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kukri/sim/ascendc/qualifiers.hpp"
#include "kukri/simd/small_floats.hpp"

// The __NPU_ARCH__ that this source file is built for, in the host's pass too.
#ifdef KUKRI_ARCH
#define KUKRI_SIM_ARCH KUKRI_ARCH
#else
#define KUKRI_SIM_ARCH 2201
#endif

#ifndef KUKRI_DIALECT_CHECK
using half = kukri::simd::Half;
using bfloat16_t = kukri::simd::BFloat16;

/// Marks what is callable from a kernel. Calls that the optimiser merged would lose their lines.
#ifdef __clang__
#define KUKRI_SIM_CALL __attribute__((nomerge))
#else
#define KUKRI_SIM_CALL
#endif

/// Tells a library that its kernels will run on the virtual NPU.
#define KUKRI_SIM 1

#if KUKRI_SIM_ARCH != 2201
/// A program that names no chip gets the first of the architecture that it was built for.
// NOLINTNEXTLINE(misc-definitions-in-headers)
extern "C" __attribute__((weak, visibility("default"))) const int kukriProgramArch = KUKRI_SIM_ARCH;
#endif
#endif

struct int4b_t {
    int8_t nibble;

    int4b_t() = default;
    KUKRI_SIM_CALL constexpr int4b_t(int32_t value) : nibble(static_cast<int8_t>(value & 0xF)) {}
    KUKRI_SIM_CALL constexpr operator int8_t() const { return static_cast<int8_t>((nibble ^ 8) - 8); }
};

#if KUKRI_SIM_ARCH == 3510
using fp8_e4m3fn_t = kukri::simd::Float8E4M3;
using fp8_e5m2_t = kukri::simd::Float8E5M2;
using fp8_e8m0_t = kukri::simd::Float8E8M0;
using fp4x2_e2m1_t = kukri::simd::Float4x2E2M1;
using fp4x2_e1m2_t = kukri::simd::Float4x2E1M2;
#else
// The other chips lack these types; shared sources only name them.
using fp8_e4m3fn_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e8m0_t = uint8_t;
using fp4x2_e2m1_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
#endif

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum QuantMode_t {
    NoQuant,
    F322F16,
    F322BF16,
    DEQF16,
    VDEQF16,
    QF322B8_PRE,
    VQF322B8_PRE,
    REQ8,
    VREQ8,
    QF322F16_PRE,
    VQF322F16_PRE,
    QF322BF16_PRE,
    VQF322BF16_PRE,
    QF322F32_PRE,
    VQF322F32_PRE,
    QF322FP8_PRE,
    VQF322FP8_PRE,
    QS322BF16_PRE,
    VQS322BF16_PRE
};
enum pad_t { PAD_NONE };
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

enum KernelMetaType : uint8_t {
    KERNEL_TYPE_AIV_ONLY,
    KERNEL_TYPE_AIC_ONLY,
    KERNEL_TYPE_MIX_AIV_1_0,
    KERNEL_TYPE_MIX_AIC_1_0,
    KERNEL_TYPE_MIX_AIC_1_1,
    KERNEL_TYPE_MIX_AIC_1_2,
};

#ifdef KUKRI_SIM_PASS
inline constexpr int32_t g_coreType = KUKRI_SIM_ARCH == 1001 ? 0 : KUKRI_SIM_PASS;
#endif
