// The qualifiers and built-in types that the vendor's compiler supplies.
#pragma once

#include <cstdint>

// The dialect check brings its own qualifiers and 16-bit types, which make a compiler refuse what a card would.
#ifndef KUKRI_DIALECT_CHECK
#include "kukri/simd/numeric.hpp"

#define __global__
#define __aicore__
#define __host__
#define __cube__
#define __vector__
#define __mix__(cubeCores, vectorCores)
#define __gm__
#define __forceinline__ inline

using half = kukri::simd::Half;
using bfloat16_t = kukri::simd::BFloat16;

/// Marks what is callable from a kernel.
#define KUKRI_SIM_CALL

/// Tells a library that its kernels will run on the virtual NPU.
#define KUKRI_SIM 1
#endif

// Calls that the optimiser merged would lose their lines.
#ifdef __clang__
#define KUKRI_SIM_ENTRY __attribute__((nomerge)) KUKRI_SIM_CALL
#else
#define KUKRI_SIM_ENTRY KUKRI_SIM_CALL
#endif

#define GM_ADDR __gm__ uint8_t*

struct int4b_t {
    int8_t nibble;

    int4b_t() = default;
    KUKRI_SIM_CALL int4b_t(int32_t value) : nibble(static_cast<int8_t>(value & 0xF)) {}
    KUKRI_SIM_CALL operator int8_t() const { return static_cast<int8_t>((nibble ^ 8) - 8); }
};

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t : int32_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
