// Makes stock clang, in CUDA mode, refuse what the vendor's compiler would: a host/device split, address spaces,
// and 16-bit types with no scalar arithmetic. Nothing built with this is ever run.
#pragma once

#include <cstdint>
#include <cstdlib>

#define KUKRI_DIALECT_CHECK 1
#define __CCE__ 1

#define __global__ __attribute__((global))
#define __aicore__ __attribute__((device))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define KUKRI_UNCOUNTED
#define KUKRI_SIM_CALL __host__ __aicore__

#ifdef __CUDA_ARCH__
#define __gm__ __attribute__((address_space(1)))
#define __ubuf__ __attribute__((address_space(6)))
#define __cbuf__ __attribute__((address_space(7), noderef))
#else
#define __gm__
#define __ubuf__
#define __cbuf__
#endif

/// What clang turns <<<blocks, bytes, stream>>> into.
int cudaConfigureCall(uint32_t blocks, const void* bytes = nullptr, void* stream = nullptr);

struct half {
    uint16_t bits;
    half() = default;
    KUKRI_SIM_CALL half(float value);
    KUKRI_SIM_CALL operator float() const;
};

struct bfloat16_t {
    uint16_t bits;
    bfloat16_t() = default;
    bfloat16_t(float value);
    operator float() const;
};
