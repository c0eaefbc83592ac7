#include "kukri/simd/rows.hpp"

#include "kernel_set.hpp"
#include "memory.hpp"

namespace kukri::simd {

void Apply(const RowJob& job)
{
    const int64_t stride = RoundUp(job.cols, 16) + 16;
    auto* scratch = reinterpret_cast<float*>(ThreadScratch(4 * stride * int64_t{sizeof(float)}));
    const auto asFloats = [&](const Elements& row, float* room) {
        if (row.data == nullptr || row.type == DType::Float32) return static_cast<float*>(row.data);
        Load({room, 1, job.cols, job.cols}, row);
        return room;
    };
    ActiveElementwise().rows(job, {{scratch, scratch + stride},
                                   asFloats(job.weight, scratch + 2 * stride),
                                   asFloats(job.bias, scratch + 3 * stride)});
}

void Apply(const RotaryJob& job) { ActiveElementwise().rotate(job); }

} // namespace kukri::simd
