// The entry points that MindSpore's `ops.Custom(..., func_type="aot")` calls. docs/mindspore.md has their protocol.
#pragma once

#include "kukri/ops/library.hpp"

namespace kukri::ops {

/// Dense tensors: the inputs, and then the outputs.
struct AotTensors {
    int count;
    void** data;
    const int* ranks;
    int64_t** shapes;
    const char** dtypes;
};

/// Runs `op` of a library, or of the catalogue if that is null. Returns 0, or prints the reason and returns 1.
int RunAot(const LibraryContents* library, const char* op, const AotTensors& tensors);

} // namespace kukri::ops

/// Defines NAME_aot. MindSpore also passes a stream and an object of its own, which are not needed.
#define KUKRI_AOT_ENTRY(name, library, op)                                                                     \
    extern "C" __attribute__((visibility("default"))) int name##_aot(int count, void** data, const int* ranks, \
                                                                     int64_t** shapes, const char** dtypes)    \
    {                                                                                                          \
        return ::kukri::ops::RunAot(library, op, {count, data, ranks, shapes, dtypes});                        \
    }
