// Launches the kernel through a wrapper function and through ACLRT_LAUNCH_KERNEL, or from the library that it is given.
#include "../language/host.h"
#include "aclrtlaunch_scale.h"
#include "scale_tiling.h"

void scale_do(uint32_t blocks, void* stream, uint8_t* x, float factor, ScaleTiling tiling);

int main(int argc, char** argv)
{
    const Buffer<float> x(std::vector<float>(32, 1));
    ScaleTiling tiling{16, -200};
    float factor = 5;
    scale_do(2, nullptr, x.data, 2, tiling);
    REQUIRE(ACLRT_LAUNCH_KERNEL(scale)(2, nullptr, x.data, 3, &tiling) == ACL_SUCCESS);
    if (argc > 1) {
        aclrtBinHandle binary = nullptr;
        aclrtFuncHandle function = nullptr;
        aclrtArgsHandle arguments = nullptr;
        aclrtParamHandle parameter = nullptr;
        uint8_t* data = x.data;
        REQUIRE(aclrtBinaryLoadFromFile(argv[1], nullptr, &binary) == ACL_SUCCESS);
        REQUIRE(aclrtBinaryGetFunction(binary, "scale", &function) == ACL_SUCCESS);
        aclrtKernelArgsInit(function, &arguments);
        aclrtKernelArgsAppend(arguments, &data, sizeof data, &parameter);
        aclrtKernelArgsAppend(arguments, &factor, sizeof factor, &parameter);
        aclrtKernelArgsAppend(arguments, &tiling, sizeof tiling, &parameter);
        aclrtKernelArgsFinalize(arguments);
        REQUIRE(aclrtLaunchKernelWithConfig(function, 2, nullptr, nullptr, arguments, nullptr) == ACL_SUCCESS);
    }
    REQUIRE(x.Get() == std::vector<float>(32, argc > 1 ? 6 * factor : 6));
    std::puts("ok");
}
