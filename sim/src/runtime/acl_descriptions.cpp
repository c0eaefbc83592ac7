#include <algorithm>
#include <numeric>
#include <vector>

#include "runtime/acl.hpp"

using namespace kukri::sim;

struct aclTensorDesc {
    aclDataType type = ACL_DT_UNDEFINED;
    aclFormat format = ACL_FORMAT_UNDEFINED;
    std::vector<int64_t> dims{};
};

struct aclDataBuffer {
    void* data = nullptr;
    size_t bytes = 0;
};

namespace {

/// A getter has no status to return, so it reports a null handle and reads an empty one.
template <class Handle>
const Handle& Read(const char* call, const Handle* handle)
{
    static const Handle empty;
    if (handle == nullptr) Refuse(ACL_ERROR_INVALID_PARAM, call, "the handle is null");
    return handle == nullptr ? empty : *handle;
}

} // namespace

aclTensorDesc* aclCreateTensorDesc(aclDataType type, int rank, const int64_t* dims, aclFormat format)
{
    if (rank == 0 || (rank > 0 && dims != nullptr)) return new aclTensorDesc{type, format, {dims, dims + rank}};
    Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the rank is negative, or the extents are null");
    return nullptr;
}

void aclDestroyTensorDesc(const aclTensorDesc* desc) { delete desc; }
aclDataType aclGetTensorDescType(const aclTensorDesc* desc) { return Read(__func__, desc).type; }
aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc) { return Read(__func__, desc).format; }
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc) { return Read(__func__, desc).dims.size(); }

aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t axis, int64_t* extent)
{
    const std::vector<int64_t>& dims = Read(__func__, desc).dims;
    if (axis >= dims.size()) return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the tensor has no such axis");
    return Answer(__func__, extent, dims[axis]);
}

size_t aclGetTensorDescElementCount(const aclTensorDesc* desc)
{
    const std::vector<int64_t>& dims = Read(__func__, desc).dims;
    // A negative extent is one that is not known yet.
    return std::accumulate(dims.begin(), dims.end(), size_t{desc != nullptr ? 1U : 0U},
                           [](size_t count, int64_t extent) { return count * std::max<int64_t>(extent, 0); });
}

size_t aclGetTensorDescSize(const aclTensorDesc* desc)
{
    const size_t elements = aclGetTensorDescElementCount(desc);
    return elements == 0 ? 0 : elements * aclDataTypeSize(desc->type);
}

aclDataBuffer* aclCreateDataBuffer(void* data, size_t bytes) { return new aclDataBuffer{data, bytes}; }
void* aclGetDataBufferAddr(const aclDataBuffer* buffer) { return Read(__func__, buffer).data; }
size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer) { return Read(__func__, buffer).bytes; }

aclError aclDestroyDataBuffer(const aclDataBuffer* buffer)
{
    delete buffer;
    return ACL_SUCCESS;
}
