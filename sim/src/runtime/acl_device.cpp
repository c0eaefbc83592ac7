// Initialisation, the device, contexts, and errors.
#include <atomic>
#include <cstdio>
#include <mutex>
#include <set>
#include <stdexcept>
#include <utility>

#include "kukri/sim/chip.hpp"
#include "runtime/acl.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

enum class Phase { Fresh, Initialized, Finalized };
std::atomic<Phase> phase{Phase::Fresh};

/// There is one device, so a context is only a way for a thread to choose it.
struct Contexts {
    static constexpr uintptr_t kDefault = 1;

    std::mutex mutex;
    std::set<uintptr_t> live{kDefault};
    uintptr_t created = kDefault;
};

Contexts& TheContexts()
{
    static Contexts& contexts = *new Contexts; // outlives the program's static destructors
    return contexts;
}

thread_local int deviceUses = 0;
thread_local uintptr_t context = 0;
thread_local aclError lastError = ACL_SUCCESS;
thread_local std::string lastMessage;

aclError CheckDeviceId(const char* call, int32_t device)
{
    if (device != 0)
        return Refuse(ACL_ERROR_RT_INVALID_DEVICEID, call,
                      Concat("there is no device ", device, "; the virtual NPU is device 0"));
    try {
        CurrentChip();
    } catch (const std::invalid_argument& error) {
        return Refuse(ACL_ERROR_RT_INVALID_DEVICEID, call, error.what());
    }
    return ACL_SUCCESS;
}

} // namespace

void RememberError(aclError code, std::string message)
{
    lastError = code;
    lastMessage = std::move(message);
}

aclError Refuse(aclError code, const char* call, const std::string& reason)
{
    RememberError(code, Concat(call, ": ", reason));
    std::fprintf(stderr, "kukri: %s\n", lastMessage.c_str());
    return code;
}

aclError RequireDevice(const char* call)
{
    if (context != 0) return ACL_SUCCESS;
    return Refuse(ACL_ERROR_RT_CONTEXT_NULL, call, "this thread has no device; call aclrtSetDevice first");
}

} // namespace kukri::sim

using namespace kukri::sim;

aclError aclInit(const char* /*configPath*/)
{
    return phase.exchange(Phase::Initialized) == Phase::Initialized ? ACL_ERROR_REPEAT_INITIALIZE : ACL_SUCCESS;
}

aclError aclFinalize()
{
    return phase.exchange(Phase::Finalized) == Phase::Finalized ? ACL_ERROR_REPEAT_FINALIZE : ACL_SUCCESS;
}

const char* aclGetRecentErrMsg() { return lastMessage.empty() ? nullptr : lastMessage.c_str(); }
aclError aclrtGetLastError(aclrtLastErrLevel /*level*/) { return std::exchange(lastError, ACL_SUCCESS); }

float aclFloat16ToFloat(aclFloat16 value) { return kukri::simd::BitCast<half>(value); }
aclFloat16 aclFloatToFloat16(float value) { return half(value).bits; }

size_t aclDataTypeSize(aclDataType type)
{
    switch (type) {
        case ACL_INT8:
        case ACL_UINT8:
        case ACL_BOOL:
        case ACL_INT4:
        case ACL_UINT1: return 1;
        case ACL_FLOAT16:
        case ACL_BF16:
        case ACL_INT16:
        case ACL_UINT16: return 2;
        case ACL_FLOAT:
        case ACL_INT32:
        case ACL_UINT32:
        case ACL_COMPLEX32: return 4;
        case ACL_DOUBLE:
        case ACL_INT64:
        case ACL_UINT64:
        case ACL_COMPLEX64: return 8;
        case ACL_COMPLEX128: return 16;
        default: return 0;
    }
}

aclError aclrtSetDevice(int32_t device)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    ++deviceUses;
    context = Contexts::kDefault;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    if (deviceUses == 0 || --deviceUses > 0) return ACL_SUCCESS;
    if (context != 0) aclrtSynchronizeDevice();
    context = 0;
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t* device)
{
    // Quietly: programs ask in order to find out.
    return context == 0 ? ACL_ERROR_RT_CONTEXT_NULL : Answer(__func__, device, 0);
}

aclError aclrtGetDeviceCount(uint32_t* count) { return Answer(__func__, count, 1); }
aclError aclrtGetRunMode(aclrtRunMode* mode) { return Answer(__func__, mode, ACL_HOST); }

aclError aclrtGetDeviceInfo(uint32_t device, aclrtDevAttr attribute, int64_t* value)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    return Answer(__func__, value,
                  attribute == ACL_DEV_ATTR_VECTOR_CORE_NUM ? CurrentChip().vectorCores : CurrentChip().cubeCores);
}

aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo info, int64_t* value)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    if (info == ACL_DEVICE_INFO_L2_SIZE) return Answer(__func__, value, CurrentChip().l2Bytes);
    return aclrtGetDeviceInfo(
        device, info == ACL_DEVICE_INFO_VECTOR_CORE_NUM ? ACL_DEV_ATTR_VECTOR_CORE_NUM : ACL_DEV_ATTR_CUBE_CORE_NUM,
        value);
}

const char* aclrtGetSocName()
{
    return CheckDeviceId(__func__, 0) == ACL_SUCCESS ? CurrentChip().soc.c_str() : nullptr;
}

// The address is opaque, and the virtual NPU's flags need none.
aclError aclrtGetHardwareSyncAddr(void** address) { return Answer(__func__, address, &phase); }

aclError rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes)
{
    if (const aclError error = Answer(__func__, bytes, sizeof phase)) return error;
    return Answer(__func__, address, reinterpret_cast<uint64_t>(&phase));
}

aclError aclrtCreateContext(aclrtContext* handle, int32_t device)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    const std::lock_guard lock(TheContexts().mutex);
    if (const aclError error = Answer(__func__, handle, reinterpret_cast<aclrtContext>(TheContexts().created + 1)))
        return error;
    context = ++TheContexts().created;
    TheContexts().live.insert(context);
    return ACL_SUCCESS;
}

aclError aclrtDestroyContext(aclrtContext handle)
{
    const auto doomed = reinterpret_cast<uintptr_t>(handle);
    const std::lock_guard lock(TheContexts().mutex);
    if (doomed == Contexts::kDefault || TheContexts().live.erase(doomed) == 0) {
        return Refuse(ACL_ERROR_RT_PARAM_INVALID, __func__,
                      "the context did not come from aclrtCreateContext, or was already destroyed");
    }
    if (context == doomed) context = deviceUses > 0 ? Contexts::kDefault : 0;
    return ACL_SUCCESS;
}

aclError aclrtSetCurrentContext(aclrtContext handle)
{
    const std::lock_guard lock(TheContexts().mutex);
    if (TheContexts().live.count(reinterpret_cast<uintptr_t>(handle)) == 0) {
        return Refuse(ACL_ERROR_RT_PARAM_INVALID, __func__, "the context was destroyed, or never created");
    }
    context = reinterpret_cast<uintptr_t>(handle);
    return ACL_SUCCESS;
}

aclError aclrtGetCurrentContext(aclrtContext* handle)
{
    return context == 0 ? ACL_ERROR_RT_CONTEXT_NULL : Answer(__func__, handle, reinterpret_cast<aclrtContext>(context));
}
