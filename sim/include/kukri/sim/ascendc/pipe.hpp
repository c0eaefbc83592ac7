// TPipe and the buffers and queues that it hands out. Their state lives in the emulated core.
#pragma once

#include "kukri/sim/ascendc/sync.hpp"
#include "kukri/sim/ascendc/tensor.hpp"

namespace kukri::sim::tpipe {

KUKRI_SIM_ENTRY void Open();
KUKRI_SIM_ENTRY void Close(bool barrier);
KUKRI_SIM_ENTRY int8_t FindEventId(AscendC::HardEvent event, bool claim);
KUKRI_SIM_ENTRY void ReleaseEventId(AscendC::HardEvent event, int8_t id);

KUKRI_SIM_ENTRY AscendC::TBuffAddr InitBuffer(AscendC::TPosition position, uint32_t bytes);
KUKRI_SIM_ENTRY AscendC::TBuffAddr Part(const AscendC::TBuffAddr& whole, uint64_t offset, uint64_t bytes);

/// A queue's number within its core; 0 until it is initialised.
using QueueId = int32_t;
KUKRI_SIM_ENTRY QueueId InitQueue(AscendC::TPosition from, AscendC::TPosition to, int32_t depth, uint8_t blocks,
                                  uint32_t bytes);
KUKRI_SIM_ENTRY AscendC::TBuffAddr Alloc(QueueId queue);
KUKRI_SIM_ENTRY void EnQue(QueueId queue, AscendC::TBufHandle block);
KUKRI_SIM_ENTRY AscendC::TBuffAddr DeQue(QueueId queue);
KUKRI_SIM_ENTRY void Free(QueueId queue, AscendC::TBufHandle block);

template <class T>
KUKRI_SIM_CALL AscendC::LocalTensor<T> View(const AscendC::TBuffAddr& address)
{
    AscendC::LocalTensor<T> tensor;
    tensor.SetAddr(address);
    return tensor;
}

} // namespace kukri::sim::tpipe

namespace AscendC {

using TEventID = int8_t;

template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> AllocTensor()
    {
        return kukri::sim::tpipe::View<T>(kukri::sim::tpipe::Alloc(id_));
    }

    template <class T>
    KUKRI_SIM_CALL bool EnQue(const LocalTensor<T>& tensor)
    {
        kukri::sim::tpipe::EnQue(id_, tensor.address_.bufferHandle);
        return true;
    }

    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> DeQue()
    {
        return kukri::sim::tpipe::View<T>(kukri::sim::tpipe::DeQue(id_));
    }

    template <class T>
    KUKRI_SIM_CALL void FreeTensor(LocalTensor<T>& tensor)
    {
        kukri::sim::tpipe::Free(id_, tensor.address_.bufferHandle);
    }

private:
    friend class TPipe;
    kukri::sim::tpipe::QueueId id_ = 0;
};

} // namespace AscendC

namespace kukri::sim::tpipe {

/// Where the data of a queue at `position` comes from, and where it goes.
KUKRI_SIM_CALL constexpr AscendC::TPosition SourceOf(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    switch (position) {
        case P::A2: return P::A1;
        case P::B2: return P::B1;
        case P::C2:
        case P::C2PIPE2GM: return P::C1;
        case P::VECOUT:
        case P::VECCALC:
        case P::CO1: return position;
        default: return P::GM;
    }
}

KUKRI_SIM_CALL constexpr AscendC::TPosition DestinationOf(AscendC::TPosition position)
{
    using P = AscendC::TPosition;
    return position == P::VECOUT || position == P::CO1 ? P::GM : position;
}

} // namespace kukri::sim::tpipe

namespace AscendC {

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<kukri::sim::tpipe::SourceOf(position), kukri::sim::tpipe::DestinationOf(position), depth, mask> {
};

template <TPosition position = TPosition::VECCALC>
class TBuf {
public:
    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> Get()
    {
        return kukri::sim::tpipe::View<T>(kukri::sim::tpipe::Part(block_, 0, block_.dataLen));
    }

    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> Get(uint32_t elements)
    {
        return GetWithOffset<T>(elements, 0);
    }

    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> GetWithOffset(uint32_t elements, uint32_t offset)
    {
        return kukri::sim::tpipe::View<T>(kukri::sim::tpipe::Part(block_, offset, kukri::sim::BytesOf<T>(elements)));
    }

private:
    friend class TPipe;
    TBuffAddr block_;
};

class TPipe {
public:
    KUKRI_SIM_CALL TPipe() { kukri::sim::tpipe::Open(); }
    KUKRI_SIM_CALL ~TPipe()
    {
        if (live_) Destroy();
    }
    TPipe(const TPipe&) = delete;
    TPipe& operator=(const TPipe&) = delete;

    template <TPosition from, TPosition to, int32_t depth, auto mask>
    KUKRI_SIM_CALL bool InitBuffer(TQueBind<from, to, depth, mask>& queue, uint8_t blocks, uint32_t bytes)
    {
        queue.id_ = kukri::sim::tpipe::InitQueue(from, to, depth, blocks, bytes);
        return true;
    }

    template <TPosition position>
    KUKRI_SIM_CALL bool InitBuffer(TBuf<position>& buffer, uint32_t bytes)
    {
        buffer.block_ = kukri::sim::tpipe::InitBuffer(position, bytes);
        return true;
    }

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

    KUKRI_SIM_CALL void Destroy()
    {
        live_ = false;
        kukri::sim::tpipe::Close(true);
    }

private:
    bool live_ = true;
};

} // namespace AscendC
