// The main path: a block of y is packed into L2, and all rows of x stream past it.
#include <algorithm>
#include <cstring>

#include "gemm/job.hpp"

namespace kukri::simd {

class GemmPlan::PanelLoop {
public:
    PanelLoop(const GemmPlan& plan, const Job& job)
        : plan_(plan),
          kernels_(*plan.kernels_),
          job_(job),
          at_(plan.LayOutScratch()),
          scratch_(ThreadScratch(at_.total)),
          streams_(plan.StreamsC() && job.cols % kGroupCols == 0)
    {
    }

    void Run() const
    {
        for (int64_t row = 0; row < job_.rows; row += plan_.blockRows_) {
            const int64_t rows = std::min(plan_.blockRows_, job_.rows - row);
            for (int64_t col = 0; col < job_.cols; col += BlockCols(col)) {
                const GemmTile block{row, col, rows, BlockCols(col)};
                int64_t k = 0;
                do { // once even for K = 0, which leaves the bias
                    Sweep(block, k, std::min(plan_.blockDepth_, job_.depth - k));
                    k += plan_.blockDepth_;
                } while (k < job_.depth);
            }
        }
        if (streams_) FinishStreaming();
    }

private:
    using RowStarts = uint32_t[kBandRows][kGroupCols];

    bool Ragged(int64_t cols) const { return (cols & (kernels_.lanes - 1)) != 0; }

    /// Kernels read whole vectors of y. So if y is read in place, a ragged last panel is split off and packed.
    int64_t BlockCols(int64_t col) const
    {
        const int64_t cols = std::min(plan_.blockCols_, job_.cols - col);
        if (plan_.packY_ || plan_.problem_.packedB != nullptr || !Ragged(cols)) return cols;
        const int64_t unit = ColumnUnit(kernels_);
        return cols > unit ? cols - cols % unit : cols;
    }

    /// Adds one block of K to a block of the product.
    void Sweep(const GemmTile& block, int64_t k, int64_t depth) const
    {
        const bool first = k == 0;
        const bool last = k + depth == job_.depth;
        Band band{};
        band.cols = block.cols;
        band.streams = streams_;
        band.depth = depth;
        band.start = PrepareStart(block, first);
        band.y = PrepareY(block, k, depth);
        Prefetch nextY = last ? SourceOfY(block.col + block.cols, 0, block) : SourceOfY(block.col, k + depth, block);
        band.nextY = &nextY;
        band.staging = scratch_ + at_.staging;
        band.stagingPitch = at_.stagingPitch;
        band.windows = plan_.UnfoldsB() ? nullptr : plan_.problem_.windows;
        alignas(kCacheLine) RowStarts starts;

        const bool writesC = last && !plan_.swapped_;
        for (int64_t offset = 0; offset < block.rows; offset += band.rows) {
            const int64_t row = block.row + offset;
            band.rows = RowsAlike(row, std::min(kBandRows, block.rows - offset));
            if (!IsWanted(row)) continue;
            band.x = job_.x.At(row, k);
            band.ofWindows = {job_.rowOfC + row, k, band.rows, depth};
            band.nextX = offset + band.rows < block.rows ? job_.x.At(row + band.rows, k).data
                                                         : job_.x.At(block.row, last ? 0 : k + depth).data;
            char* sums = scratch_ + at_.sums + (first && last ? 0 : offset * at_.sumsPitch);
            Output c = job_.out;
            if (!plan_.swapped_) c.data += row * c.pitch + block.col / kGroupCols * c.groupPitch;
            const bool sumsInC = plan_.problem_.cGroupStride != 0;
            const Output kept = sumsInC ? c : RowMajorOutput(sums, at_.sumsPitch, DType::Float32);
            band.partial = first && !plan_.problem_.accumulate ? Output{} : kept;
            if (first && job_.bias != nullptr && plan_.problem_.biasPerRow)
                band.partial = Spread(starts, row, band.rows);
            band.wanted = writesC ? c : kept;
            band.out = job_.sink == nullptr ? band.wanted : kept;
            kernels_.multiply(band);
            const GemmTile part{row, block.col, band.rows, block.cols};
            if (last && plan_.swapped_) plan_.Deliver(job_, sums, at_.sumsPitch, part);
            if (writesC && job_.sink != nullptr) job_.HandOver(part, sums, at_.sumsPitch);
        }
    }

