// The rings between a cube core and its vector cores. On Atlas A2 they share only GM, so the slots lie in a workspace,
// few enough to stay in L2, and cross-core flags count the full and the free ones. As with `Ring`, a stage's scope is
// the synchronisation. Together, the classes of this file use cross-core flags 0 to 4.
#pragma once

#include "kukri/arch/npu/ring.hpp"
#include "kukri/arch/runtime.hpp"

namespace kukri {
namespace detail {

constexpr uint8_t kWithinBlock = 2; // the mode of a cross-core flag

/// Every vector core of the block takes every stage.
template <class T, bool kFromCube>
class CrossCoreRing {
public:
    static constexpr int kStages = Arch::Npu::kHandOffStages;
    static constexpr int64_t kBytes = 0; ///< of UB

    template <bool kProducer>
    class Stage {
    public:
        KUKRI_DEVICE explicit Stage(CrossCoreRing& ring)
            : data_(ring.slots_ + ring.taken_ % kStages * ring.slotElements_)
        {
            if (!kProducer || ring.taken_ >= kStages) AscendC::CrossCoreWaitFlag(kProducer ? kFree : kFull);
            ++ring.taken_;
        }
        KUKRI_DEVICE ~Stage()
        {
            constexpr pipe_t kPipe = kProducer ? (kFromCube ? PIPE_FIX : PIPE_MTE3) : PIPE_MTE2;
            AscendC::CrossCoreSetFlag<kWithinBlock, kPipe>(kProducer ? kFull : kFree);
        }
        Stage(const Stage&) = delete;
        Stage& operator=(const Stage&) = delete;

        KUKRI_DEVICE __gm__ T* Data() const& { return data_; }
        void Data() const&& = delete;
        /// The slot from `offset` on, as a matrix.
        KUKRI_DEVICE Tensor<T, RowMajor> View(const RowMajor& layout, int64_t offset = 0) const&
        {
            return {{data_ + offset}, layout};
        }

    private:
        __gm__ T* data_;
    };

    /// The workspace has kStages slots for each block.
    KUKRI_DEVICE CrossCoreRing(__gm__ T* workspace, int64_t slotElements)
        : slots_(Advanced(workspace, Core::Index() * kStages * slotElements)), slotElements_(slotElements)
    {
    }

    /// Leaves no flag set.
    KUKRI_DEVICE ~CrossCoreRing()
    {
        for (int64_t slot = 0; Core::HasMatrixUnit() == kFromCube && slot < Min(taken_, kStages); ++slot)
            AscendC::CrossCoreWaitFlag(kFree);
    }

    CrossCoreRing(const CrossCoreRing&) = delete;
    CrossCoreRing& operator=(const CrossCoreRing&) = delete;

    [[nodiscard]] KUKRI_DEVICE Stage<true> Produce() { return Stage<true>(*this); }
    [[nodiscard]] KUKRI_DEVICE Stage<false> Consume() { return Stage<false>(*this); }

private:
    using Core = ThisCore<Arch::Npu>;
    static constexpr uint16_t kFull = kFromCube ? 0 : 2, kFree = kFull + 1;

    __gm__ T* slots_;
    int64_t slotElements_;
    int64_t taken_ = 0;
};

} // namespace detail

template <class T>
using CubeToVectorRing = detail::CrossCoreRing<T, true>;
template <class T>
using VectorToCubeRing = detail::CrossCoreRing<T, false>;

/// Every core of a mixed kernel calls this. Cube cores go straight on; vector cores wait until all that the cubes have
/// stored so far is in memory.
KUKRI_DEVICE void PublishCubeStores()
{
    constexpr uint16_t kStored = 4;
    if (ThisCore<Arch::Npu>::HasMatrixUnit()) return AscendC::CrossCoreSetFlag<detail::kWithinBlock, PIPE_FIX>(kStored);
    AscendC::CrossCoreWaitFlag(kStored);
    AscendC::SyncAll<true>();
}

/// Waits for every core of a mixed kernel.
KUKRI_DEVICE void AwaitAllCores() { AscendC::SyncAll<false>(); }

/// The same, and after it the scalar unit sees what they stored to `data`.
template <class T>
KUKRI_DEVICE void AwaitAllCores(const AscendC::GlobalTensor<T>& data)
{
    AwaitAllCores();
    AscendC::DataCacheCleanAndInvalid<T, AscendC::CacheLine::ENTIRE_DATA_CACHE>(data);
}

/// The vector unit overlaps its instructions, so this stands between two that touch the same bytes.
KUKRI_DEVICE void AwaitVectorUnit() { AscendC::PipeBarrier<PIPE_V>(); }

} // namespace kukri
