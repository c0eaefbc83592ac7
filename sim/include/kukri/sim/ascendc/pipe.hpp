// TPipe and its pools, which hand out on-chip memory and event ids.
#pragma once

#include "kukri/sim/ascendc/data_copy.hpp"
#include "kukri/sim/ascendc/queue.hpp"

namespace AscendC {
using TEventID = int8_t;
class TPipe;
template <TPosition position, uint32_t bufIDSize = 4>
class TBufPool;
} // namespace AscendC

KUKRI_SIM_CALL AscendC::TPipe* GetTPipePtr();

namespace kukri::sim::tpipe {

/// A range that hands out blocks. A TPipe's own cursors are in the core, and its pool is null.
struct Pool {
    AscendC::TBuffAddr range;
    uint32_t used = 0, blocks = 0, maxBlocks = 0;
};

struct QueueType {
    AscendC::TPosition from, to;
    int32_t depth;
    uint32_t configuredBlocks, configuredBytes;
};

struct Placement {
    uint32_t address, bytes;
};

KUKRI_SIM_CALL void Open(AscendC::TPipe* owner);
KUKRI_SIM_CALL void Adopt(AscendC::TPipe* owner);
KUKRI_SIM_CALL void Close(bool barrier);
KUKRI_SIM_CALL void Reset(Pool* pool);
KUKRI_SIM_CALL int8_t FindEventId(AscendC::HardEvent event, bool claim);
KUKRI_SIM_CALL void ReleaseEventId(AscendC::HardEvent event, int8_t id);

KUKRI_SIM_CALL AscendC::TBuffAddr InitBuffer(Pool* pool, AscendC::TPosition position, uint32_t bytes);
KUKRI_SIM_CALL void InitPool(Pool* parent, Pool& pool, AscendC::TPosition position, uint32_t bytes,
                             const Pool* overlaid);
/// With `placements`, there is one for each block.
KUKRI_SIM_CALL QueueId InitQueue(Pool* pool, const QueueType& type, uint8_t blocks, uint32_t bytes,
                                 const Placement* placements);
KUKRI_SIM_CALL AscendC::TBuffAddr Unclaimed(AscendC::TPosition position);

KUKRI_SIM_CALL void InitSpill(const Operand& gm, int64_t bytes);
KUKRI_SIM_CALL void Spill(const Operand& tensor, const AscendC::DataCopyParams& params, int64_t offset, bool out);

/// What TPipe and TBufPool have in common.
class Arena {
public:
    template <AscendC::TPosition from, AscendC::TPosition to, int32_t depth, auto mask>
    KUKRI_SIM_CALL bool InitBuffer(AscendC::TQueBind<from, to, depth, mask>& queue, uint8_t blocks, uint32_t bytes)
    {
        QueueType type{from, to, depth, 0, 0};
        if constexpr (std::is_pointer_v<decltype(mask)>) type = {from, to, depth, mask->bufferNumber, mask->bufferLen};
        queue.id_ = InitQueue(Own(), type, blocks, bytes, nullptr);
        return true;
    }

    template <AscendC::TPosition from, AscendC::TPosition to, int32_t depth, auto mask, class... Address,
              class... Bytes>
    KUKRI_SIM_CALL bool InitBuffer(AscendC::TQueBind<from, to, depth, mask>& queue,
                                   const std::tuple<Address, Bytes>&... blocks)
    {
        const Placement placements[] = {{uint32_t(std::get<0>(blocks)), uint32_t(std::get<1>(blocks))}...};
        queue.id_ = InitQueue(Own(), {from, to, depth, 0, 0}, sizeof...(blocks), 0, placements);
        return true;
    }

    template <AscendC::TPosition position>
    KUKRI_SIM_CALL bool InitBuffer(AscendC::TBuf<position>& buffer, uint32_t bytes)
    {
        buffer.block_ = tpipe::InitBuffer(Own(), position, bytes);
        return true;
    }

    template <AscendC::TPosition position, uint32_t size>
    KUKRI_SIM_CALL bool InitBufPool(AscendC::TBufPool<position, size>& pool, uint32_t bytes)
    {
        InitPool(Own(), pool.pool_, position, bytes, nullptr);
        return true;
    }

