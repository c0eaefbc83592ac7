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
          scratch_(ThreadScratch(at_.total))
    {
    }

    void Run() const
    {
        for (int64_t row = 0; row < job_.rows; row += plan_.blockRows_) {
            const int64_t rows = std::min(plan_.blockRows_, job_.rows - row);
            for (int64_t col = 0; col < job_.cols; col += plan_.blockCols_) {
                const GemmTile block{row, col, rows, std::min(plan_.blockCols_, job_.cols - col)};
                int64_t k = 0;
                do { // once even for K = 0, which leaves the bias
                    Sweep(block, k, std::min(plan_.blockDepth_, job_.depth - k));
                    k += plan_.blockDepth_;
                } while (k < job_.depth);
            }
        }
    }

private:
    /// Adds one block of K to a block of the product.
    void Sweep(const GemmTile& block, int64_t k, int64_t depth) const
    {
        const bool first = k == 0;
        const bool last = k + depth == job_.depth;
        Band band{};
        band.cols = block.cols;
        band.depth = depth;
        band.start = PrepareStart(block, first);
        band.y = PrepareY(block, k, depth);
        band.partialPitch = at_.sumsPitch;
        band.staging = scratch_ + at_.staging;
        band.stagingPitch = at_.stagingPitch;

        for (int64_t offset = 0; offset < block.rows; offset += band.rows) {
            const int64_t row = block.row + offset;
            band.rows = std::min(kBandRows, block.rows - offset);
            band.x = job_.x.At(row, k);
            band.nextX = offset + band.rows < block.rows ? job_.x.At(row + band.rows, k).data
                                                         : job_.x.At(block.row, last ? 0 : k + depth).data;
            char* sums = scratch_ + at_.sums + (first && last ? 0 : offset * at_.sumsPitch);
            band.partial = first ? nullptr : sums;
            band.out = {sums, at_.sumsPitch, DType::Float32};
            if (last && !plan_.swapped_) {
                band.out = job_.out;
                band.out.data += row * job_.out.pitch + block.col * SizeOf(job_.out.type);
            }
            kernels_.multiply(band);
            if (last && plan_.swapped_)
                plan_.Deliver(job_, sums, at_.sumsPitch, {row, block.col, band.rows, block.cols});
        }
    }

    /// The sums of a column start from its bias and its int8 correction.
    const char* PrepareStart(const GemmTile& block, bool first) const
    {
        const bool biased = first && job_.bias != nullptr && !plan_.swapped_;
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

        const PackedMatrix* packed = plan_.problem_.packedB;
        if (packed == nullptr) {
            const Operand y = job_.y.At(block.col, k);
            if (!plan_.packY_) return {const_cast<char*>(y.data), panelCols * kWordBytes, y.depthStride};
            kernels_.pack(buffer, y, block.cols, depth, reinterpret_cast<int32_t*>(scratch_ + at_.start));
            return buffer;
        }

        char* first = packed->panels_.get() + (job_.firstCol + block.col) / panelCols * packed->panelBytes_;
        if (!plan_.packY_) {
            return {first + k / kernels_.valuesPerWord * packed->stepBytes_, packed->panelBytes_, packed->stepBytes_};
        }
        for (int64_t panel = 0; panel * panelCols < block.cols; ++panel) {
            const Operand stored{first + panel * packed->panelBytes_, SizeOf(packed->type_), packed->stepBytes_};
            kernels_.pack({buffer.data + panel * buffer.panelBytes, 0, stepBytes}, stored.At(0, k),
                          std::min(panelCols, block.cols - panel * panelCols), depth, nullptr);
        }
        return buffer;
    }

    const GemmPlan& plan_;
    const KernelSet& kernels_;
    const Job& job_;
    Scratch at_;
    char* scratch_;
};

void GemmPlan::RunPanels(const Job& job) const { PanelLoop(*this, job).Run(); }

} // namespace kukri::simd
