// How much there is to do in a call of attention, and what its workspace holds.
#pragma once

#include "kukri/attention/mask_map.hpp"

namespace kukri {

/// A call, as far as it bears on its tiling and its workspace.
struct AttentionWork {
    static constexpr int64_t kNotPacked = -1;

    AttentionShape shape; ///< with `valueDim` filled in
    int64_t elementBytes = 2;
    int64_t totalQueries = kNotPacked, totalKeys = kNotPacked;
    int64_t maskBlocks = 0;
    bool folds = true;      ///< heads may share a task
    bool oneLaunch = false; ///< so nothing could join splits

    template <class T>
    KUKRI_HOST_DEVICE static AttentionWork Of(const AttentionOperands<T>& args)
    {
        const Sequences& lists = args.sequences;
        return {args.shape,
                sizeof(T),
                lists.queryStarts.data == nullptr ? kNotPacked : lists.totalQueries,
                lists.keyStarts.data == nullptr ? kNotPacked : lists.totalKeys,
                detail::MaskMap(args).Count(),
                args.projection.weights.data == nullptr};
    }

    /// Of the output.
    KUKRI_HOST_DEVICE int64_t Rows() const
    {
        return shape.heads * (totalQueries == kNotPacked ? shape.batch * shape.queries : totalQueries);
    }
};

namespace detail {

/// Bytes from the start of the workspace. After the mask's map come a log-sum-exp and a row of floats for each row and
/// split, and on an NPU the rings between the cores.
struct AttentionPlaces {
    static constexpr int64_t kStages = Arch::Npu::kHandOffStages;

    KUKRI_HOST_DEVICE AttentionPlaces(const AttentionWork& work, const AttentionTiling& tiling, int64_t cubeCores = 0)
        : parts(tiling.splits == 1 ? 0 : work.Rows() * tiling.splits),
          sumsInSlot(tiling.rows * Max(tiling.keys, RoundUp(work.shape.valueDim, kKeyBlock))),
          weightsInSlot(tiling.rows * tiling.keys),
          logSumExps(Aligned(work.maskBlocks)),
          values(logSumExps + Aligned(parts)),
          sums(values + Aligned(parts * work.shape.valueDim)),
          weights(sums + Aligned(kStages * cubeCores * sumsInSlot)),
          end(weights + kStages * cubeCores * weightsInSlot * work.elementBytes)
    {
    }

    int64_t parts, sumsInSlot, weightsInSlot;
    int64_t logSumExps, values, sums, weights, end;

private:
    KUKRI_HOST_DEVICE static int64_t Aligned(int64_t floats) { return RoundUp(floats * int64_t{sizeof(float)}, 512); }
};

} // namespace detail
} // namespace kukri
