// `ThisCore` and `Runtime` for each architecture that this source file can use.
#pragma once

#include "kukri/arch/cpu.hpp"
#ifdef KUKRI_ARCH
#include "kukri/arch/npu/runtime.hpp"
#endif
