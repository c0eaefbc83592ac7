// A convolution on an NPU: GEMM's main loop, with a feed that brings a patch of the image into L1 and leaves the
// unfolding to the load into L0A. The images are NHWC, whose rows the fetch turns into NC1HWC0.
#pragma once

#include "kukri/conv/cube_plan.hpp"
#include "kukri/gemm/block/block_epilogue.hpp"
#include "kukri/gemm/block/block_mmad.hpp"
#include "kukri/tile/npu/image_load.hpp"

namespace kukri::detail {

/// The patches have two slots at the top of L1, which the block's ring guards in place of its own slots for A.
template <class T, class Arguments>
class PatchFeed {
public:
    KUKRI_DEVICE PatchFeed(const Arguments& args, const ConvCubePlan& plan) : args_(args), plan_(plan) {}

    template <class Slot>
    KUKRI_DEVICE void FetchA(const Slot& /*unused*/, const Task& task, const Step& step)
    {
        const Patch patch = PatchOf(task, step, fetched_);
        const ConvShape& shape = plan_.shape;
        const int64_t rows = patch.unfolded.down.extent, cols = patch.unfolded.across.extent;
        const int64_t channels =
            Min(patch.unfolded.channels, Min(plan_.bundles.channels, shape.channels - task.offsets.a) - patch.channel);
        const Tensor<T, zN<T>, Memory::L1> dst{patch.unfolded.image, {rows * cols, channels, rows * cols}};
        const Tensor<const T, RowMajor> image{{args_.x.data + task.outer[3] * shape.InPixels() * shape.channels},
                                              RowMajor::Dense(shape.InPixels(), shape.channels)};
        const int64_t together = cols == shape.width.extent ? rows : 1;
        for (int64_t row = 0; row < rows && cols > 0; row += together) {
            Copy(dst.Tile({row * cols, 0, together * cols, channels}),
                 image.Tile({patch.pixel + row * shape.width.extent, task.offsets.a + patch.channel, together * cols,
                             channels}));
        }
    }

    template <class Slot>
    KUKRI_DEVICE Unfolded<T> PlaceOfA(const Slot& /*unused*/, const Task& task, const Step& step) const
    {
        return PatchOf(task, step, used_).unfolded;
    }

    template <class Dst>
    KUKRI_DEVICE void FetchB(const Dst& dst, const Task& task, const Step& step) const
    {
        const Tensor<const T, ColumnMajor> filter{{args_.filter.data},
                                                  {task.depth, plan_.shape.outChannels, plan_.bundles.pitch}};
        Copy(dst, filter.Tile({step.k, task.tile.col, step.depth, task.tile.cols}));
    }

    KUKRI_DEVICE bool HasBias(const Task& /*task*/) const { return args_.bias.data != nullptr; }

    template <class Dst>
    KUKRI_DEVICE void FetchBias(const Dst& dst, const Task& task) const
    {
        Copy(dst,
             args_.bias.template As<RowMajor>(1, plan_.shape.outChannels).Tile({0, task.tile.col, 1, task.tile.cols}));
    }

private:
    struct Patch {
        Unfolded<T> unfolded;
        int64_t pixel, channel; ///< its corner in the image, and in the bundle
    };

    KUKRI_DEVICE Patch PatchOf(const Task& task, const Step& step, int& turn) const
    {
        const ConvShape& shape = plan_.shape;
        const int64_t y = task.tile.row / plan_.outWidth, x = task.tile.row - y * plan_.outWidth;
        const bool wholeRows = plan_.cols == plan_.outWidth;
        const int64_t c0 = plan_.bundles.c0, unit = plan_.bundles.taps * c0, first = step.k / unit;
        const int64_t end = Arch::Npu::Capacity(Memory::L1) - turn * plan_.patchBytes;
        turn = 1 - turn;
        return {{{end - plan_.patchBytes, end},
                 shape.height.Part(y, wholeRows ? task.tile.rows / plan_.outWidth : 1),
                 wholeRows ? shape.width : shape.width.Part(x, task.tile.rows),
                 (CeilDiv(step.k + step.depth, unit) - first) * c0,
                 0,
                 step.k - first * unit},
                shape.height.Start(y) * shape.width.extent + shape.width.Start(x),
                first * c0};
    }

