// Initialisation, the device, and errors.
#include <atomic>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "kukri/sim/chip.hpp"
#include "runtime/acl.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

enum class Phase { Fresh, Initialized, Finalized };
std::atomic<Phase> phase{Phase::Fresh};

thread_local int deviceUses = 0;
thread_local aclError lastError = ACL_SUCCESS;
thread_local std::string lastMessage;

aclError CheckDeviceId(const char* call, int32_t device)
{
    if (device == 0) return ACL_SUCCESS;
    return Refuse(ACL_ERROR_RT_INVALID_DEVICEID, call,
                  Concat("there is no device ", device, "; the virtual NPU is device 0"));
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
    if (deviceUses > 0) return ACL_SUCCESS;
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

aclError aclrtSetDevice(int32_t device)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    try {
        CurrentChip();
    } catch (const std::invalid_argument& error) {
        return Refuse(ACL_ERROR_RT_INVALID_DEVICEID, __func__, error.what());
    }
    ++deviceUses;
    return ACL_SUCCESS;
}

aclError aclrtResetDevice(int32_t device)
{
    if (const aclError error = CheckDeviceId(__func__, device)) return error;
    if (deviceUses > 0) --deviceUses;
    return ACL_SUCCESS;
}

aclError aclrtGetDevice(int32_t* device)
{
    if (device == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the result pointer is null");
    if (deviceUses == 0) return ACL_ERROR_RT_CONTEXT_NULL; // quietly: programs ask in order to find out
    *device = 0;
    return ACL_SUCCESS;
}

aclError aclrtGetDeviceCount(uint32_t* count)
{
    if (count == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the result pointer is null");
    *count = 1;
    return ACL_SUCCESS;
}
