// The host side of these programs. They run with --timing-only, so their tensors need no contents.
#pragma once

#include <cstdlib>

#include "acl/acl.h"
#include "kernel_operator.h"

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
