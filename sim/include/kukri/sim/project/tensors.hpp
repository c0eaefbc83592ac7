// The shapes, tensors and attributes that an operator project's callbacks see.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <vector>

#include "graph/types.h"

namespace gert {

class Shape {
public:
    static constexpr size_t kMaxDimNum = 25;
    static constexpr int64_t kInvalidDimValue = INT64_MIN;

    Shape() = default;
    Shape(std::initializer_list<int64_t> extents)
    {
        for (const int64_t extent : extents) AppendDim(extent);
    }

    size_t GetDimNum() const { return rank_; }
    int64_t GetDim(size_t axis) const { return axis < kMaxDimNum ? extents_[axis] : kInvalidDimValue; }
    const int64_t& operator[](size_t axis) const { return extents_[axis]; }
    int64_t& operator[](size_t axis) { return extents_[axis]; }
    bool IsScalar() const { return rank_ == 0; }
    int64_t GetShapeSize() const
    {
        int64_t size = 1;
        for (size_t axis = 0; axis < rank_; ++axis) {
            if (__builtin_mul_overflow(size, extents_[axis], &size)) return kInvalidDimValue;
        }
        return size;
    }

    void SetScalar() { rank_ = 0; }
    void SetDimNum(size_t rank) { rank_ = std::min(rank, kMaxDimNum); }
    void SetDim(size_t axis, int64_t extent)
    {
        if (axis >= kMaxDimNum) return;
        extents_[axis] = extent;
        rank_ = std::max(rank_, axis + 1);
    }
    Shape& AppendDim(int64_t extent)
    {
        SetDim(rank_, extent);
        return *this;
    }

    bool operator==(const Shape& other) const
    {
        return std::equal(extents_, extents_ + rank_, other.extents_, other.extents_ + other.rank_);
    }
    bool operator!=(const Shape& other) const { return !(*this == other); }

private:
    size_t rank_ = 0;
    int64_t extents_[kMaxDimNum] = {};
};

class StorageShape {
public:
    StorageShape() = default;
    StorageShape(const Shape& origin, const Shape& storage) : origin_(origin), storage_(storage) {}

    const Shape& GetShape() const { return origin_; }
    const Shape& GetOriginShape() const { return origin_; }
    const Shape& GetStorageShape() const { return storage_; }
    Shape& MutableOriginShape() { return origin_; }
    Shape& MutableStorageShape() { return storage_; }
    bool operator==(const StorageShape& other) const { return origin_ == other.origin_ && storage_ == other.storage_; }
    bool operator!=(const StorageShape& other) const { return !(*this == other); }

private:
    Shape origin_, storage_;
};

struct StorageFormat {
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }

    ge::Format format;
};

struct CompileTimeTensorDesc {
    ge::DataType GetDataType() const { return type; }
    StorageFormat GetFormat() const { return {format}; }
    ge::Format GetOriginFormat() const { return format; }
    ge::Format GetStorageFormat() const { return format; }

    ge::DataType type = ge::DT_UNDEFINED;
    ge::Format format = ge::FORMAT_ND;
};

struct Tensor : CompileTimeTensorDesc {
    const StorageShape& GetShape() const { return shape; }
    const Shape& GetOriginShape() const { return shape.GetOriginShape(); }
    const Shape& GetStorageShape() const { return shape.GetStorageShape(); }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    size_t GetSize() const { return GetShapeSize() * std::max(ge::GetSizeByDataType(type), 0); }
    const void* GetAddr() const { return onHost; }
    template <class T>
    const T* GetData() const
    {
        return static_cast<const T*>(onHost);
    }

    StorageShape shape{};
    const void* onHost = nullptr; ///< only for an input that was declared value-dependent
    void* onDevice = nullptr;
};

class ContinuousVector {
public:
    ContinuousVector(const void* data = nullptr, size_t size = 0) : data_(data), size_(size) {}
    size_t GetSize() const { return size_; }
    size_t GetCapacity() const { return size_; }
    const void* GetData() const { return data_; }

private:
    const void* data_;
    size_t size_;
};

template <class T>
struct TypedContinuousVector : ContinuousVector {
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
};

/// As on a card, a getter reads an attribute's bytes as whatever it is asked for.
class RuntimeAttrs {
public:
    size_t GetAttrNum() const { return values_.size(); }
    template <class T>
    const T* GetAttrPointer(size_t index) const
    {
        if (index >= values_.size()) return nullptr;
        const Value& value = values_[index];
        if (!value.isList) return reinterpret_cast<const T*>(value.words.data());
        value.list = {value.words.data(), value.count};
        return reinterpret_cast<const T*>(&value.list);
    }
    const int64_t* GetInt(size_t index) const { return GetAttrPointer<int64_t>(index); }
    const float* GetFloat(size_t index) const { return GetAttrPointer<float>(index); }
    const bool* GetBool(size_t index) const { return GetAttrPointer<bool>(index); }
    const char* GetStr(size_t index) const { return GetAttrPointer<char>(index); }
    auto GetListInt(size_t index) const { return GetAttrPointer<TypedContinuousVector<int64_t>>(index); }
    auto GetListFloat(size_t index) const { return GetAttrPointer<TypedContinuousVector<float>>(index); }

    /// Zeros follow the values, which ends a string.
    template <class T>
    void Append(const T* values, size_t count, bool isList)
    {
        values_.push_back({std::vector<uint64_t>(count * sizeof(T) / 8 + 1), count, isList, {}});
        if (count > 0) std::memcpy(values_.back().words.data(), values, count * sizeof(T));
    }

private:
    struct Value {
        std::vector<uint64_t> words;
        size_t count;
        bool isList;
        mutable ContinuousVector list;
    };
    std::vector<Value> values_;
};

class TilingData {
public:
    void* GetData() { return words_.data(); }
    const void* GetData() const { return words_.data(); }
    size_t GetCapacity() const { return words_.size() * sizeof(uint64_t); }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }

    template <class T>
    ge::graphStatus Append(const T* values, size_t count)
    {
        if (size_ + count * sizeof(T) > GetCapacity()) return ge::GRAPH_FAILED;
        std::memcpy(static_cast<char*>(GetData()) + size_, values, count * sizeof(T));
        size_ += count * sizeof(T);
        return ge::GRAPH_SUCCESS;
    }
    template <class T>
    ge::graphStatus Append(const T& value)
    {
        return Append(&value, 1);
    }

private:
    std::vector<uint64_t> words_ = std::vector<uint64_t>(8192);
    size_t size_ = 0;
};

} // namespace gert
