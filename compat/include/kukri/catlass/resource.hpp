// CATLASS's names for a core's buffers and for flags between cores, for code that handles them itself.
#pragma once

#include "kukri/catlass/core.hpp"

namespace Catlass::Arch {

template <AscendC::TPosition kPosition, kukri::Memory kMemory>
struct LocalBuffer {
    template <class T = half>
    KUKRI_DEVICE AscendC::LocalTensor<T> GetBufferByByte(uint32_t offset) const
    {
        return {kPosition, offset, static_cast<uint32_t>((AtlasA2::Capacity(kMemory) - offset) / sizeof(T))};
    }
};

template <class ArchTag>
struct Resource {
    AscendC::TPipe pipe;
    LocalBuffer<AscendC::TPosition::A1, kukri::Memory::L1> l1Buf;
    LocalBuffer<AscendC::TPosition::A2, kukri::Memory::L0A> l0ABuf;
    LocalBuffer<AscendC::TPosition::B2, kukri::Memory::L0B> l0BBuf;
    LocalBuffer<AscendC::TPosition::C2, kukri::Memory::BiasTable> btBuf;
    LocalBuffer<AscendC::TPosition::CO1, kukri::Memory::L0C> l0CBuf;
    LocalBuffer<AscendC::TPosition::VECCALC, kukri::Memory::UB> ubBuf;
};

struct CrossCoreFlag {
    KUKRI_HOST_DEVICE CrossCoreFlag(uint16_t flag = 0) : id(flag) {}

    uint16_t id;
};

/// A flag counts to 15, so every `kDepth` signals the sender waits for the receiver.
template <uint32_t kDepth = 15>
struct CrossCoreFlagWithReverse {
    KUKRI_HOST_DEVICE CrossCoreFlagWithReverse(uint16_t flag = 0, uint16_t reverse = 0) : id(flag), reverseId(reverse)
    {
    }

    KUKRI_DEVICE bool EndsRound() { return ++count % kDepth == 0; }

    uint16_t id, reverseId;
    uint32_t count = 0;
};

template <uint8_t kMode, pipe_t kPipe>
KUKRI_DEVICE void CrossCoreSetFlag(const CrossCoreFlag& flag)
{
    AscendC::CrossCoreSetFlag<kMode, kPipe>(flag.id);
}

KUKRI_DEVICE void CrossCoreWaitFlag(const CrossCoreFlag& flag) { AscendC::CrossCoreWaitFlag(flag.id); }

template <uint8_t kMode, pipe_t kPipe, uint32_t kDepth>
KUKRI_DEVICE void CrossCoreSetFlagWithReverse(CrossCoreFlagWithReverse<kDepth>& flag)
{
    AscendC::CrossCoreSetFlag<kMode, kPipe>(flag.id);
    if (flag.EndsRound()) AscendC::CrossCoreWaitFlag(flag.reverseId);
}

template <uint8_t kMode, pipe_t kPipe, uint32_t kDepth>
KUKRI_DEVICE void CrossCoreWaitFlagWithReverse(CrossCoreFlagWithReverse<kDepth>& flag)
{
    AscendC::CrossCoreWaitFlag(flag.id);
    if (flag.EndsRound()) AscendC::CrossCoreSetFlag<kMode, kPipe>(flag.reverseId);
}

} // namespace Catlass::Arch
