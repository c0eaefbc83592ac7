// The shapes and types that the host's tiling calls take.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace ge {

// clang-format off
enum DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_BF16 = 27, DT_UNDEFINED, DT_INT4,
};
// clang-format on

class Shape {
public:
    Shape() = default;
    explicit Shape(std::vector<int64_t> extents) : extents_(std::move(extents)) {}

    size_t GetDimNum() const { return extents_.size(); }
    int64_t GetDim(size_t axis) const { return axis < extents_.size() ? extents_[axis] : 0; }
    std::vector<int64_t> GetDims() const { return extents_; }
    int64_t GetShapeSize() const
    {
        int64_t size = extents_.empty() ? 0 : 1;
        for (const int64_t extent : extents_) size *= extent;
        return size;
    }

private:
    std::vector<int64_t> extents_;
};

} // namespace ge
