// A tensor in device memory, for the ladders' host code.
#pragma once

#include <vector>

#include "acl/acl.h"

template <class T>
class DeviceVector {
public:
    explicit DeviceVector(const std::vector<T>& values) : bytes_(values.size() * sizeof(T))
    {
        aclrtSetDevice(0);
        aclrtMalloc(&data_, bytes_, ACL_MEM_MALLOC_HUGE_FIRST);
        aclrtMemcpy(data_, bytes_, values.data(), bytes_, ACL_MEMCPY_HOST_TO_DEVICE);
    }
    ~DeviceVector() { aclrtFree(data_); }
    DeviceVector(const DeviceVector&) = delete;
    DeviceVector& operator=(const DeviceVector&) = delete;

    T* Data() const { return static_cast<T*>(data_); }

    /// Leaves zeros, so that a later kernel cannot pass on this one's result.
    std::vector<T> Take() const
    {
        std::vector<T> values(bytes_ / sizeof(T));
        aclrtSynchronizeDevice();
        aclrtMemcpy(values.data(), bytes_, data_, bytes_, ACL_MEMCPY_DEVICE_TO_HOST);
        aclrtMemset(data_, bytes_, 0, bytes_);
        return values;
    }

private:
    void* data_ = nullptr;
    size_t bytes_;
};
