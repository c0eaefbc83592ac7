// The ring from a cube core straight into the UB of its vector cores, each of which gets half of a slot's rows. It is
// used as `CubeToVectorRing` is, and in its place.
#pragma once

#include "kukri/arch/npu/hand_off.hpp"

namespace kukri {

template <class T>
class CubeToUbRing {
public:
    /// At the top of each UB. Half of what L0C holds fits once, and smaller tiles more often.
    static constexpr int64_t kBytes = Arch::Npu::Capacity(Memory::L0C) / 2;

    template <bool kProducer>
    class Stage {
    public:
        KUKRI_DEVICE explicit Stage(CubeToUbRing& ring) : address_(ring.Next())
        {
            AscendC::CrossCoreWaitFlag(kProducer ? kFree : kFull);
        }
        KUKRI_DEVICE ~Stage()
        {
            AscendC::CrossCoreSetFlag<detail::kWithinBlock, kProducer ? PIPE_FIX : PIPE_V>(kProducer ? kFull : kFree);
        }
        Stage(const Stage&) = delete;
        Stage& operator=(const Stage&) = delete;

        /// On a vector core, its own rows.
        KUKRI_DEVICE Address<T, Memory::UB> Data() const& { return address_; }
        void Data() const&& = delete;
        KUKRI_DEVICE Tensor<T, HalvedRows, Memory::UB> View(const RowMajor& layout, int64_t offset = 0) const&
        {
            return {address_ + offset, {layout.rows, layout.cols, layout.pitch}};
        }

    private:
        Address<T, Memory::UB> address_;
    };

    /// The cube stores nothing before both vector cores are here, and so done with whatever else they kept in UB.
    KUKRI_DEVICE CubeToUbRing(__gm__ T* /*workspace*/, int64_t slotElements)
        : slotBytes_(slotElements / 2 * int64_t{sizeof(T)}),
          stages_(Min(kBytes / slotBytes_, Arch::Npu::kHandOffStages))
    {
        if (Core::HasMatrixUnit()) return;
        const Quiescent quiescent;
        for (int64_t slot = 0; slot < stages_; ++slot) AscendC::CrossCoreSetFlag<detail::kWithinBlock, PIPE_V>(kFree);
    }

    /// Leaves no flag set.
    KUKRI_DEVICE ~CubeToUbRing()
    {
        for (int64_t slot = 0; Core::HasMatrixUnit() && slot < stages_; ++slot) AscendC::CrossCoreWaitFlag(kFree);
    }

    CubeToUbRing(const CubeToUbRing&) = delete;
    CubeToUbRing& operator=(const CubeToUbRing&) = delete;

    [[nodiscard]] KUKRI_DEVICE Stage<true> Produce() { return Stage<true>(*this); }
    [[nodiscard]] KUKRI_DEVICE Stage<false> Consume() { return Stage<false>(*this); }

private:
    using Core = ThisCore<Arch::Npu>;
    static constexpr uint16_t kFull = 0, kFree = 1;

    KUKRI_DEVICE Address<T, Memory::UB> Next()
    {
        const int64_t start = Arch::Npu::Capacity(Memory::UB) - kBytes + cursor_ * slotBytes_;
        cursor_ = cursor_ + 1 == stages_ ? 0 : cursor_ + 1;
        return {start, start + slotBytes_};
    }

    int64_t slotBytes_, stages_, cursor_ = 0;
};

} // namespace kukri
