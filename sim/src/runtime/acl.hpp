// What the files of the ACL runtime share.
#pragma once

#include <string>

#include "acl/acl.h"

namespace kukri::sim {

/// Prints a failed call, since many programs ignore return codes, and remembers it. Returns `code`.
aclError Refuse(aclError code, const char* call, const std::string& reason);

/// Refuses `call` unless this thread has set a device.
aclError RequireDevice(const char* call);

/// Refuses `call` unless the thread has a device and `stream` is live.
aclError RequireStream(const char* call, aclrtStream stream);

/// A stream that has faulted runs nothing more until it is synchronised.
bool HasFaulted(aclrtStream stream);
void LeaveFault(aclrtStream stream, aclError code, std::string report);

/// A task of `stream`, as the runtime's own kernels do it: at any alignment.
aclError CopyOnDevice(void* dst, const void* src, size_t bytes, aclrtStream stream);

/// Stores a call's answer, or refuses the call if there is nowhere to put it.
template <class T, class Value>
aclError Answer(const char* call, T* result, const Value& value)
{
    if (result == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, call, "the result pointer is null");
    *result = value;
    return ACL_SUCCESS;
}

void RememberError(aclError code, std::string message);

} // namespace kukri::sim
