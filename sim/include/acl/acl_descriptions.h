// The host's records of a tensor's shape and of a buffer.
#pragma once

#include "acl/acl_base.h"

struct aclTensorDesc;
struct aclDataBuffer;

extern "C" {

aclTensorDesc* aclCreateTensorDesc(aclDataType type, int rank, const int64_t* dims, aclFormat format);
void aclDestroyTensorDesc(const aclTensorDesc* desc);
aclDataType aclGetTensorDescType(const aclTensorDesc* desc);
aclFormat aclGetTensorDescFormat(const aclTensorDesc* desc);
size_t aclGetTensorDescNumDims(const aclTensorDesc* desc);
aclError aclGetTensorDescDimV2(const aclTensorDesc* desc, size_t axis, int64_t* extent);
size_t aclGetTensorDescElementCount(const aclTensorDesc* desc);
/// In bytes.
size_t aclGetTensorDescSize(const aclTensorDesc* desc);

/// It does not own the memory.
aclDataBuffer* aclCreateDataBuffer(void* data, size_t bytes);
aclError aclDestroyDataBuffer(const aclDataBuffer* buffer);
void* aclGetDataBufferAddr(const aclDataBuffer* buffer);
size_t aclGetDataBufferSizeV2(const aclDataBuffer* buffer);
}
