// Reads and amends the object file of a device pass.
#pragma once

#include <string>
#include <vector>

namespace kukri::driver {

/// Fills in each DeviceEntry's `work` from the calls that its code can reach. The object must have a section for
/// each function.
void MarkReachableWork(std::string& object);

/// The device functions that other files may define or call. The rewriter marks them with protected visibility.
std::vector<std::string> LinkedDeviceFunctions(const std::string& object);

} // namespace kukri::driver
