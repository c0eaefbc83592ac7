// Allocation, and copies between host and device.
#include <cstdlib>
#include <cstring>

#include "kukri/sim/chip.hpp"
#include "runtime/acl.hpp"
#include "runtime/global_memory.hpp"
#include "text.hpp"

using namespace kukri::sim;

namespace {

aclError CheckRequest(const char* call, void** pointer, size_t bytes)
{
    if (const aclError error = RequireDevice(call)) return error;
    if (pointer == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, call, "the result pointer is null");
    if (bytes == 0) return Refuse(ACL_ERROR_INVALID_PARAM, call, "the size is 0");
    return ACL_SUCCESS;
}

aclError Allocate(const char* call, void** pointer, size_t bytes, size_t padding)
{
    if (const aclError error = CheckRequest(call, pointer, bytes)) return error;
    *pointer = AllocateGlobal(bytes, (bytes + 31) / 32 * 32 + padding);
    if (*pointer != nullptr) return ACL_SUCCESS;
    return Refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, call,
                  Concat("no room for ", bytes, " bytes; the ", CurrentChip().name, " has ",
                         CurrentChip().hbmBytes >> 30, " GiB"));
}

enum class Side { Host, Device, Either };

aclError CheckSpan(const char* call, const char* role, const void* pointer, size_t bytes, Side side)
{
    const auto refuse = [&](const auto&... reason) {
        return Refuse(ACL_ERROR_INVALID_PARAM, call, Concat(role, reason...));
    };
    if (pointer == nullptr) return refuse(" is null");
    const auto address = reinterpret_cast<uint64_t>(pointer);
    const std::optional<Allocation> allocation = FindAllocation(address);
    if (!allocation)
        return side == Side::Device ? refuse(" is not device memory, but the copy's kind says so") : ACL_SUCCESS;
    if (side == Side::Host) return refuse(" is device memory, but the copy's kind says host");
    const uint64_t offset = address - allocation->address;
    if (bytes <= allocation->reserved - offset) return ACL_SUCCESS;
    return refuse(" needs ", bytes, " bytes at offset ", offset, " of an allocation of ", allocation->bytes);
}

aclError CheckDestination(const char* call, void* dst, size_t dstMax, size_t count, Side side)
{
    if (count > dstMax)
        return Refuse(ACL_ERROR_INVALID_PARAM, call, Concat("count is ", count, ", above the destination's ", dstMax));
    return CheckSpan(call, "the destination", dst, count, side);
}

} // namespace

aclError aclrtMalloc(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/)
{
    return Allocate(__func__, pointer, bytes, 32);
}

aclError aclrtMallocAlign32(void** pointer, size_t bytes, aclrtMemMallocPolicy /*policy*/)
{
    return Allocate(__func__, pointer, bytes, 0);
}

aclError aclrtFree(void* pointer)
{
    if (FreeGlobal(pointer)) return ACL_SUCCESS;
    return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the pointer did not come from aclrtMalloc, or was already freed");
}

aclError aclrtMallocHost(void** pointer, size_t bytes)
{
    if (const aclError error = CheckRequest(__func__, pointer, bytes)) return error;
    if (posix_memalign(pointer, 64, bytes) == 0) return ACL_SUCCESS;
    return Refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, __func__, Concat("no room for ", bytes, " bytes"));
}

aclError aclrtFreeHost(void* pointer)
{
    if (const aclError error = CheckSpan(__func__, "the pointer", pointer, 0, Side::Host)) return error;
    std::free(pointer);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t dstMax, const void* src, size_t count, aclrtMemcpyKind kind)
{
    if (count == 0) return ACL_SUCCESS;
    const bool toDevice = kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    const bool fromDevice = kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    if (const aclError error = CheckDestination(__func__, dst, dstMax, count, toDevice ? Side::Device : Side::Host))
        return error;
    if (const aclError error = CheckSpan(__func__, "the source", src, count, fromDevice ? Side::Device : Side::Host))
        return error;
    std::memmove(dst, src, count);
    return ACL_SUCCESS;
}

aclError aclrtMemset(void* dst, size_t dstMax, int32_t value, size_t count)
{
    if (const aclError error = CheckDestination(__func__, dst, dstMax, count, Side::Either)) return error;
    std::memset(dst, value, count);
    return ACL_SUCCESS;
}
