// Tensors as front ends pass them: type, shape and strides known only at run time.
#pragma once

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "kukri/simd/numeric.hpp"

namespace kukri::ops {

using simd::DType;
using Dims = std::vector<int64_t>;

/// The caller's mistakes. Python raises the exceptions of the same names.
struct TypeError : std::invalid_argument {
    using invalid_argument::invalid_argument;
};
struct ValueError : std::invalid_argument {
    using invalid_argument::invalid_argument;
};
struct MemoryError : std::runtime_error {
    using runtime_error::runtime_error;
};

/// Takes NumPy's names, and fp32, fp16 and bf16. Anything else is a TypeError about `owner` that names the way out.
DType ParseDType(std::string_view name, std::string_view owner);

/// As Python prints it: "(3, 4)".
std::string Format(const Dims& shape);

struct TensorDesc {
    DType type = DType::Float32;
    Dims shape;
    Dims strides; ///< in elements; zero and negative ones are allowed

    /// Row-major. Throws MemoryError if the size does not fit 62 bits.
    static TensorDesc Dense(DType type, Dims shape);

    int64_t Elements() const;
    /// Of a dense copy.
    int64_t Bytes() const { return Elements() * SizeOf(type); }
    /// From the first element to the end of the last, if no stride is negative.
    int64_t SpanBytes() const;
    bool IsDense() const;
};

struct TensorRef {
    TensorDesc desc;
    void* data = nullptr;

    double At(int64_t offset) const;
};

/// A tensor with memory of its own, uninitialised.
struct HostTensor : TensorRef {
    explicit HostTensor(TensorDesc description);

private:
    std::shared_ptr<void> memory_;
};

/// For new memory: first touching it takes several times less on huge pages, so large arrays ask for them, as in NumPy.
void AdviseHugePages(void* data, int64_t bytes);

/// A dense copy, in `source`'s own type or in its accumulator's.
HostTensor DenseCopy(const TensorRef& source, DType type);

/// Throws MemoryError, naming `purpose`, unless the machine (and its container) can spare that many bytes.
void RequireMemory(double bytes, std::string_view purpose);

} // namespace kukri::ops