    /// The biases of some rows, as partial sums in which every group of columns is the same one.
    Output Spread(RowStarts& starts, int64_t row, int64_t rows) const
    {
        for (int64_t i = 0; i < rows; ++i) {
            std::memcpy(starts[i], job_.bias + (row + i) * kWordBytes, kWordBytes);
            std::fill_n(starts[i] + 1, kGroupCols - 1, starts[i][0]);
        }
        return {reinterpret_cast<char*>(starts), sizeof starts[0], 0, DType::Float32};
    }

    bool IsWanted(int64_t row) const
    {
        return !plan_.problem_.skipsRows || job_.sink->wanted[row / GemmSink::kGroupRows] != 0;
    }

    /// How many of `most` rows are wanted, or unwanted, like the first.
    int64_t RowsAlike(int64_t row, int64_t most) const
    {
        if (!plan_.problem_.skipsRows) return most;
        int64_t rows = GemmSink::kGroupRows;
        while (rows < most && IsWanted(row + rows) == IsWanted(row)) rows += GemmSink::kGroupRows;
        return std::min(rows, most);
    }

    Prefetch RunsOfY(int64_t col, int64_t k, int64_t cols, int64_t depth) const
    {
        if (const PackedMatrix* packed = plan_.problem_.packedB) {
            return {PanelAt(col) + StoredBytes(k), CeilDiv(cols, kernels_.panelCols), StoredBytes(depth),
                    packed->panelBytes_, 0};
        }
        const int64_t bytes = SizeOf(plan_.problem_.input);
        const Operand y = job_.y.At(col, k);
        return y.depthStride == bytes ? Prefetch{y.data, cols, depth * bytes, y.lineStride, 0}
                                      : Prefetch{y.data, depth, cols * bytes, y.depthStride, 0};
    }

    int64_t StoredBytes(int64_t depth) const
    {
        return StoredSteps(kernels_, depth) * plan_.problem_.packedB->stepBytes_;
    }

    char* PanelAt(int64_t col) const
    {
        const PackedMatrix& packed = *plan_.problem_.packedB;
        return packed.panels_.get() + (job_.firstCol + col) / kernels_.panelCols * packed.panelBytes_;
    }

    /// With few rows, waiting for y's memory would take as long as using it, so `current` fetches the next block.
    Prefetch SourceOfY(int64_t col, int64_t k, const GemmTile& current) const
    {
        const bool ofNextB = col >= job_.cols;
        if (!plan_.prefetchY_ || (ofNextB && (plan_.problem_.toNextB == 0 || plan_.swapped_))) return {};
        if (ofNextB) col = 0;
        const int64_t cols = std::min(plan_.blockCols_, job_.cols - col);
        const int64_t depth = std::min(plan_.blockDepth_, job_.depth - k);
        Prefetch next = RunsOfY(col, k, cols, depth);
        if (ofNextB && next.run != nullptr) next.run += plan_.problem_.toNextB * SizeOf(plan_.problem_.input);
        if (next.pitch == next.runBytes) next = {next.run, 1, next.runs * next.runBytes, 0, 0};
        // A turn is 16 steps of one register tile.
        const int64_t turns = CeilDiv(current.rows, 6) * CeilDiv(current.cols, kernels_.panelCols) *
                              std::max<int64_t>(1, plan_.blockDepth_ / kernels_.valuesPerWord / 16);
        const int64_t turnsPerRun = std::max<int64_t>(1, turns / std::max<int64_t>(1, next.runs));
        const int64_t mostLines = plan_.problem_.packedB != nullptr ? 32 : 16;
        next.linesPerTurn = std::min(mostLines, CeilDiv(next.runBytes, turnsPerRun * kCacheLine));
        return next;
    }

    /// The sums of a column start from its bias and its int8 correction.
    const char* PrepareStart(const GemmTile& block, bool first) const
    {
        const bool biased = first && job_.bias != nullptr && !plan_.swapped_ && !plan_.problem_.biasPerRow;
        if (!biased && !kernels_.needsOffsets) return nullptr;
        char* start = scratch_ + at_.start;
        std::memset(start, 0, RoundUp(block.cols, kernels_.lanes) * kWordBytes);
        const DType type = plan_.problem_.biasType;
        if (biased) Widen(start, job_.bias + block.col * SizeOf(type), type, block.cols);
        if (const PackedMatrix* packed = plan_.problem_.packedB; packed != nullptr && first && kernels_.needsOffsets) {
            const int32_t* offsets = packed->offsets_ + job_.firstCol + block.col;
            for (int64_t i = 0; i < block.cols; ++i) reinterpret_cast<uint32_t*>(start)[i] += offsets[i];
        }
        return start;
    }

