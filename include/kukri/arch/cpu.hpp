// The CPU as a device: a core is a thread of the pool, and device memory is the heap.
#pragma once

#include <cstdlib>
#include <cstring>
#include <exception>

#include "kukri/arch/arch.hpp"
#include "kukri/core/status.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri {

/// Outside a launch, the calling thread is the only core.
template <>
struct ThisCore<Arch::Cpu> {
    static int64_t Index() { return place.index; }
    static int64_t Count() { return place.count; }
    static constexpr bool HasMatrixUnit() { return true; }
    static constexpr bool HasVectorUnit() { return true; }
    static int64_t VectorIndex() { return Index(); }
    static int64_t VectorCount() { return Count(); }
    [[noreturn]] static void Abort(const char* reason) { throw std::invalid_argument(reason); }

private:
    friend struct Runtime<Arch::Cpu>;
    struct Place {
        int index, count;
    };
    static inline thread_local Place place{0, 1};
};

template <>
struct Runtime<Arch::Cpu> {
    static int CoreCount() { return simd::NumThreads(); }
    static int VectorCoreCount() { return CoreCount(); }

    /// Calls `Kernel{}(params)` on each of `cores` cores.
    template <class Kernel, Cores = Cores::Cube>
    static Status Launch(int cores, Stream /*stream*/, const typename Kernel::Params& params)
    {
        try {
            simd::Parallel(cores, [&](int core) {
                const Placement placement({core, cores});
                Kernel{}(params);
            });
        } catch (const std::bad_alloc&) {
            return Status::Error("out of memory");
        }
        return {};
    }

    static Status Synchronize(Stream /*stream*/ = nullptr) { return {}; }

    static Status Allocate(void** memory, size_t bytes)
    {
        return posix_memalign(memory, 64, bytes) == 0 ? Status{} : Status::Error("no memory for ", bytes, " bytes");
    }
    static void Free(void* memory) { std::free(memory); }

    static Status Upload(void* dst, const void* src, size_t bytes)
    {
        std::memcpy(dst, src, bytes);
        return {};
    }
    static Status Download(void* dst, const void* src, size_t bytes) { return Upload(dst, src, bytes); }

private:
    using Core = ThisCore<Arch::Cpu>;

    struct Placement {
        explicit Placement(Core::Place place) { Core::place = place; }
        ~Placement() { Core::place = outer; }
        const Core::Place outer = Core::place;
    };
};

} // namespace kukri
