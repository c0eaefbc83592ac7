// Interprets a chain on as many vectors at a time as the registers hold, which makes the cost of each choice small.
#pragma once

#include "kernels/elementwise.hpp"
#include "kernels/scaling.hpp"

namespace kukri::simd {

template <class Isa>
class ChainLoop {
    using Floats = typename Isa::Floats;
    using M = Functions<Isa>;
    static constexpr int64_t kLanes = Isa::kLanes;
    static constexpr int kWide = 8, kNarrow = 4;

    /// Where a block's vectors lie: side by side, one under another, or it is part of one.
    enum class Shape : uint8_t { Along, Down, Part };

public:
    static void Run(const Chain& chain, const Elements& dst, int64_t rows, int64_t cols, bool streaming)
    {
        if (cols == 0 || ScalingLoop<Isa>::Run(chain, dst, rows, cols, streaming)) return;
        // Short rows, such as those of a transposed product, fill a block only together.
        const int64_t stacked = cols < kWide * kLanes && !streaming ? rows - rows % kWide : 0;
        for (int64_t row = 0; row < stacked; row += kWide) Blocks<kWide, Shape::Down>(chain, dst, row, 0, cols, false);
        for (int64_t row = 0; row < rows; ++row) {
            int64_t col = row < stacked ? cols - cols % kLanes : 0;
            if (streaming) {
                const int64_t bytes =
                    dst.type == DType::Int8 ? 1 : (dst.type == DType::Float16 || dst.type == DType::BFloat16 ? 2 : 4);
                col = Isa::Min(cols, -(reinterpret_cast<uintptr_t>(dst.data) / bytes + row * dst.rowStride) % kLanes);
                if (col > 0) Blocks<1, Shape::Part>(chain, dst, row, 0, col, false);
            }
            if (col < cols) col = Blocks<kWide, Shape::Along>(chain, dst, row, col, cols, streaming);
            if (col < cols) col = Blocks<kNarrow, Shape::Along>(chain, dst, row, col, cols, streaming);
            if (col < cols) col = Blocks<1, Shape::Along>(chain, dst, row, col, cols, streaming);
            if (col < cols) Blocks<1, Shape::Part>(chain, dst, row, col, cols, false);
        }
    }

private:
    /// Does the blocks that fit before `end`, and returns where it stopped.
    template <int kCount, Shape kShape>
    __attribute__((noinline, flatten)) static int64_t Blocks(const Chain& chain, const Elements& dst, int64_t row,
                                                             int64_t col, int64_t end, bool streaming)
    {
        const int64_t lanes = kShape == Shape::Part ? end - col : kLanes;
        const int64_t width = kShape == Shape::Along ? kCount * lanes : lanes;
        for (; col + width <= end; col += width) {
            Floats values[kCount];
            Read<kCount, kShape>(chain.source, row, col, lanes, [&](int i, Floats x) { values[i] = x; });
            for (const Chain::Step* step = chain.steps; step != chain.steps + chain.count; ++step)
                step->isUnary ? Unary(step->unary, values) : Binary<kShape>(*step, row, col, lanes, values);
            Transfer<Isa>::WithFormat(dst.type, [&](auto format) {
                using F = decltype(format);
                char* to = static_cast<char*>(dst.data) + (row * dst.rowStride + col) * F::kBytes;
                const int64_t gap = (kShape == Shape::Down ? dst.rowStride : kLanes) * F::kBytes;
                if (kShape == Shape::Part) return Isa::StoreFirst(to, F::Narrow(values[0]), lanes * F::kBytes);
                if (kShape == Shape::Along && streaming)
                    return Each<kCount>([&](int i) { Isa::Stream(to + i * gap, F::Narrow(values[i])); });
                Each<kCount>([&](int i) { Isa::Store(to + i * gap, F::Narrow(values[i])); });
            });
        }
        return col;
    }

    template <int kCount, class Body>
    static KUKRI_INLINE void Each(const Body& body)
    {
        KUKRI_UNROLL
        for (int i = 0; i < kCount; ++i) body(i);
    }

    template <int kCount, Shape kShape, class Take>
    static KUKRI_INLINE void Read(const Elements& src, int64_t row, int64_t col, int64_t lanes, const Take& take)
    {
        Transfer<Isa>::WithFormat(src.type, [&](auto format) {
            using F = decltype(format);
            const char* from =
                static_cast<const char*>(src.data) + (row * src.rowStride + col * src.colStride) * F::kBytes;
            const int64_t down = kShape == Shape::Down ? src.rowStride : 0;
            if (src.colStride == 0) return Each<kCount>([&](int i) { take(i, M::All(F::Load(from, i * down, 1)[0])); });
            Each<kCount>([&](int i) { take(i, F::Load(from, i * (kShape == Shape::Down ? down : kLanes), lanes)); });
        });
    }

    template <int kCount>
    static KUKRI_INLINE void Unary(UnaryOp op, Floats (&values)[kCount])
    {
        if (op == UnaryOp::Relu) return Each<kCount>([&](int i) { values[i] = M::Relu(values[i]); });
        if (op == UnaryOp::Abs) return Each<kCount>([&](int i) { values[i] = M::Abs(values[i]); });
        // The longer functions need the registers themselves.
        alignas(Floats) float spilled[kCount * kLanes];
        const Tile tile{spilled, 1, kCount * kLanes, kCount * kLanes};
        Each<kCount>([&](int i) { M::Store(spilled + i * kLanes, values[i], kLanes); });
        Elementwise<Isa>::Unary(op, tile, tile);
        Each<kCount>([&](int i) { values[i] = M::Load(spilled + i * kLanes, kLanes); });
    }

    template <Shape kShape, int kCount>
    static KUKRI_INLINE void Binary(const Chain::Step& step, int64_t row, int64_t col, int64_t lanes,
                                    Floats (&values)[kCount])
    {
        const auto combine = [&](const auto& operand) {
            Elementwise<Isa>::WithArithmetic(step.binary, [&](auto function) {
                Each<kCount>([&](int i) { values[i] = function(values[i], operand(i)); });
            });
        };
        if (step.operand.data == nullptr) return combine([number = M::All(step.number)](int /*i*/) { return number; });
        alignas(Floats) float loaded[kCount * kLanes];
        Read<kCount, kShape>(step.operand, row, col, lanes,
                             [&](int i, Floats x) { M::Store(loaded + i * kLanes, x, kLanes); });
        asm("" : "+m"(loaded)); // in registers, it would push the values out
        combine([&](int i) { return M::Load(loaded + i * kLanes, kLanes); });
    }
};

} // namespace kukri::simd