    Panels PrepareY(const GemmTile& block, int64_t k, int64_t depth) const
    {
        const int64_t panelCols = kernels_.panelCols;
        const int64_t stepBytes = std::min(panelCols, RoundUp(block.cols, kernels_.lanes)) * kWordBytes;
        const Panels buffer{scratch_, CeilDiv(depth, kernels_.valuesPerWord) * stepBytes, stepBytes};

        if (plan_.problem_.quantizedB.bits != 0) return Dequantized(buffer, block, k, depth);
        if (plan_.UnfoldsB()) return Unfolded(buffer, block, k, depth);
        const PackedMatrix* packed = plan_.problem_.packedB;
        if (packed == nullptr) {
            const Operand y = job_.y.At(block.col, k);
            if (!plan_.packY_ && !Ragged(block.cols))
                return {const_cast<char*>(y.data), panelCols * kWordBytes, y.depthStride};
            kernels_.pack(buffer, y, block.cols, depth, reinterpret_cast<int32_t*>(scratch_ + at_.start));
            return buffer;
        }

        const Panels stored{PanelAt(block.col) + StoredBytes(k), packed->panelBytes_, packed->stepBytes_};
        if (!plan_.packY_) return stored;
        const Panels copy{scratch_, StoredBytes(depth), stored.stepBytes};
        for (int64_t panel = 0; panel * panelCols < block.cols; ++panel) {
            const char* from = stored.data + panel * stored.panelBytes;
            if (kernels_.widens) {
                kernels_.pack({buffer.data + panel * buffer.panelBytes, 0, stepBytes},
                              {from, SizeOf(packed->type_), stored.stepBytes},
                              std::min(panelCols, block.cols - panel * panelCols), depth, nullptr);
            } else {
                std::memcpy(copy.data + panel * copy.panelBytes, from, copy.panelBytes);
            }
        }
        return kernels_.widens ? buffer : copy;
    }

    /// A vector's worth of lines at a time, through the staging area, which is free until x needs it.
    Panels Dequantized(const Panels& buffer, const GemmTile& block, int64_t k, int64_t depth) const
    {
        char* lines = scratch_ + at_.staging;
        for (int64_t col = 0; col < block.cols && depth > 0; col += kernels_.lanes) {
            const int64_t count = std::min(kernels_.lanes, block.cols - col);
            ActiveQuantized().widen(lines, at_.stagingPitch,
                                    QuantizedFrom(plan_.problem_, job_.firstCol + block.col + col), count, k, depth);
            char* to =
                buffer.data + col / kernels_.panelCols * buffer.panelBytes + col % kernels_.panelCols * kWordBytes;
            kernels_.pack({to, 0, buffer.stepBytes}, {lines, at_.stagingPitch, SizeOf(plan_.problem_.input)}, count,
                          depth, nullptr);
        }
        return buffer;
    }

    /// A piece at a time, through L1.
    Panels Unfolded(const Panels& buffer, const GemmTile& block, int64_t k, int64_t depth) const
    {
        constexpr int64_t kDepth = 8, kCols = 512, kPitch = kCols * kWordBytes + kCacheLine;
        alignas(kCacheLine) char piece[kDepth * kPitch];
        const int64_t bytes = SizeOf(plan_.problem_.input);
        for (int64_t at = 0; at < depth; at += kDepth) {
            for (int64_t col = 0; col < block.cols; col += kCols) {
                const GemmTile part{k + at, job_.colOfC + block.col + col, std::min(kDepth, depth - at),
                                    std::min(kCols, block.cols - col)};
                ActiveElementwise().unfoldColumns(piece, kPitch, *plan_.problem_.windows, part, bytes);
                char* to = buffer.data + col / kernels_.panelCols * buffer.panelBytes +
                           at / kernels_.valuesPerWord * buffer.stepBytes;
                kernels_.pack({to, buffer.panelBytes, buffer.stepBytes}, {piece, bytes, kPitch}, part.cols, part.rows,
                              reinterpret_cast<int32_t*>(scratch_ + at_.start) + col);
            }
        }
        return buffer;
    }

    const GemmPlan& plan_;
    const KernelSet& kernels_;
    const Job& job_;
    Scratch at_;
    char* scratch_;
    bool streams_;
};

void GemmPlan::RunPanels(const Job& job) const { PanelLoop(*this, job).Run(); }

} // namespace kukri::simd
