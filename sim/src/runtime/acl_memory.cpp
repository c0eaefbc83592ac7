// Allocation, and copies between host and device.
#include <cstdlib>
#include <cstring>

#include "check/checker.hpp"
#include "kukri/sim/chip.hpp"
#include "profile/profiler.hpp"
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

bool MovesData()
{
    const Profiler::Lock profiler;
    return !profiler || !profiler->options.timingOnly;
}

/// Tells the timing model, which may leave the bytes where they are.
bool Admit(uint64_t dst, uint64_t src, uint64_t dstBytes, uint64_t srcBytes)
{
    const Profiler::Lock profiler;
    return !profiler || profiler->OnTransfer(dst, src, dstBytes, srcBytes);
}

aclError Allocate(const char* call, void** pointer, size_t bytes, size_t padding)
{
    if (const aclError error = CheckRequest(call, pointer, bytes)) return error;
    const std::optional<Allocation> allocation = AllocateGlobal(bytes, (bytes + 31) / 32 * 32 + padding, MovesData());
    *pointer = allocation ? reinterpret_cast<void*>(allocation->address) : nullptr;
    if (allocation) {
        if (const Checker::Lock checker{}) checker->OnAllocate(*allocation);
        if (const Profiler::Lock profiler{}) profiler->OnAllocate(*allocation);
        return ACL_SUCCESS;
    }
    return Refuse(ACL_ERROR_RT_MEMORY_ALLOCATION, call,
                  Concat("no room for ", bytes, " bytes; the ", CurrentChip().name, " has ",
                         CurrentChip().hbmBytes >> 30, " GiB"));
}

enum class Side { Host, Device, Either };

aclError CheckSpan(const char* call, const char* role, uint64_t address, size_t bytes, Side side)
{
    const auto refuse = [&](const auto&... reason) {
        return Refuse(ACL_ERROR_INVALID_PARAM, call, Concat(role, reason...));
    };
    if (address == 0) return refuse(" is null");
    const std::optional<Allocation> allocation = FindNearestAllocation(address);
    if (!allocation)
        return side == Side::Device ? refuse(" is not device memory, but the copy's kind says so") : ACL_SUCCESS;
    if (side == Side::Host) return refuse(" is device memory, but the copy's kind says host");
    const auto offset = static_cast<int64_t>(address - allocation->address);
    if (!allocation->freed && allocation->Contains(address) && bytes <= allocation->reserved - offset)
        return ACL_SUCCESS;

    const std::string reason = allocation->freed ? " was freed"
                                                 : Concat(" needs ", bytes, " bytes at offset ", offset,
                                                          " of an allocation of ", allocation->bytes);
    if (const Checker::Lock checker{}) {
        checker->reporter.Report(
            {Severity::Error,
             Problem::Bounds,
             {CaptureHostStack(), Concat(call, ": ", role, reason)},
             {{allocation->site, allocation->freed ? "it was freed here" : "it was allocated here"}}});
    }
    return refuse(reason);
}

aclError CheckCount(const char* call, size_t count, size_t room)
{
    return count <= room
               ? ACL_SUCCESS
               : Refuse(ACL_ERROR_INVALID_PARAM, call, Concat("count is ", count, ", above the destination's ", room));
}

uint64_t AddressOf(const void* pointer) { return reinterpret_cast<uint64_t>(pointer); }

