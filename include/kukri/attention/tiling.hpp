// Chooses the rows of a task, the keys of a step and the splits, on the host.
#pragma once

#include <algorithm>

#include "kukri/attention/workspace.hpp"
#include "kukri/simd/attention.hpp"

namespace kukri {

/// What a shape may be, and what a tiling may be on an architecture.
struct AttentionLimits {
    static constexpr int64_t kMostDim = 1024, kMostValueDim = 512, kMostSplits = 256;
    int64_t rows = 1024, keys = 4096;

    /// On A2 the queries fit a buffer of L1, and half of the outputs 64 KiB of UB.
    AttentionLimits(const AttentionWork& work, bool onCpu)
    {
        if (onCpu) return;
        const int64_t inL1 = (96 << 10) / work.elementBytes / RoundUp(work.shape.dim, 16);
        rows = Min(256, Min(inL1, 32768 / RoundUp(work.shape.valueDim, 16)) / 16 * 16);
        keys = 1024;
    }

    static Status Check(const AttentionShape& shape)
    {
        const Extents all{shape.batch, shape.heads, shape.queries, shape.keys};
        double elements = 1;
        for (const int64_t extent : all.at) {
            elements *= static_cast<double>(Max(extent, 1));
            if (extent < 0 || elements > 0x1p56)
                return Status::Error("batch, heads, queries and keys are ", all.Text(),
                                     "; none may be negative, nor their product above 2^56");
        }
        if (shape.kvHeads < 1 || shape.heads % shape.kvHeads != 0)
            return Status::Error("there are ", shape.heads, " heads, which ", shape.kvHeads, " KV heads do not divide");
        if (shape.dim < 1 || shape.dim > kMostDim || shape.valueDim < 1 || shape.valueDim > kMostValueDim) {
            return Status::Error("the head size is ", shape.dim, " for keys and ", shape.valueDim,
                                 " for values; they may be 1 to ", kMostDim, " and 1 to ", kMostValueDim);
        }
        return {};
    }

    Status Check(const AttentionTiling& tiling) const
    {
        if (Min(Min(tiling.rows, tiling.keys), tiling.splits) >= 0 && tiling.rows <= rows && tiling.keys <= keys &&
            tiling.keys % detail::kKeyBlock == 0 && tiling.splits <= kMostSplits)
            return {};
        return Status::Error("the tiling has ", tiling.rows, " rows, ", tiling.keys, " keys and ", tiling.splits,
                             " splits; this call takes up to ", rows, ", a multiple of 128 up to ", keys,
                             ", and up to ", kMostSplits);
    }
};

struct AttentionChoice {
    AttentionTiling tiling{};
    int cores = 0; ///< 0 if there is nothing to do
    size_t workspaceBytes = 0;
};

namespace detail {

/// Packed sequences count as equally long.
inline AttentionShape TypicalShape(const AttentionWork& work)
{
    AttentionShape shape = work.shape;
    if (work.totalQueries != work.kNotPacked) shape.queries = CeilDiv(work.totalQueries, shape.batch);
    if (work.totalKeys != work.kNotPacked) shape.keys = CeilDiv(work.totalKeys, shape.batch);
    return shape;
}

inline int64_t CountTasks(const AttentionWork& work, bool onCpu, int64_t rows)
{
    const AttentionShape shape = TypicalShape(work);
    return shape.batch *
           RowCut(shape, shape.queries, rows, work.folds, MostKvHeadsInTask(shape, work.elementBytes, onCpu)).tasks;
}

/// Splits pay while they shorten the busiest core's keys by more than starting and joining them costs.
inline int64_t ChooseSplits(int64_t tasks, int64_t keys, int64_t cores, int64_t keysPerStart)
{
    const int64_t blocks = CeilDiv(keys, kKeyBlock);
    const auto cost = [&](int64_t splits) {
        const int64_t joining = splits == 1 ? 0 : 2 * keysPerStart + splits * keysPerStart / 8;
        return CeilDiv(tasks * splits, cores) * (CeilDiv(blocks, splits) * kKeyBlock + keysPerStart) + joining;
    };
    int64_t best = 1;
    for (int64_t splits = 2; splits <= Min(cores, blocks) && tasks < 8 * cores; ++splits)
        best = cost(splits) < cost(best) ? splits : best;
    return best;
}

/// The CPU's choice ignores its threads, so that the bits of a result do too.
inline AttentionTiling FillInTiling(const AttentionWork& work, bool onCpu, int64_t cores, AttentionTiling tiling)
{
    const AttentionShape shape = TypicalShape(work);
    if (onCpu) cores = 16;
    if (tiling.rows == 0) {
        tiling.rows = onCpu ? 256 : AttentionLimits(work, onCpu).rows;
        while (tiling.rows >= 128 && shape.queries > tiling.rows / 2 && CountTasks(work, onCpu, tiling.rows) < cores)
            tiling.rows = RoundUp(tiling.rows / 2, 16);
    }
    const int64_t kvHeads = Min(MostKvHeadsInTask(shape, work.elementBytes, onCpu), shape.kvHeads);
    tiling.rows = Min(tiling.rows, work.shape.queries * (work.folds ? shape.heads / shape.kvHeads * kvHeads : 1));
    if (tiling.keys == 0) {
        const bool few = tiling.rows <= simd::AttentionBlock::kFewRows;
        const int64_t usual = onCpu ? (few ? 1024 : 128) : 1024;
        tiling.keys = Min(usual, RoundUp(Max(work.shape.keys, 1), kKeyBlock));
    }
    if (work.oneLaunch) tiling.splits = 1;
    if (tiling.splits == 0)
        tiling.splits = ChooseSplits(CountTasks(work, onCpu, tiling.rows), shape.keys, cores, onCpu ? 512 : 256);
    return tiling;
}

inline int64_t CoresWithWork(const AttentionWork& work, bool onCpu, int64_t cores, const AttentionTiling& tiling)
{
    constexpr double kProductsPerThread = 1e5;
    const int64_t tasks = CountTasks(work, onCpu, tiling.rows);
    if (work.totalQueries == work.kNotPacked) cores = Min(cores, tasks * tiling.splits);
    const double products = static_cast<double>(tasks) * static_cast<double>(tiling.rows + 8) *
                            static_cast<double>(TypicalShape(work).keys) * static_cast<double>(work.shape.dim);
    return onCpu ? static_cast<int64_t>(std::clamp(products / kProductsPerThread, 1.0, static_cast<double>(cores)))
                 : cores;
}

} // namespace detail

/// For up to `cores` threads or cube cores. It keeps what is not 0 in `wanted`, which the limits must allow.
inline AttentionChoice ChooseTiling(const AttentionWork& work, bool onCpu, int cores,
                                    const AttentionTiling& wanted = {})
{
    if (work.shape.batch == 0 || work.shape.queries == 0 || work.Rows() == 0) return {};
    const AttentionTiling tiling = detail::FillInTiling(work, onCpu, cores, wanted);
    cores = static_cast<int>(detail::CoresWithWork(work, onCpu, cores, tiling));
    return {tiling, cores, static_cast<size_t>(detail::AttentionPlaces(work, tiling, onCpu ? 0 : cores).end)};
}

} // namespace kukri
