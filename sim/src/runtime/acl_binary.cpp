// Loads kernels at run time, and launches them by handle.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <vector>

#include "execute/units.hpp"
#include "kukri/sim/compiled_kernel.hpp"
#include "runtime/acl.hpp"
#include "text.hpp"

using namespace kukri::sim;

namespace {

/// Each argument at its natural alignment.
struct Packed {
    aclrtFuncHandle function;
    std::vector<char> bytes = {};
    size_t count = 0;
};

const KernelDescriptor& KernelOf(aclrtFuncHandle function) { return *static_cast<const KernelDescriptor*>(function); }

aclError Require(const char* call, const void* handle)
{
    return handle != nullptr ? ACL_SUCCESS : Refuse(ACL_ERROR_INVALID_PARAM, call, "a handle or pointer is null");
}

aclError Open(const char* call, const std::string& path, aclrtBinHandle* binary)
{
    void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (library != nullptr) return Answer(call, binary, library);
    return Refuse(ACL_ERROR_INVALID_FILE, call,
                  Concat(dlerror(), "; the virtual NPU loads what kukri cc -shared builds"));
}

} // namespace

aclError aclrtBinaryLoadFromFile(const char* path, aclrtBinaryLoadOptions* /*options*/, aclrtBinHandle* binary)
{
    if (const aclError error = Require(__func__, path)) return error;
    return Open(__func__, path[0] == '/' ? path : Concat("./", path), binary);
}

aclError aclrtBinaryLoadFromData(const void* data, size_t bytes, const aclrtBinaryLoadOptions* /*options*/,
                                 aclrtBinHandle* binary)
{
    if (const aclError error = Require(__func__, data)) return error;
    // It stays open: reports read their lines from it, and the loader tells libraries apart by their paths.
    const int file = memfd_create("kernel", MFD_CLOEXEC);
    if (file < 0 || write(file, data, bytes) != static_cast<ssize_t>(bytes))
        return Refuse(ACL_ERROR_BAD_ALLOC, __func__, "no room for the binary");
    return Open(__func__, Concat("/proc/self/fd/", file), binary);
}

/// The library stays loaded, since findings may yet name its lines.
aclError aclrtBinaryUnLoad(aclrtBinHandle binary) { return Require(__func__, binary); }

aclError aclrtBinaryGetFunction(aclrtBinHandle binary, const char* name, aclrtFuncHandle* function)
{
    if (const aclError error = Require(__func__, name == nullptr ? nullptr : binary)) return error;
    void* descriptor = dlsym(binary, Concat("kukri_kernel_", name).c_str());
    if (descriptor != nullptr) return Answer(__func__, function, descriptor);
    return Refuse(ACL_ERROR_INVALID_PARAM, __func__,
                  Concat("the binary has no kernel ", name, " that is neither a template, overloaded nor static"));
}

aclError aclrtLaunchKernelWithArgsArray(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* /*config*/, void** arguments)
{
    if (const aclError error = Require(__func__, function)) return error;
    KernelOf(function).stage(arguments);
    return LaunchStaged(blocks, 0, stream);
}

aclError aclrtLaunchKernel(aclrtFuncHandle function, uint32_t blocks, const void* arguments, size_t bytes,
                           aclrtStream stream)
{
    if (const aclError error = Require(__func__, function)) return error;
    const KernelDescriptor& kernel = KernelOf(function);
    std::vector<void*> pointers;
    size_t end = 0;
    for (size_t i = 0; i < kernel.count; ++i) {
        const size_t offset = RoundUp(end, kernel.parameters[i].alignment);
        pointers.push_back(const_cast<char*>(static_cast<const char*>(arguments)) + offset);
        end = offset + kernel.parameters[i].bytes;
    }
    if (end > bytes)
        return Refuse(ACL_ERROR_INVALID_PARAM, __func__,
                      Concat(kernel.name, " takes ", end, " bytes of arguments, not ", bytes));
    return aclrtLaunchKernelWithArgsArray(function, blocks, stream, nullptr, pointers.data());
}

aclError aclrtLaunchKernelWithHostArgs(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                       aclrtLaunchKernelCfg* /*config*/, void* arguments, size_t bytes,
                                       aclrtPlaceHolderInfo* /*placeholders*/, size_t count)
{
    if (count > 0)
        return Refuse(ACL_ERROR_API_NOT_SUPPORT, __func__,
                      "the virtual NPU has no placeholders; copy the data to the device");
    return aclrtLaunchKernel(function, blocks, arguments, bytes, stream);
}

aclError aclrtKernelArgsInit(aclrtFuncHandle function, aclrtArgsHandle* arguments)
{
    // ACL has no call that releases one.
    thread_local std::vector<std::unique_ptr<Packed>> made;
    if (const aclError error = Require(__func__, function)) return error;
    return Answer(__func__, arguments, made.emplace_back(std::make_unique<Packed>(Packed{function})).get());
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle arguments, void* value, size_t bytes, aclrtParamHandle* parameter)
{
    if (const aclError error = Require(__func__, value == nullptr ? nullptr : arguments)) return error;
    Packed& packed = *static_cast<Packed*>(arguments);
    const KernelDescriptor& kernel = KernelOf(packed.function);
    if (packed.count == kernel.count || bytes < kernel.parameters[packed.count].bytes) {
        return Refuse(ACL_ERROR_INVALID_PARAM, __func__,
                      Concat("argument ", packed.count + 1, " does not fit a parameter of ", kernel.name));
    }
    const Parameter& type = kernel.parameters[packed.count++];
    packed.bytes.resize(RoundUp(packed.bytes.size(), type.alignment));
    packed.bytes.insert(packed.bytes.end(), static_cast<char*>(value), static_cast<char*>(value) + type.bytes);
    return Answer(__func__, parameter, reinterpret_cast<aclrtParamHandle>(packed.count));
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle arguments) { return Require(__func__, arguments); }

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle function, uint32_t blocks, aclrtStream stream,
                                     aclrtLaunchKernelCfg* /*config*/, aclrtArgsHandle arguments, void* /*reserved*/)
{
    if (const aclError error = Require(__func__, arguments)) return error;
    const std::vector<char>& bytes = static_cast<const Packed*>(arguments)->bytes;
    return aclrtLaunchKernel(function, blocks, bytes.data(), bytes.size(), stream);
}
