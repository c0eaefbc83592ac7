// What the files of the ACL runtime share.
#pragma once

#include <string>

#include "acl/acl.h"

namespace kukri::sim {

/// Prints a failed call, since many programs ignore return codes, and remembers it. Returns `code`.
aclError Refuse(aclError code, const char* call, const std::string& reason);

/// Refuses `call` unless this thread has set a device.
aclError RequireDevice(const char* call);

void RememberError(aclError code, std::string message);

} // namespace kukri::sim
