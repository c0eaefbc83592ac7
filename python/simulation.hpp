// A call on the virtual NPU: one at a time, watched as kukri/_watching.py asks, and stopped by Ctrl-C.
#pragma once

#include <nanobind/nanobind.h>

#include <functional>
#include <string>

namespace kukri::python {

/// Runs `execute` without the GIL. It runs again if a signal's handler lets the program go on.
void Simulate(const std::string& op, const std::function<void()>& execute);

void BindProfiles(nanobind::module_& module);

} // namespace kukri::python
