// The scalar unit's data cache, and the ways round it.
#pragma once

#include "kukri/sim/ascendc/tensor.hpp"

namespace kukri::sim {
KUKRI_SIM_CALL void CleanCache(const Operand& tensor, bool everything);
KUKRI_SIM_CALL void PreloadCache(const Operand& tensor, int64_t offset);
KUKRI_SIM_CALL void LoadUncached(void* value, uint64_t address, uint16_t bytes);
KUKRI_SIM_CALL void StoreUncached(uint64_t address, const void* value, uint16_t bytes);
} // namespace kukri::sim

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

template <class T, CacheLine lines, DcciDst where = DcciDst::CACHELINE_OUT>
KUKRI_SIM_CALL void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor)
{
    static_assert(where != DcciDst::CACHELINE_ATOMIC, "this chip has no CACHELINE_ATOMIC");
    if constexpr (where != DcciDst::CACHELINE_UB) kukri::sim::CleanCache(tensor, lines == CacheLine::ENTIRE_DATA_CACHE);
}

/// UB is not cached.
template <class T, CacheLine lines, DcciDst where>
KUKRI_SIM_CALL void DataCacheCleanAndInvalid(const LocalTensor<T>& tensor)
{
    if constexpr (where != DcciDst::CACHELINE_UB && lines == CacheLine::ENTIRE_DATA_CACHE)
        kukri::sim::CleanCache(tensor, true);
}

template <class T>
KUKRI_SIM_CALL void DataCachePreload(const GlobalTensor<uint64_t>& tensor, T offset)
{
    kukri::sim::PreloadCache(tensor, offset);
}

/// Scalar accesses here are complete when they return.
template <MemDsbT>
KUKRI_SIM_CALL void DataSyncBarrier()
{
}

template <class T>
KUKRI_SIM_CALL T ReadGmByPassDCache(__gm__ T* address)
{
    T value;
    kukri::sim::LoadUncached(&value, reinterpret_cast<uint64_t>(address), sizeof(T));
    return value;
}

template <class T>
KUKRI_SIM_CALL void WriteGmByPassDCache(__gm__ T* address, PrimT<T> value)
{
    kukri::sim::StoreUncached(reinterpret_cast<uint64_t>(address), &value, sizeof(T));
}

} // namespace AscendC