    template <AscendC::TPosition position, uint32_t size>
    KUKRI_SIM_CALL bool InitBufPool(AscendC::TBufPool<position, size>& pool, uint32_t bytes, const Arena& overlaid)
    {
        InitPool(Own(), pool.pool_, position, bytes, &overlaid.pool_);
        return true;
    }

    KUKRI_SIM_CALL void Reset() { tpipe::Reset(Own()); }

protected:
    KUKRI_SIM_CALL explicit Arena(uint32_t maxBlocks) { pool_.maxBlocks = maxBlocks; }

private:
    KUKRI_SIM_CALL Pool* Own() { return pool_.maxBlocks > 0 ? &pool_ : nullptr; }

    Pool pool_;
};

} // namespace kukri::sim::tpipe

namespace AscendC {

template <TPosition position, uint32_t bufIDSize>
class TBufPool : public kukri::sim::tpipe::Arena {
    static_assert(bufIDSize >= 1 && bufIDSize <= 16, "a TBufPool manages 1 to 16 blocks");

public:
    KUKRI_SIM_CALL TBufPool() : Arena(bufIDSize) {}
};

class TPipe : public kukri::sim::tpipe::Arena {
public:
    KUKRI_SIM_CALL TPipe() : Arena(0) { kukri::sim::tpipe::Open(this); }
    KUKRI_SIM_CALL ~TPipe() { Close(true); }
    TPipe(const TPipe&) = delete;
    TPipe& operator=(const TPipe&) = delete;

    KUKRI_SIM_CALL void Init()
    {
        live_ = true;
        kukri::sim::tpipe::Adopt(this);
    }
    KUKRI_SIM_CALL void Destroy() { Close(true); }
    KUKRI_SIM_CALL void DestroyWithoutPipeAll() { Close(false); }

    template <HardEvent event>
    KUKRI_SIM_CALL TEventID AllocEventID()
    {
        return kukri::sim::tpipe::FindEventId(event, true);
    }

    template <HardEvent event>
    KUKRI_SIM_CALL void ReleaseEventID(TEventID id)
    {
        kukri::sim::tpipe::ReleaseEventId(event, id);
    }

    KUKRI_SIM_CALL TEventID FetchEventID(HardEvent event) { return kukri::sim::tpipe::FindEventId(event, false); }
    template <HardEvent event>
    KUKRI_SIM_CALL TEventID FetchEventID()
    {
        return FetchEventID(event);
    }

    template <class T>
    KUKRI_SIM_CALL void InitSpmBuffer(const GlobalTensor<T>& workspace, int32_t bytes)
    {
        kukri::sim::tpipe::InitSpill(workspace, bytes);
    }
    template <class T>
    KUKRI_SIM_CALL void WriteSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0)
    {
        kukri::sim::tpipe::Spill(tensor, params, offset, true);
    }
    template <class T>
    KUKRI_SIM_CALL void ReadSpmBuffer(const LocalTensor<T>& tensor, const DataCopyParams& params, int32_t offset = 0)
    {
        kukri::sim::tpipe::Spill(tensor, params, offset, false);
    }
    template <class T>
    KUKRI_SIM_CALL void WriteSpmBuffer(const LocalTensor<T>& tensor, int32_t count, int32_t offset = 0)
    {
        WriteSpmBuffer(tensor, {1, static_cast<uint16_t>((count * sizeof(T) + 31) / 32), 0, 0}, offset);
    }
    template <class T>
    KUKRI_SIM_CALL void ReadSpmBuffer(const LocalTensor<T>& tensor, int32_t count, int32_t offset = 0)
    {
        ReadSpmBuffer(tensor, {1, static_cast<uint16_t>((count * sizeof(T) + 31) / 32), 0, 0}, offset);
    }

private:
    KUKRI_SIM_CALL void Close(bool barrier)
    {
        if (live_) kukri::sim::tpipe::Close(barrier);
        live_ = false;
    }

    bool live_ = true;
};

template <class T, TPosition position>
KUKRI_SIM_CALL bool PopStackBuffer(LocalTensor<T>& tensor)
{
    tensor.SetAddr(kukri::sim::tpipe::Unclaimed(position));
    return true;
}

} // namespace AscendC
