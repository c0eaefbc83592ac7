// Carries out a plan: tiles, slices of K, and the dot-product path.
#include <algorithm>
#include <cstring>

#include "gemm/job.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::simd {
namespace {

template <class T>
void AddInOrder(char* slices, int64_t count, int64_t values)
{
    auto* total = reinterpret_cast<T*>(slices);
    for (int64_t slice = 1; slice < count; ++slice) {
        const T* part = total + slice * values;
        for (int64_t i = 0; i < values; ++i) total[i] += part[i];
    }
}

/// out = sums (or their transpose) + bias, where rows and cols are those of `out`.
void StoreWithBias(const KernelSet& kernels, Output out, const char* sums, int64_t pitch, bool transpose, int64_t rows,
                   int64_t cols, const char* bias, DType biasType)
{
    if (bias == nullptr) return kernels.store(out, sums, pitch, transpose, rows, cols, nullptr);
    constexpr int64_t kChunk = 256;
    alignas(kCacheLine) char wide[kChunk * kWordBytes];
    for (int64_t col = 0; col < cols; col += kChunk, out.data += kChunk * SizeOf(out.type)) {
        const int64_t count = std::min(kChunk, cols - col);
        Widen(wide, bias + col * SizeOf(biasType), biasType, count);
        kernels.store(out, sums + col * (transpose ? pitch : kWordBytes), pitch, transpose, rows, count, wide);
    }
}

} // namespace

void GemmPlan::Multiply(const GemmTile& tile, const GemmSink* sink) const
{
    const GemmTile part = swapped_ ? GemmTile{tile.col, tile.row, tile.cols, tile.rows} : tile;
    const int64_t bytes = SizeOf(problem_.output);
    Output out = RowMajorOutput(problem_.c, problem_.ldc * bytes, problem_.output);
    if (problem_.cGroupStride != 0) out.groupPitch = problem_.cGroupStride * bytes;
    out.data += tile.row * out.pitch + tile.col / kGroupCols * out.groupPitch + tile.col % kGroupCols * bytes;
    const auto* bias = static_cast<const char*>(problem_.bias);
    if (bias != nullptr) bias += (problem_.biasPerRow ? tile.row : tile.col) * SizeOf(problem_.biasType);
    const Job job{x_.At(part.row, 0),
                  y_.At(part.col, 0),
                  part.rows,
                  part.cols,
                  problem_.k,
                  part.col + (problem_.packedB != nullptr ? problem_.firstPackedCol : 0),
                  out,
                  bias,
                  sink,
                  tile.row,
                  tile.col};
    slices_ > 1 ? RunSlices(job) : Run(job);
}

void GemmPlan::Run(const Job& job) const
{
    switch (path_) {
        case Path::Panels: return RunPanels(job);
        case Path::Dots: return RunDots(job);
        case Path::QuantizedDots: return RunQuantizedDots(job);
    }
}

/// Moves finished sums from working memory into their part of C.
void GemmPlan::Deliver(const Job& job, const char* sums, int64_t pitch, const GemmTile& part) const
{
    const GemmTile at = swapped_ ? GemmTile{part.col, part.row, part.cols, part.rows} : part;
    // The micro-kernel's sums have a row for each line of x, the dot products' one for each line of y.
    Finish(job, sums, pitch, swapped_ == (path_ == Path::Panels), at);
}

