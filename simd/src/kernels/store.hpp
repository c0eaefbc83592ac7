// Turns sums into output values.
#pragma once

#include "kernels/vector.hpp"

namespace kukri::simd {

template <class Arithmetic>
class Storer {
    using Isa = typename Arithmetic::Isa;
    using Sum = typename Arithmetic::Sum;
    using Words = typename Isa::Words;
    static constexpr int64_t kLanes = Isa::kLanes;

public:
    /// An output type known at compile time. Float32 stands for the accumulator's type.
    template <DType kType>
    struct As {
        static constexpr int64_t kBytes = kType == DType::Float32 ? 4 : 2;

        static KUKRI_INLINE auto Convert(Sum sum)
        {
            if constexpr (kType == DType::Float16) {
                return Isa::ToHalf(sum);
            } else if constexpr (kType == DType::BFloat16) {
                return Isa::ToBFloat16(sum);
            } else {
                return (Words)sum;
            }
        }

        static KUKRI_INLINE void Put(char* dst, Sum sum) { Isa::Store(dst, Convert(sum)); }
        static KUKRI_INLINE void PutFirst(char* dst, Sum sum, int64_t lanes)
        {
            Isa::StoreFirst(dst, Convert(sum), lanes * kBytes);
        }
    };

    template <class Body>
    static KUKRI_INLINE void WithType([[maybe_unused]] DType type, const Body& body)
    {
        if constexpr (Arithmetic::kFloat) {
            if (type == DType::Float16) return body(As<DType::Float16>{});
            if (type == DType::BFloat16) return body(As<DType::BFloat16>{});
        }
        body(As<DType::Float32>{});
    }

    static void Store(const Output& out, const char* sums, int64_t pitch, bool transpose, int64_t rows, int64_t cols,
                      const char* bias)
    {
        WithType(out.type, [&](auto as) {
            if (transpose) return Transposed<decltype(as)>(out, sums, pitch, rows, cols, bias);
            Straight<decltype(as)>(out, sums, pitch, rows, cols, bias);
        });
    }

private:
    static KUKRI_INLINE Sum LoadSums(const char* src, int64_t lanes)
    {
        return (Sum)Isa::template LoadFirst<Words>(src, lanes * kWordBytes);
    }

    template <class Out>
    static void Straight(const Output out, const char* sums, int64_t pitch, int64_t rows, int64_t cols,
                         const char* bias)
    {
        for (int64_t row = 0; row < rows; ++row) {
            for (int64_t col = 0; col < cols; col += kLanes) {
                const int64_t lanes = Isa::Min(kLanes, cols - col);
                Sum sum = LoadSums(sums + row * pitch + col * kWordBytes, lanes);
                if (bias != nullptr) sum += LoadSums(bias + col * kWordBytes, lanes);
                Out::PutFirst(out.data + row * out.pitch + col * Out::kBytes, sum, lanes);
            }
        }
    }

    /// Reads whole squares, so `sums` must be padded to whole vectors both ways.
    template <class Out>
    static void Transposed(const Output out, const char* sums, int64_t pitch, int64_t rows, int64_t cols,
                           const char* bias)
    {
        for (int64_t row = 0; row < rows; row += kLanes) {
            for (int64_t col = 0; col < cols; col += kLanes) {
                const int64_t lanes = Isa::Min(kLanes, cols - col);
                Words square[kLanes];
                KUKRI_UNROLL
                for (int64_t i = 0; i < kLanes; ++i) {
                    square[i] = Isa::template Load<Words>(sums + (col + i) * pitch + row * kWordBytes);
                }
                Isa::Transpose(square);
                const Sum term = bias != nullptr ? LoadSums(bias + col * kWordBytes, lanes) : Sum{};
                char* dst = out.data + row * out.pitch + col * Out::kBytes;
                KUKRI_UNROLL
                for (int64_t i = 0; i < kLanes; ++i, dst += out.pitch) {
                    if (row + i == rows) break;
                    __builtin_prefetch(dst + kBandRows * Out::kBytes, 1, 2);
                    Out::PutFirst(dst, (Sum)square[i] + term, lanes);
                }
            }
        }
    }
};

} // namespace kukri::simd
