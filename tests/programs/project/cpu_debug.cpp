// The host program of the vendor's CPU debug mode, which calls a kernel with no ACL.
#include <algorithm>
#include <cstdio>

#include "scale_tiling.h"
#include "tikicpulib.h"

extern "C" __global__ __aicore__ void scale(GM_ADDR x, float factor, ScaleTiling tiling);

int main()
{
    auto* x = static_cast<float*>(AscendC::GmAlloc(32 * sizeof(float)));
    std::fill_n(x, 32, 1);
    AscendC::SetKernelMode(KernelMode::AIV_MODE);
    const ScaleTiling tiling{16, -200};
    ICPU_RUN_KF(scale, 2, reinterpret_cast<uint8_t*>(x), 3.0F, tiling);
    std::puts(std::count(x, x + 32, 3) == 32 ? "ok" : "wrong");
    AscendC::GmFree(x);
}
