#include "kukri/ops/operator.hpp"

namespace kukri::ops {

std::optional<MatrixView> AsMatrix(const TensorDesc& tensor)
{
    if (tensor.shape.empty()) return MatrixView{1, 1, 1, false};
    const int64_t cols = tensor.shape.back();
    const int64_t colStride = tensor.strides.back();

    // The stride of a dimension of extent 1 means nothing, and frameworks put anything there.
    int64_t rows = 1;
    int64_t rowStride = 0;
    bool even = true;
    for (size_t dim = tensor.shape.size() - 1; dim-- > 0; rows *= tensor.shape[dim]) {
        if (tensor.shape[dim] == 1) continue;
        if (rows == 1) rowStride = tensor.strides[dim];
        even = even && tensor.strides[dim] == rows * rowStride;
    }

    if (rows == 0 || cols == 0) return MatrixView{rows, cols, cols, false};
    if (!even) return std::nullopt;
    if ((cols == 1 || colStride == 1) && (rows == 1 || rowStride >= cols)) {
        return MatrixView{rows, cols, rows == 1 ? cols : rowStride, false};
    }
    if ((rows == 1 || rowStride == 1) && colStride >= rows) return MatrixView{rows, cols, colStride, true};
    return std::nullopt;
}

std::optional<MatrixView> LastMatrix(const TensorDesc& tensor)
{
    if (tensor.shape.size() <= 2) return AsMatrix(tensor);
    return AsMatrix(
        {tensor.type, {tensor.shape.end() - 2, tensor.shape.end()}, {tensor.strides.end() - 2, tensor.strides.end()}});
}

} // namespace kukri::ops