    const Arguments& args_;
    const ConvCubePlan& plan_;
    int fetched_ = 0;
    mutable int used_ = 0;
};

/// The filter is packed, x is NHWC whatever the result's layout, and the workspace holds the rings.
template <class T, class Fusion, class Arguments>
struct CubeConvKernel {
    using Params = Arguments;

    KUKRI_DEVICE void operator()(const Params& args) const
    {
        const ConvCubePlan plan(args.shape, args.tiling, sizeof(T));
        ConvTasks tasks(plan, args.tiling.channels, Core::Index(), Core::Count());
        Handover ring((__gm__ Sum*)args.workspace.data, plan.tile.m * plan.tile.n);
        if (Core::HasMatrixUnit()) return Multiply(args, plan, tasks, ring);
        if (HandsOver(args.shape)) Finish(args, plan, tasks, ring);
    }

    KUKRI_HOST_DEVICE static bool HandsOver(const ConvShape& shape) { return !kStoreSuffices || !shape.ChannelsLast(); }

private:
    using Core = ThisCore<Arch::Npu>;
    using Sum = Accumulator<T>;
    using Handover = CubeToVectorRing<Sum>;
    using Block = BlockMmad<Arch::Npu, MainLoop<>, RuntimeTiles, L0Tile<0, 0, 0>, Matrix<T>, Matrix<T, ColumnMajor>,
                            Matrix<Sum>, Sum>;
    static constexpr bool kStoreSuffices = Fusion::template kStoreSuffices<Sum>;

    KUKRI_DEVICE static void Multiply(const Params& args, const ConvCubePlan& plan, ConvTasks& tasks, Handover& ring)
    {
        typename Block::Params product{};
        product.tiling = {plan.tile, {plan.tile.m, plan.tile.n, plan.slice}};
        Block block(product, plan.tile);
        PatchFeed<T, Arguments> feed(args, plan);
        for (Task task = tasks.Next(), next; task; task = next) {
            next = tasks.Next();
            block.Sum(task, next, feed);
            if (HandsOver(args.shape)) {
                const auto slot = ring.Produce();
                block.Store(Tensor<Sum, RowMajor>{{slot.Data()}, {task.tile.rows, task.tile.cols, plan.tile.n}});
            } else if constexpr (kStoreSuffices) {
                auto dst = args.MatrixC().Tile(task.tile);
                dst.address = dst.address + task.offsets.c;
                block.Store(dst, Fusion::kRelu);
            }
        }
    }

    /// Each vector core takes half of a tile's rows in the result. For NCHW it reads the sums transposed.
    KUKRI_DEVICE static void Finish(const Params& args, const ConvCubePlan& plan, ConvTasks& tasks, Handover& ring)
    {
        using Epilogue = BlockEpilogue<Arch::Npu, Fusion, Params>;
        constexpr VectorNeeds kNeeds = Fusion::kNeeds;
        constexpr int64_t kElements = Epilogue::Unit::MostElements(kNeeds);
        typename Epilogue::Unit unit(kNeeds, kElements);
        const Epilogue epilogue(args, unit, kElements);
        const bool turns = !args.shape.ChannelsLast();
        for (Task task = tasks.Next(); task; task = tasks.Next()) {
            const Region tile = task.tile;
            if (turns) task.tile = {tile.col, tile.row, tile.cols, tile.rows};
            const int64_t share = RoundUp(CeilDiv(task.tile.rows, 2), 8),
                          skipped = Min(Core::VectorIndex() % 2 * share, task.tile.rows);
            const auto slot = ring.Consume();
            Strided<const Sum> sums{slot.Data(), turns ? 1 : plan.tile.n, turns ? plan.tile.n : 1};
            sums.data += skipped * sums.rowStride;
            epilogue(task.Part({skipped, 0, Min(share, task.tile.rows - skipped), task.tile.cols}),
                     SumsAt<Sum>{{sums}});
        }
    }
};

} // namespace kukri::detail
