#include "project/aclnn_arguments.hpp"

#include "runtime/acl.hpp"

namespace {

std::nullptr_t Refused(const char* call, const char* reason)
{
    kukri::sim::Refuse(ACL_ERROR_INVALID_PARAM, call, reason);
    return nullptr;
}

bool IsShape(const int64_t* extents, uint64_t rank)
{
    return rank <= gert::Shape::kMaxDimNum && (extents != nullptr || rank == 0) &&
           std::all_of(extents, extents + rank, [](int64_t extent) { return extent >= 0; });
}

gert::Shape ShapeOf(const int64_t* extents, uint64_t rank)
{
    gert::Shape shape;
    for (uint64_t axis = 0; axis < rank; ++axis) shape.AppendDim(extents[axis]);
    return shape;
}

bool IsDense(const gert::Shape& shape, const int64_t* strides)
{
    int64_t expected = 1;
    for (size_t axis = shape.GetDimNum(); strides != nullptr && axis-- > 0; expected *= shape[axis]) {
        if (shape[axis] > 1 && strides[axis] != expected) return shape.GetShapeSize() == 0;
    }
    return true;
}

template <class Array, class T>
Array* CreateArray(const char* call, const T* values, uint64_t size)
{
    if (values == nullptr && size > 0) return Refused(call, "the values are null");
    return new Array{{values, values + size}};
}

template <class T>
aclnnStatus Destroy(const T* handle)
{
    delete handle;
    return ACLNN_SUCCESS;
}

} // namespace

aclnnStatus aclnnInit(const char* /*configPath*/) { return ACLNN_SUCCESS; }
aclnnStatus aclnnFinalize() { return ACLNN_SUCCESS; }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t rank, aclDataType type, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageRank,
                           void* data)
{
    if (!IsShape(viewDims, rank) || (storageDims != nullptr && !IsShape(storageDims, storageRank)))
        return Refused(__func__, "a shape is null, has a negative extent, or has over 25 dimensions");
    const gert::Shape view = ShapeOf(viewDims, rank);
    if (view.GetShapeSize() < 0) return Refused(__func__, "the shape has over 2^63 elements");
    const auto element = type == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<ge::DataType>(type);
    const bool blocked = format == ACL_FORMAT_FRACTAL_NZ || format == ACL_FORMAT_FRACTAL_Z ||
                         format == ACL_FORMAT_NC1HWC0 || format == ACL_FORMAT_NDC1HWC0;
    return new aclTensor{
        {{element, format == ACL_FORMAT_UNDEFINED ? ge::FORMAT_ND : static_cast<ge::Format>(format)},
         {view, blocked && storageDims != nullptr ? ShapeOf(storageDims, storageRank) : view},
         nullptr,
         data == nullptr ? nullptr : static_cast<char*>(data) + offset * std::max(ge::GetSizeByDataType(element), 0)},
        IsDense(view, strides) ? std::vector<int64_t>{} : std::vector<int64_t>(strides, strides + rank)};
}

aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t size)
{
    if (tensors != nullptr && std::count(tensors, tensors + size, nullptr) > 0)
        return Refused(__func__, "a tensor is null");
    return CreateArray<aclTensorList>(__func__, tensors, size);
}

aclScalar* aclCreateScalar(void* value, aclDataType type)
{
    aclScalar scalar{static_cast<ge::DataType>(type), {}};
    const int bytes = type == ACL_DT_UNDEFINED ? -1 : ge::GetSizeByDataType(scalar.type);
    if (value == nullptr || bytes < 0) return Refused(__func__, "the value is null, or its type has no size");
    std::memcpy(scalar.words, value, bytes);
    return new aclScalar(scalar);
}

aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t size)
{
    return CreateArray<aclIntArray>(__func__, values, size);
}

aclFloatArray* aclCreateFloatArray(const float* values, uint64_t size)
{
    return CreateArray<aclFloatArray>(__func__, values, size);
}

aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t size)
{
    return CreateArray<aclBoolArray>(__func__, values, size);
}

aclnnStatus aclDestroyTensorList(const aclTensorList* list)
{
    for (size_t i = 0; list != nullptr && i < list->tensors.size(); ++i) Destroy(list->tensors[i]);
    return Destroy(list);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return Destroy(tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy(scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return Destroy(array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return Destroy(array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return Destroy(array); }