/// Adds the bias to the sums of a part of C, and stores them or hands them over.
void GemmPlan::Finish(const Job& job, const char* sums, int64_t pitch, bool transpose, const GemmTile& part) const
{
    const auto store = [&](const Output& out, const GemmTile& piece) {
        const int64_t row = piece.row - part.row;
        const int64_t col = piece.col - part.col;
        const char* from = sums + (transpose ? col * pitch + row * kWordBytes : row * pitch + col * kWordBytes);
        const char* bias = job.bias == nullptr ? nullptr : job.bias + piece.col * SizeOf(problem_.biasType);
        StoreWithBias(*kernels_, out, from, pitch, transpose, piece.rows, piece.cols, bias, problem_.biasType);
    };
    if (job.sink == nullptr) {
        Output out = job.out;
        out.data += part.row * out.pitch + part.col * SizeOf(out.type);
        return store(out, part);
    }
    constexpr int64_t kRows = 16, kCols = 256;
    alignas(kCacheLine) char buffer[kRows * kCols * kWordBytes];
    for (int64_t row = 0; row < part.rows; row += kRows) {
        for (int64_t col = 0; col < part.cols; col += kCols) {
            const GemmTile piece{part.row + row, part.col + col, std::min(kRows, part.rows - row),
                                 std::min(kCols, part.cols - col)};
            store(RowMajorOutput(buffer, piece.cols * kWordBytes, AccumulatorOf(problem_.input)), piece);
            job.HandOver(piece, buffer, piece.cols * kWordBytes);
        }
    }
}

void GemmPlan::RunDots(const Job& job) const
{
    const Scratch at = LayOutScratch();
    char* scratch = ThreadScratch(at.total);
    const int64_t bytes = SizeOf(problem_.input);
    Operand y = job.y;
    if (y.depthStride != bytes) {
        VisitType(problem_.input, [&](auto value) {
            char* to = scratch;
            for (int64_t col = 0; col < job.cols; ++col) {
                for (int64_t k = 0; k < job.depth; ++k, to += bytes) std::memcpy(to, y.At(col, k).data, sizeof value);
            }
        });
        y = {scratch, job.depth * bytes, bytes};
    }
    for (int64_t row = 0; row < job.rows; row += kDotRows) {
        const int64_t rows = std::min(kDotRows, job.rows - row);
        kernels_->dots(scratch + at.sums, at.sumsPitch, job.x.At(row, 0), rows, y, job.cols, job.depth);
        Deliver(job, scratch + at.sums, at.sumsPitch, {row, 0, rows, job.cols});
    }
}

/// A small C over a long K: each slice of K has its own partial C, and those are added in a fixed order.
void GemmPlan::RunSlices(const Job& job) const
{
    const DType sumType = AccumulatorOf(problem_.input);
    const int64_t values = job.rows * job.cols;
    const int64_t cCols = swapped_ ? job.rows : job.cols;
    const int64_t sliceDepth = RoundUp(CeilDiv(job.depth, slices_), 16 * kernels_->valuesPerWord);
    const int64_t slices = CeilDiv(job.depth, sliceDepth);
    const std::shared_ptr<char> partials = Allocate(slices * values * kWordBytes);

    Parallel(threads_, [&](int worker) {
        for (int64_t slice = slices * worker / threads_; slice < slices * (worker + 1) / threads_; ++slice) {
            const int64_t k = slice * sliceDepth;
            const Output out =
                RowMajorOutput(partials.get() + slice * values * kWordBytes, cCols * kWordBytes, sumType);
            Run({job.x.At(0, k), job.y.At(0, k), job.rows, job.cols, std::min(sliceDepth, job.depth - k), 0, out,
                 nullptr});
        }
    });

    (sumType == DType::Float32 ? AddInOrder<float> : AddInOrder<uint32_t>)(partials.get(), slices, values);
    Finish(job, partials.get(), cCols * kWordBytes, false, {0, 0, values / cCols, cCols});
}

void Gemm(const GemmProblem& problem, const GemmTuning& tuning)
{
    const GemmPlan plan(problem, tuning);
    const int64_t across = CeilDiv(problem.n, plan.TileCols());
    const int64_t tiles = CeilDiv(problem.m, plan.TileRows()) * across;
    Parallel(plan.Workers(), [&](int worker) {
        for (int64_t tile = worker; tile < tiles; tile += plan.Workers()) {
            const int64_t row = tile / across * plan.TileRows();
            const int64_t col = tile % across * plan.TileCols();
            plan.Multiply(
                {row, col, std::min(plan.TileRows(), problem.m - row), std::min(plan.TileCols(), problem.n - col)});
        }
    });
}

} // namespace kukri::simd
