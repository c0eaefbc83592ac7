// Queues and scratch buffers. Their state lives in the emulated core.
#pragma once

#include "kukri/sim/ascendc/sync.hpp"
#include "kukri/sim/ascendc/tensor.hpp"

namespace AscendC {

enum class TBufState : uint8_t { FREE, OCCUPIED, ENQUE, DEQUE };

struct TQueConfig {
    bool nd2nz = false, nz2nd = false, scmBlockGroup = false;
    uint32_t bufferLen = 0, bufferNumber = 0, consumerSize = 0;
    TPosition consumer[8] = {};
    bool enableStaticEvtId = false, enableLoopQueue = false;
};

} // namespace AscendC

namespace kukri::sim::tpipe {

/// A queue's number within its core; 0 until it is initialised.
using QueueId = int64_t;

/// Overrides the event of one hand-over.
struct Direction {
    AscendC::TPosition from = AscendC::TPosition::MAX, to = AscendC::TPosition::MAX;
};

struct QueueCounts {
    int32_t queued, free;
};

KUKRI_SIM_CALL AscendC::TBuffAddr Alloc(QueueId queue);
KUKRI_SIM_CALL void EnQue(QueueId queue, AscendC::TBufHandle block, Direction direction);
/// Takes `block`, or the oldest if that is null.
KUKRI_SIM_CALL AscendC::TBuffAddr DeQue(QueueId queue, AscendC::TBufHandle block, Direction direction);
KUKRI_SIM_CALL void Free(QueueId queue, AscendC::TBufHandle block);
KUKRI_SIM_CALL void AwaitReleases(QueueId queue);
KUKRI_SIM_CALL QueueCounts Count(QueueId queue);
KUKRI_SIM_CALL AscendC::TBufState StateOf(QueueId queue, AscendC::TBufHandle block);
KUKRI_SIM_CALL AscendC::TBuffAddr Part(const AscendC::TBuffAddr& whole, uint64_t offset, uint64_t bytes);

template <class T>
KUKRI_SIM_CALL AscendC::LocalTensor<T> View(const AscendC::TBuffAddr& address)
{
    AscendC::LocalTensor<T> tensor;
    tensor.SetAddr(address);
    return tensor;
}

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

class Arena;

} // namespace kukri::sim::tpipe

namespace AscendC {

template <TPosition from, TPosition to, int32_t depth, auto mask = 0>
class TQueBind {
public:
    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> AllocTensor()
    {
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
        return kukri::sim::tpipe::View<T>(kukri::sim::tpipe::Alloc(id_));
    }

    template <class T>
    KUKRI_SIM_CALL void AllocTensor(LocalTensor<T>& tensor)
    {
        tensor.SetAddr(kukri::sim::tpipe::Alloc(id_));
    }

    template <class T>
    KUKRI_SIM_CALL bool EnQue(const LocalTensor<T>& tensor)
    {
        return EnQue<TPosition::MAX, TPosition::MAX, T>(tensor);
    }

    template <TPosition source, TPosition destination, class T>
    KUKRI_SIM_CALL bool EnQue(const LocalTensor<T>& tensor)
    {
        kukri::sim::tpipe::EnQue(id_, tensor.GetBufferHandle(), {source, destination});
        return true;
    }

    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> DeQue()
    {
        return DeQue<TPosition::MAX, TPosition::MAX, T>();
    }

    template <TPosition source, TPosition destination, class T>
    KUKRI_SIM_CALL LocalTensor<T> DeQue()
    {
        static_assert(depth != 0, "a queue of depth 0 takes the tensor as an argument");
        return kukri::sim::tpipe::View<T>(kukri::sim::tpipe::DeQue(id_, nullptr, {source, destination}));
    }

    template <class T>
    KUKRI_SIM_CALL void DeQue(LocalTensor<T>& tensor)
    {
        static_assert(depth == 0, "only a queue of depth 0 takes the tensor as an argument");
        kukri::sim::tpipe::DeQue(id_, tensor.GetBufferHandle(), {});
    }

    template <class T>
    KUKRI_SIM_CALL void FreeTensor(const LocalTensor<T>& tensor)
    {
        kukri::sim::tpipe::Free(id_, tensor.GetBufferHandle());
    }

    KUKRI_SIM_CALL int32_t GetTensorCountInQue() { return kukri::sim::tpipe::Count(id_).queued; }
    KUKRI_SIM_CALL bool HasTensorInQue() { return GetTensorCountInQue() > 0; }
    KUKRI_SIM_CALL bool VacantInQue() { return GetTensorCountInQue() < depth; }
    KUKRI_SIM_CALL bool HasIdleBuffer() { return kukri::sim::tpipe::Count(id_).free > 0; }
    KUKRI_SIM_CALL void FreeAllEvent() { kukri::sim::tpipe::AwaitReleases(id_); }

    template <class T>
    KUKRI_SIM_CALL TBufState GetState(const LocalTensor<T>& tensor) const
    {
        return kukri::sim::tpipe::StateOf(id_, tensor.GetBufferHandle());
    }

private:
    friend class kukri::sim::tpipe::Arena;
    kukri::sim::tpipe::QueueId id_ = 0;
};

template <TPosition position, int32_t depth, auto mask = 0>
class TQue
    : public TQueBind<kukri::sim::tpipe::SourceOf(position), kukri::sim::tpipe::DestinationOf(position), depth, mask> {
};

template <TPosition position, int32_t depth = 1, auto mask = 0>
using TSCM = TQueBind<position, TPosition::TSCM, depth, mask>;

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

    // It takes a queue's calls too, and synchronises nothing.
    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> AllocTensor()
    {
        return Get<T>();
    }
    template <class T>
    KUKRI_SIM_CALL LocalTensor<T> DeQue()
    {
        return Get<T>();
    }
    template <class T>
    KUKRI_SIM_CALL bool EnQue(const LocalTensor<T>& /*tensor*/)
    {
        return true;
    }
    template <class T>
    KUKRI_SIM_CALL void FreeTensor(const LocalTensor<T>& /*tensor*/)
    {
    }

private:
    friend class kukri::sim::tpipe::Arena;
    TBuffAddr block_;
};

} // namespace AscendC
