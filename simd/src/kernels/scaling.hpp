// The chain that dequantises integer sums, x * a * b + c or a part of it, as a loop with no choices in it.
#pragma once

#include "kernels/transfer.hpp"

namespace kukri::simd {

template <class Isa>
class ScalingLoop {
    using Floats = typename Isa::Floats;
    using M = Maths<Isa>;
    template <DType kType>
    using Format = typename Transfer<Isa>::template Format<kType>;

public:
    /// Returns false, and does nothing, if the chain is of another form.
    __attribute__((flatten)) static bool Run(const Chain& chain, const Elements& dst, int64_t rows, int64_t cols,
                                             bool streaming)
    {
        static constexpr float kNeutral[kTerms] = {1, 1, -0.0F};
        Term terms[kTerms];
        int step = 0;
        for (int i = 0; i < kTerms; ++i) {
            terms[i] = {kNeutral + i, 0, 0};
            if (step < chain.count && Fits(chain.steps[step], i + 1 < kTerms ? BinaryOp::Mul : BinaryOp::Add))
                terms[i] = TermOf(chain.steps[step++]);
        }
        const Elements& src = chain.source;
        if (step < chain.count || src.type != DType::Int32 || src.colStride != 1) return false;

        // A plain addition would be fused with the product before it, and round otherwise than any other chain.
        Floats one = M::All(1);
        asm("" : "+m"(one));
        Transfer<Isa>::WithFormat(dst.type, [&](auto format) {
            using F = decltype(format);
            for (int64_t row = 0; row < rows; ++row) {
                const char* from = static_cast<const char*>(src.data) + row * src.rowStride * kWordBytes;
                const Row a(terms[0], row), b(terms[1], row), c(terms[2], row);
                F::StoreRow(static_cast<char*>(dst.data) + row * dst.rowStride * F::kBytes, cols, streaming,
                            [=](int64_t col, int64_t lanes) {
                                const Floats x = Format<DType::Int32>::Load(from, col, lanes);
                                return Isa::MulAdd(c.At(col, lanes), x * a.At(col, lanes) * b.At(col, lanes), one);
                            });
            }
        });
        return true;
    }

private:
    static constexpr int kTerms = 3;

    struct Term {
        const float* data;
        int64_t rowStride, colStride;
    };

    struct Row {
        KUKRI_INLINE Row(const Term& term, int64_t row)
            : data(term.data + row * term.rowStride), same(M::All(*data)), varies(term.colStride != 0)
        {
        }
        KUKRI_INLINE Floats At(int64_t col, int64_t lanes) const { return varies ? M::Load(data + col, lanes) : same; }

        const float* data;
        Floats same;
        bool varies;
    };

    static KUKRI_INLINE bool Fits(const Chain::Step& step, BinaryOp op)
    {
        return !step.isUnary && step.binary == op &&
               (step.operand.data == nullptr || step.operand.type == DType::Float32);
    }

    static KUKRI_INLINE Term TermOf(const Chain::Step& step)
    {
        if (step.operand.data == nullptr) return {&step.number, 0, 0};
        return {static_cast<const float*>(step.operand.data), step.operand.rowStride, step.operand.colStride};
    }
};

} // namespace kukri::simd
