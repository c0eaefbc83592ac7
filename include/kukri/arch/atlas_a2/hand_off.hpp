// The ring between a cube core and its vector cores. They share only GM, so the slots lie in a workspace, few enough to
// stay in L2, and cross-core flags say which are full. As with `Ring`, a stage's scope is the synchronisation.
#pragma once

#include "kukri/arch/atlas_a2/ring.hpp"
#include "kukri/arch/runtime.hpp"

namespace kukri {

template <class T>
class CubeToVectorRing {
public:
    static constexpr int kStages = 3;

    /// Uses cross-core flags 0 to 2 * kStages - 1.
    template <bool kProducer>
    class Stage {
    public:
        KUKRI_DEVICE explicit Stage(CubeToVectorRing& ring)
            : slot_(ring.taken_ % kStages), data_(ring.slots_ + slot_ * ring.slotElements_)
        {
            if (!kProducer || ring.taken_ >= kStages) AscendC::CrossCoreWaitFlag(kProducer ? kFree + slot_ : slot_);
            ++ring.taken_;
        }
        KUKRI_DEVICE ~Stage()
        {
            if constexpr (kProducer) AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_FIX>(slot_);
            if constexpr (!kProducer) AscendC::CrossCoreSetFlag<kWithinBlock, PIPE_MTE2>(kFree + slot_);
        }
        Stage(const Stage&) = delete;
        Stage& operator=(const Stage&) = delete;

        KUKRI_DEVICE __gm__ T* Data() const& { return data_; }
        void Data() const&& = delete;

    private:
        int64_t slot_;
        __gm__ T* data_;
    };

    /// The workspace has kStages slots for each block.
    KUKRI_DEVICE CubeToVectorRing(__gm__ T* workspace, int64_t slotElements)
        : slots_(workspace + Core::Index() * kStages * slotElements), slotElements_(slotElements)
    {
    }

    /// Leaves no flag set.
    KUKRI_DEVICE ~CubeToVectorRing()
    {
        for (int64_t slot = 0; Core::HasMatrixUnit() && slot < Min(taken_, kStages); ++slot)
            AscendC::CrossCoreWaitFlag(kFree + slot);
    }

    CubeToVectorRing(const CubeToVectorRing&) = delete;
    CubeToVectorRing& operator=(const CubeToVectorRing&) = delete;

    [[nodiscard]] KUKRI_DEVICE Stage<true> Produce() { return Stage<true>(*this); }
    /// Every vector core of the block takes every stage.
    [[nodiscard]] KUKRI_DEVICE Stage<false> Consume() { return Stage<false>(*this); }

private:
    using Core = ThisCore<Arch::AtlasA2>;
    static constexpr uint8_t kWithinBlock = 2;
    static constexpr int kFree = kStages;

    __gm__ T* slots_;
    int64_t slotElements_;
    int64_t taken_ = 0;
};

/// Waits for every core of a mixed kernel. After it, the scalar unit sees what they stored to `data`.
template <class T>
KUKRI_DEVICE void AwaitAllCores(const AscendC::GlobalTensor<T>& data)
{
    AscendC::SyncAll<false>();
    AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(data);
}

/// The vector unit overlaps its instructions, so this stands between two that touch the same bytes.
KUKRI_DEVICE void AwaitVectorUnit() { AscendC::PipeBarrier<PIPE_V>(); }

} // namespace kukri
