// Which chip this source file is built for.
//
// KUKRI_ARCH is the chip's __NPU_ARCH__ value. The build defines it, because the vendor's host pass has no
// __NPU_ARCH__ of its own. Without it, only Arch::Cpu is available and no Ascend header is needed.
#pragma once

#ifdef KUKRI_ARCH
#if KUKRI_ARCH != 2201 && KUKRI_ARCH != 3510 && KUKRI_ARCH != 1001
#error "KUKRI_ARCH must be 2201 (Atlas A2 and A3), 3510 (Ascend 950) or 1001 (Ascend 910), or undefined for the CPU"
#endif
#include "kernel_operator.h"
#define KUKRI_DEVICE __aicore__ inline
#define KUKRI_HOST_DEVICE __host__ __aicore__ inline
#else
#define KUKRI_DEVICE inline
#define KUKRI_HOST_DEVICE inline
#ifndef __gm__
#define __gm__
#endif
#endif

// Each kernel starts with this. `kukri design` defines it, to see which kernel a tiling key reaches.
#ifndef KUKRI_PROBE
#define KUKRI_PROBE(kernel)
#endif
