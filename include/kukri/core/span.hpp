// The memory that an argument covers, for the checks that the host makes before a launch.
#pragma once

#include <cstdint>
#include <string_view>

#include "kukri/core/status.hpp"
#include "kukri/core/tensor.hpp"

namespace kukri::detail {

/// `lines` runs of `length` elements, `pitch` elements apart.
class Span {
public:
    Span(std::string_view name, uintptr_t start, int64_t elementBytes, int64_t lines, int64_t length, int64_t pitch)
        : name_(name),
          start_(start),
          size_(elementBytes),
          lines_(lines),
          length_(length),
          pitch_(lines > 1 ? pitch : length)
    {
    }

    Span(std::string_view name, uintptr_t start, int64_t elementBytes, const Lines& lines)
        : Span(name, start, elementBytes, lines.count, lines.length, lines.pitch)
    {
    }

    template <class T, class Layout>
    Span(std::string_view name, const Tensor<T, Layout>& matrix)
        : Span(name, reinterpret_cast<uintptr_t>(matrix.address.pointer), sizeof(T), LinesOf(matrix.layout))
    {
    }

    /// All that lies between this and its like, `elements` further on.
    Span Reaching(int64_t elements) const
    {
        if (elements == 0 || Empty() || !Check().Ok()) return *this;
        return {name_, start_, size_, 1, (lines_ - 1) * pitch_ + length_ + elements, 0};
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
    Status CheckAgainst(const Span& output) const
    {
        KUKRI_TRY(Check());
        return Overlaps(output) ? Status::Error(output.name_, " overlaps ", name_) : Status{};
    }

    static constexpr int64_t kMaxElements = int64_t{1} << 56;

private:
    bool Empty() const { return lines_ == 0 || length_ == 0; }
    uintptr_t End() const { return start_ + ((lines_ - 1) * pitch_ + length_) * size_; }

    /// Blocks of one larger matrix may interleave. Other matrices that interleave count as overlapping.
    bool Overlaps(const Span& other) const
    {
        if (Empty() || other.Empty() || start_ >= other.End() || other.start_ >= End()) return false;
        const int64_t period = other.lines_ > 1 ? other.pitch_ * other.size_ : pitch_ * size_;
        if (lines_ > 1 && pitch_ * size_ != period) return true;
        const int64_t shift = (static_cast<int64_t>(start_ - other.start_) % period + period) % period;
        return shift < other.length_ * other.size_ || shift + length_ * size_ > period;
    }

    std::string_view name_;
    uintptr_t start_;
    int64_t size_, lines_, length_, pitch_;
};

} // namespace kukri::detail
