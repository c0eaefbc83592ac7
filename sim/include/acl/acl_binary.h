// Loading kernels at run time. Here a binary is a shared library from `kukri cc -shared`, and its kernels are those
// that are neither templates, overloaded nor static.
#pragma once

#include "acl/acl_base.h"

using aclrtBinHandle = void*;
using aclrtFuncHandle = void*;
using aclrtArgsHandle = void*;
using aclrtParamHandle = void*;

enum aclrtBinaryLoadOptionType { ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD, ACL_RT_BINARY_LOAD_OPT_MAGIC };
enum : uint32_t {
    ACL_RT_BINARY_MAGIC_ELF_AICORE,
    ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE,
    ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE
};

struct aclrtBinaryLoadOption {
    aclrtBinaryLoadOptionType type;
    union {
        uint32_t isLazyLoad, magic;
    } value;
};

struct aclrtBinaryLoadOptions {
    aclrtBinaryLoadOption* options;
    size_t numOpt;
};

struct aclrtLaunchKernelCfg;

struct aclrtPlaceHolderInfo {
    uint32_t addrOffset, dataOffset;
};

extern "C" {

aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* options, aclrtBinHandle* binary);
aclError aclrtBinaryLoadFromData(const void* data, size_t bytes, const aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binary);
aclError aclrtBinaryUnLoad(aclrtBinHandle binary);
aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name, aclrtFuncHandle* function);

aclError aclrtLaunchKernel(aclrtFuncHandle function, uint32_t blocks, const void* arguments, size_t bytes,
                           aclrtStream stream);
aclError aclrtLaunchKernelWithArgsArray(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* config, void** arguments);
/// Placeholders are not supported.
aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* config, void* arguments, size_t bytes,
                                       aclrtPlaceHolderInfo* placeholders, size_t count);

aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments);
aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes, aclrtParamHandle* parameter);
aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments);
aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* config, aclrtArgsHandle arguments, void* reserved);
}
