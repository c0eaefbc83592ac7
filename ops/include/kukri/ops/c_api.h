// The catalogue and loaded operators from C, and so from ctypes. docs/projects.md has an example.
#pragma once

#include <stdint.h>

/// Changes with anything in this file, and with `kukri_library`.
#define KUKRI_ABI_VERSION 1
#define KUKRI_MAX_RANK 8

#ifdef __cplusplus
extern "C" {
#endif

/// In the host's memory, at any alignment. Strides count elements. A null `dtype` is an optional input that is absent.
struct kukri_tensor {
    void* data;
    const char* dtype; ///< such as "float16"
    int64_t rank;
    int64_t shape[KUKRI_MAX_RANK], strides[KUKRI_MAX_RANK];
};

struct kukri_call {
    const char* op;
    const char *target, *chip; ///< null for the defaults
    const struct kukri_tensor* inputs;
    int64_t input_count;
    const char* const* attributes; ///< each "name=value"
    int64_t attribute_count;
};

int kukri_abi_version(void);

// These return 0, or else 1 and leave the reason for `kukri_last_error`.

/// Makes the operators of a library known by name.
int kukri_load(const char* path);
/// Describes the outputs as dense, and leaves their `data` alone. `count` is the room for them, and becomes their
/// number.
int kukri_infer(const struct kukri_call* call, struct kukri_tensor* outputs, int64_t* count);
/// Returns when the outputs are written. They may have any strides.
int kukri_run(const struct kukri_call* call, const struct kukri_tensor* outputs, int64_t count);

/// Of this thread.
const char* kukri_last_error(void);

#ifdef __cplusplus
}
#endif
