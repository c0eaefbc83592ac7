#include "kukri/simd/numeric.hpp"

#include "kernel_set.hpp"

namespace kukri::simd {

Output RowMajorOutput(void* data, int64_t pitchBytes, DType type)
{
    return {static_cast<char*>(data), pitchBytes, kGroupCols * SizeOf(type), type};
}

void Widen(void* dst, const void* src, DType type, int64_t count)
{
    if (SizeOf(type) == 2)
        return Load({static_cast<float*>(dst), 1, count, count}, {const_cast<void*>(src), type, 0, 1});
    VisitType(type, [&](auto element) {
        using T = decltype(element);
        using Wide = std::conditional_t<std::is_integral_v<T>, int32_t, float>;
        for (int64_t i = 0; i < count; ++i) {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
            static_cast<Wide*>(dst)[i] = static_cast<Wide>(static_cast<const T*>(src)[i]);
        }
    });
}

void Narrow(void* dst, int64_t dstStride, DType type, const void* src, int64_t srcStride, int64_t rows, int64_t cols)
{
    // The float kernels' conversions keep subnormals, unlike those of the bfloat16 instructions.
    const Output out = RowMajorOutput(dst, dstStride * SizeOf(type), type);
    ActiveKernels(DType::Float32)
        .store(out, static_cast<const char*>(src), srcStride * kWordBytes, false, rows, cols, nullptr);
}

} // namespace kukri::simd
