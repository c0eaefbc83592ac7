// Weights in panels that run the whole length of K.
//
// A type that the kernels widen stays narrow here and is widened block by block: a few rows against large weights
// take as long as reading the weights.
#include <algorithm>
#include <cstring>
#include <stdexcept>

#include "gemm/job.hpp"

namespace kukri::simd {

PackedMatrix::PackedMatrix(DType type, const MatrixRef& source, int64_t rows, int64_t cols)
    : type_(type), rows_(rows), cols_(cols), kernels_(&ActiveKernels(type))
{
    if (type == DType::Int32) throw std::invalid_argument("int32 is not an input type, so it cannot be packed");
    if (rows < 0 || cols < 0) throw std::invalid_argument("a matrix to pack has a negative size");
    if (source.rowStride != 1 && source.colStride != 1) {
        throw std::invalid_argument("a matrix to pack must be contiguous along its rows or its columns");
    }
    if (source.data == nullptr && rows > 0 && cols > 0) throw std::invalid_argument("a matrix to pack is null");
    if (cols > 0 && rows > (int64_t{1} << 48) / cols) throw std::bad_alloc();

    const int64_t bytes = SizeOf(type);
    const int64_t width = std::min(kernels_->panelCols, RoundUp(std::max<int64_t>(cols, 1), kernels_->lanes));
    const int64_t panels = CeilDiv(cols, width);
    stepBytes_ = width * (kernels_->widens ? bytes : kWordBytes);
    panelBytes_ = stepBytes_ * StoredSteps(*kernels_, rows);
    const int64_t offsetBytes = kernels_->needsOffsets ? panels * width * kWordBytes : 0;
    bytes_ = panels * panelBytes_ + offsetBytes;
    panels_ = Allocate(bytes_);
    if (kernels_->needsOffsets) {
        offsets_ = reinterpret_cast<int32_t*>(panels_.get() + panels * panelBytes_);
        std::memset(offsets_, 0, offsetBytes);
    }

    const Operand y{static_cast<const char*>(source.data), source.colStride * bytes, source.rowStride * bytes};
    if (!kernels_->widens) {
        if (rows > 0) kernels_->pack({panels_.get(), panelBytes_, stepBytes_}, y, cols, rows, offsets_);
        return;
    }
    VisitType(type, [&](auto value) {
        for (int64_t col = 0; col < cols; col += width) {
            char* step = panels_.get() + col / width * panelBytes_;
            for (int64_t k = 0; k < rows; ++k, step += stepBytes_) {
                for (int64_t i = 0; i < std::min(width, cols - col); ++i) {
                    std::memcpy(step + i * bytes, y.At(col + i, k).data, sizeof value);
                }
            }
        }
    });
}

} // namespace kukri::simd
