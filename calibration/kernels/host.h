// The host side of these programs. Only their time matters, so their tensors need no contents.
#pragma once

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "acl/acl.h"
#include "kernel_operator.h"

constexpr bool kOn950 = KUKRI_ARCH == 3510;
constexpr int kCubeCores = kOn950 ? 32 : 24;

/// With MEASURE, as `kukri selftest` builds it for a card, this prints the best of several times.
template <class Launch>
int Run(const Launch& launch)
{
#ifdef MEASURE
    aclrtEvent start = nullptr, end = nullptr;
    aclrtCreateEvent(&start);
    aclrtCreateEvent(&end);
    float best = 1e9F;
    for (int round = 0; round < 3; ++round) {
        aclrtRecordEvent(start, nullptr);
        launch();
        aclrtRecordEvent(end, nullptr);
        float milliseconds = 0;
        if (aclrtSynchronizeStream(nullptr) != ACL_SUCCESS ||
            aclrtEventElapsedTime(&milliseconds, start, end) != ACL_SUCCESS)
            return 1;
        best = std::min(best, milliseconds);
    }
    std::printf("time_us=%f\n", 1e3 * best);
#else
    launch();
#endif
    return 0;
}

inline uint8_t* Allocate(size_t bytes)
{
    void* memory = nullptr;
    aclrtSetDevice(0);
    aclrtMalloc(&memory, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    // As any large upload leaves it: with values that the model does not have.
    aclrtMemset(memory, bytes, 0, bytes);
    return static_cast<uint8_t*>(memory);
}

template <class T>
__aicore__ inline AscendC::GlobalTensor<T> Global(GM_ADDR address, bool bypassesL2 = false)
{
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    if (bypassesL2) tensor.SetL2CacheHint(AscendC::CacheMode::CACHE_MODE_DISABLE);
    return tensor;
}

__aicore__ inline int Least(int a, int b) { return a < b ? a : b; }
