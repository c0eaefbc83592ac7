// What a GEMM's arguments must satisfy on every architecture.
#pragma once

#include <cstdint>

#include "kukri/core/status.hpp"
#include "kukri/gemm/arguments.hpp"

namespace kukri::detail {

/// The bytes of a matrix: `lines` runs of `length` elements, `pitch` elements apart.
class Extent {
public:
    template <class T, class Layout>
    Extent(const char* name, const Tensor<T, Layout>& matrix)
        : name_(name),
          start_(reinterpret_cast<uintptr_t>(matrix.address.pointer)),
          size_(sizeof(T)),
          lines_(std::is_same_v<Layout, RowMajor> ? matrix.Rows() : matrix.Cols()),
          length_(std::is_same_v<Layout, RowMajor> ? matrix.Cols() : matrix.Rows()),
          pitch_(lines_ > 1 ? matrix.layout.pitch : length_)
    {
    }

    Status Check() const
    {
        if (Empty()) return {};
        if (start_ == 0) return Status::Error(name_, " is null");
        if (start_ % size_ != 0)
            return Status::Error(name_, " is not aligned to its element size of ", size_, " bytes");
        if (pitch_ < length_) {
            return Status::Error(name_, "'s leading dimension is ", pitch_, ", less than the ", length_,
                                 " elements that it must span");
        }
        int64_t elements = 0;
        if (__builtin_mul_overflow(lines_, pitch_, &elements) || elements > kMaxElements) {
            return Status::Error(name_, " spans more than 2^56 elements");
        }
        return {};
    }

    /// For an input, which must be valid and apart from the valid `output`.
    Status CheckAgainst(const Extent& output) const
    {
        KUKRI_TRY(Check());
        return Overlaps(output) ? Status::Error(output.name_, " overlaps ", name_) : Status{};
    }

private:
    static constexpr int64_t kMaxElements = int64_t{1} << 56;

    bool Empty() const { return lines_ == 0 || length_ == 0; }
    uintptr_t End() const { return start_ + ((lines_ - 1) * pitch_ + length_) * size_; }

    /// Blocks of one larger matrix may interleave. Other matrices that interleave count as overlapping.
    bool Overlaps(const Extent& other) const
    {
        if (Empty() || other.Empty() || start_ >= other.End() || other.start_ >= End()) return false;
        const int64_t period = other.lines_ > 1 ? other.pitch_ * other.size_ : pitch_ * size_;
        if (lines_ > 1 && pitch_ * size_ != period) return true;
        const int64_t shift = (static_cast<int64_t>(start_ - other.start_) % period + period) % period;
        return shift < other.length_ * other.size_ || shift + length_ * size_ > period;
    }

    const char* name_;
    uintptr_t start_;
    int64_t size_, lines_, length_, pitch_;
};

template <class Arguments>
Status CheckArguments(const Arguments& args)
{
    const GemmShape& shape = args.shape;
    if (shape.m < 0 || shape.n < 0 || shape.k < 0) {
        return Status::Error("M x N x K is ", shape.m, 'x', shape.n, 'x', shape.k, "; no size may be negative");
    }
    if (args.cores < 0) return Status::Error("cores is ", args.cores, "; it must be positive, or 0 for all");
    if (shape.m == 0 || shape.n == 0) return {};
    const Extent c("C", args.MatrixC());
    KUKRI_TRY(c.Check());
    KUKRI_TRY(Extent("A", args.MatrixA()).CheckAgainst(c));
    if constexpr (!Arguments::kPrepacked) {
        KUKRI_TRY(Extent("B", args.MatrixB()).CheckAgainst(c));
    }
    return args.bias.data == nullptr ? Status{} : Extent("the bias", args.BiasRow()).CheckAgainst(c);
}

} // namespace kukri::detail
