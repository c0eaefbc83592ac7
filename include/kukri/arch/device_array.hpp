// Device memory that frees itself, so that a program reads the same on every architecture.
#pragma once

#include <memory>
#include <vector>

#include "kukri/arch/runtime.hpp"

namespace kukri {

/// Failures throw std::runtime_error.
template <class ArchTag, class T>
class DeviceArray {
public:
    /// Uninitialised.
    explicit DeviceArray(size_t size) : size_(size)
    {
        if (size > PTRDIFF_MAX / sizeof(T)) Status::Error("no memory for ", size, " elements").ThrowIfFailed();
        void* memory = nullptr;
        if (size > 0) Runtime<ArchTag>::Allocate(&memory, size * sizeof(T)).ThrowIfFailed();
        data_.reset(static_cast<T*>(memory));
    }

    explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size())
    {
        if (size_ > 0) Runtime<ArchTag>::Upload(Data(), values.data(), size_ * sizeof(T)).ThrowIfFailed();
    }

    T* Data() const { return data_.get(); }
    size_t Size() const { return size_; }

    /// Waits for `stream`, and copies the contents.
    std::vector<T> ToHost(Stream stream = nullptr) const
    {
        Runtime<ArchTag>::Synchronize(stream).ThrowIfFailed();
        std::vector<T> values(size_);
        if (size_ > 0) Runtime<ArchTag>::Download(values.data(), Data(), size_ * sizeof(T)).ThrowIfFailed();
        return values;
    }

private:
    struct Free {
        void operator()(T* memory) const { Runtime<ArchTag>::Free(memory); }
    };

    size_t size_;
    std::unique_ptr<T, Free> data_;
};

} // namespace kukri
