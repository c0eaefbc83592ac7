// Prologue<Dequantize> on an NPU. The hand-off runs backwards: two vector cores each widen half of a step of B into a
// ring, from which the cube fetches it.
#pragma once

#include "kukri/gemm/prologue/cube_prologue.hpp"
#include "kukri/gemm/tiling/workspace.hpp"
#include "kukri/tile/npu/widener.hpp"

namespace kukri::detail {

template <class Q, class Block, class Params>
struct CubePrologue<Dequantize<Q>, Block, Params> : CubePrologue<NoPrologue, Block, Params> {
private:
    using T = typename Block::Storage::T;
    using Widened = VectorToCubeRing<T>;

public:
    using Call = CubeCall<Block, Params>;
    static constexpr bool kNeedsVectorCores = true;

    static int64_t WorkspaceBytes(const Call& call) { return WidenedBytes(call.tile, sizeof(T), call.cores); }

    class Feed : public DirectFeed<typename Block::Params> {
    public:
        KUKRI_DEVICE explicit Feed(const Call& call)
            : DirectFeed<typename Block::Params>(call.operands),
              pitch_(call.tile.k),
              ring_((__gm__ T*)call.forPrologue, call.tile.n * call.tile.k)
        {
        }

        KUKRI_DEVICE void Sum(Block& block, const Task& task, const Task& next) { block.Sum(task, next, *this); }

        template <class Dst>
        KUKRI_DEVICE void FetchB(const Dst& dst, const Task& task, const Step& step)
        {
            const auto slot = ring_.Consume();
            Copy(dst, Tensor<T, ColumnMajor>{{slot.Data()}, {step.depth, task.tile.cols, pitch_}});
        }

    private:
        int64_t pitch_;
        Widened ring_;
    };

    class Supplier {
    public:
        static constexpr int64_t kBytes = Widener<T, Q>::kBytes;

        template <class Plan>
        KUKRI_DEVICE Supplier(const Call& call, Plan& plan)
            : call_(call), widener_(plan), ring_((__gm__ T*)call.forPrologue, call.tile.n * call.tile.k)
        {
        }

        KUKRI_DEVICE void operator()(const Task& task)
        {
            using Core = ThisCore<Arch::Npu>;
            const auto& b = call_.params.b;
            const int64_t k = call_.params.shape.k;
            const int64_t sharers = Core::VectorCount() / Core::Count();
            const int64_t share = CeilDiv(task.tile.cols, sharers);
            const int64_t first = Min(Core::VectorIndex() % sharers * share, task.tile.cols);
            const QuantizedRows<T, Q> rows{b.data.data,   call_.params.MatrixB().layout.pitch,
                                           b.scales.data, b.zeros.data,
                                           b.Groups(k),   b.GroupSize(k)};
            const Steps steps = Block::StepsOf(call_.operands, call_.tile, task);
            for (int64_t i = 0; i < steps.Count(); ++i) {
                const auto slot = ring_.Produce();
                widener_(slot.Data() + first * call_.tile.k, call_.tile.k, rows,
                         {b.RowOf(task, k) + first, steps[i].k, Min(share, task.tile.cols - first), steps[i].depth});
            }
        }

    private:
        const Call& call_;
        Widener<T, Q> widener_;
        Widened ring_;
    };
};

} // namespace kukri::detail