/// An asynchronous one takes effect at once too; only the checker knows the difference.
aclError Copy(const Checker::Transfer& copy, aclrtMemcpyKind kind, bool anyAlignment = false)
{
    if (const aclError error = copy.stream ? RequireStream(copy.call, *copy.stream) : ACL_SUCCESS) return error;
    if (copy.bytes == 0 || copy.rows == 0) return ACL_SUCCESS;
    if (const aclError error = CheckCount(copy.call, copy.bytes, std::min(copy.dstPitch, copy.srcPitch))) return error;
    const auto span = [&](uint64_t pitch) {
        uint64_t start = 0;
        return __builtin_mul_overflow(copy.rows - 1, pitch, &start) || start > UINT64_MAX - copy.bytes
                   ? UINT64_MAX
                   : start + copy.bytes;
    };
    const bool toDevice = kind == ACL_MEMCPY_HOST_TO_DEVICE || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    const bool fromDevice = kind == ACL_MEMCPY_DEVICE_TO_HOST || kind == ACL_MEMCPY_DEVICE_TO_DEVICE;
    if (const aclError error = CheckSpan(copy.call, "the destination", copy.dst, span(copy.dstPitch),
                                         toDevice ? Side::Device : Side::Host))
        return error;
    if (const aclError error =
            CheckSpan(copy.call, "the source", copy.src, span(copy.srcPitch), fromDevice ? Side::Device : Side::Host))
        return error;
    if (!anyAlignment && copy.stream && toDevice && fromDevice && (copy.dst | copy.src) % 64 != 0) {
        return Refuse(ACL_ERROR_MEMORY_ADDRESS_UNALIGNED, copy.call,
                      "an asynchronous copy within the device needs addresses aligned to 64 bytes");
    }
    if (const Checker::Lock checker{}) checker->OnTransfer(copy);
    if (!Admit(copy.dst, copy.src, span(copy.dstPitch), span(copy.srcPitch))) return ACL_SUCCESS;
    for (uint64_t row = 0; row < copy.rows; ++row) {
        std::memmove(reinterpret_cast<void*>(copy.dst + row * copy.dstPitch),
                     reinterpret_cast<const void*>(copy.src + row * copy.srcPitch), copy.bytes);
    }
    return ACL_SUCCESS;
}

aclError Set(const char* call, std::optional<aclrtStream> stream, void* dst, size_t dstMax, int32_t value, size_t count)
{
    if (const aclError error = stream ? RequireStream(call, *stream) : ACL_SUCCESS) return error;
    if (const aclError error = CheckCount(call, count, dstMax)) return error;
    if (const aclError error = CheckSpan(call, "the destination", AddressOf(dst), count, Side::Either)) return error;
    if (const Checker::Lock checker{}) checker->OnTransfer({call, stream, AddressOf(dst), 0, 0, 0, count, 1});
    if (Admit(AddressOf(dst), 0, count, 0)) std::memset(dst, value, count);
    return ACL_SUCCESS;
}

} // namespace

aclError kukri::sim::CopyOnDevice(void* dst, const void* src, size_t bytes, aclrtStream stream)
{
    return Copy({"AutoContiguous", stream, AddressOf(dst), bytes, AddressOf(src), bytes, bytes, 1},
                ACL_MEMCPY_DEVICE_TO_DEVICE, /*anyAlignment=*/true);
}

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
    const Checker::Lock checker;
    if (const std::optional<Allocation> freed = FreeGlobal(pointer)) {
        if (checker) checker->OnFree(*freed);
        return ACL_SUCCESS;
    }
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
    if (const aclError error = CheckSpan(__func__, "the pointer", AddressOf(pointer), 0, Side::Host)) return error;
    std::free(pointer);
    return ACL_SUCCESS;
}

aclError aclrtMemcpy(void* dst, size_t dstMax, const void* src, size_t count, aclrtMemcpyKind kind)
{
    return Copy({__func__, std::nullopt, AddressOf(dst), dstMax, AddressOf(src), count, count, 1}, kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t dstMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream)
{
    return Copy({__func__, stream, AddressOf(dst), dstMax, AddressOf(src), count, count, 1}, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
                       aclrtMemcpyKind kind)
{
    return Copy({__func__, std::nullopt, AddressOf(dst), dstPitch, AddressOf(src), srcPitch, width, height}, kind);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream)
{
    return Copy({__func__, stream, AddressOf(dst), dstPitch, AddressOf(src), srcPitch, width, height}, kind);
}

aclError aclrtMemset(void* dst, size_t dstMax, int32_t value, size_t count)
{
    return Set(__func__, std::nullopt, dst, dstMax, value, count);
}

aclError aclrtMemsetAsync(void* dst, size_t dstMax, int32_t value, size_t count, aclrtStream stream)
{
    return Set(__func__, stream, dst, dstMax, value, count);
}
