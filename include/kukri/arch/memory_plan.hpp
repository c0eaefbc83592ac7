// On-chip memory and event ids are claimed from a plan, never numbered by hand.
//
// A plan is constexpr. The same claims therefore place the buffers in a kernel, fail a static_assert when tiles are
// static, and fail a Status when they are not.
#pragma once

#include "kukri/arch/arch.hpp"
#include "kukri/core/options.hpp"

namespace kukri {

enum class Pipe : uint8_t {
    MTE2, ///< GM to L1 or UB
    MTE1, ///< L1 to L0A, L0B and the bias table
    M,    ///< the cube
    FIX,  ///< L0C to GM or L1
    V,    ///< the vector unit
    MTE3, ///< UB to GM
    S,    ///< the scalar unit
};

/// The first `kBytes` of a memory belong to the surrounding kernel.
template <Memory kMemory, int64_t kBytes>
struct UserBytes {
    static_assert(kMemory != Memory::Global && kBytes >= 0, "Kukri: UserBytes takes an on-chip memory and a size");
    using Key = std::integral_constant<Memory, kMemory>;
    static constexpr int64_t kValue = kBytes;
};

/// Ids below `kCount`, of every event, belong to the surrounding kernel.
template <int kCount>
struct UserEventIds {
    static_assert(kCount >= 0, "Kukri: UserEventIds takes a count");
    using Key = UserEventIds<0>;
    static constexpr int kValue = kCount;
};

/// What a plan must leave alone: any of `UserBytes` and `UserEventIds`.
/// By default that is no memory, and the event ids that a live TPipe holds: 0 to 2, or none on the 910.
template <class... Options>
struct Beside {
    using Key = Beside<>;
    template <Memory kMemory>
    static constexpr int64_t kBytes = detail::Pick<UserBytes<kMemory, 0>, Options...>::kValue;
    static constexpr int kEventIds = detail::Pick<UserEventIds<Arch::Npu::kHeldEventIds>, Options...>::kValue;

private:
    template <Memory kMemory>
    using In = std::integral_constant<Memory, kMemory>;
    using Keys = detail::KeySet<In<Memory::L1>, In<Memory::L0A>, In<Memory::L0B>, In<Memory::L0C>,
                                In<Memory::BiasTable>, In<Memory::UB>, UserEventIds<0>>;
    static_assert(Keys::template kKnows<Options...> && Keys::template kOnceEach<Options...>,
                  "Kukri: Beside takes UserEventIds, and UserBytes for each memory, at most once each");
};

/// Room for one matrix.
template <class T, class Layout, Memory kMemory>
struct Buffer {
    Address<T, kMemory> address;

    KUKRI_HOST_DEVICE constexpr Tensor<T, Layout, kMemory> View(int64_t rows, int64_t cols) const
    {
        return {address, Layout::Dense(rows, cols)};
    }

    template <class Plan>
    KUKRI_HOST_DEVICE constexpr void Claim(Plan& plan, int64_t elements)
    {
        address = plan.template Claim<T, kMemory>(elements);
    }
};

template <class ArchTag, class Neighbour = Beside<>>
class MemoryPlan {
public:
    KUKRI_HOST_DEVICE constexpr MemoryPlan()
        : used_{0,
                Neighbour::template kBytes<Memory::L1>,
                Neighbour::template kBytes<Memory::L0A>,
                Neighbour::template kBytes<Memory::L0B>,
                Neighbour::template kBytes<Memory::L0C>,
                Neighbour::template kBytes<Memory::BiasTable>,
                Neighbour::template kBytes<Memory::UB>}
    {
    }

    /// The next `elements` of a memory. Claims always succeed; ask `Fits` afterwards.
    template <class T, Memory kMemory>
    KUKRI_HOST_DEVICE constexpr Address<T, kMemory> Claim(int64_t elements)
    {
        int64_t& used = used_[static_cast<int>(kMemory)];
        const int64_t offset = RoundUp(used, ArchTag::Alignment(kMemory));
        used = offset + elements * int64_t{sizeof(T)};
        return {offset, used};
    }

    /// Returns the first of `count` ids, free in both directions between the pipes.
    KUKRI_HOST_DEVICE constexpr int ClaimEventIds(Pipe producer, Pipe consumer, int count)
    {
        int& claimed = eventIds_[Min(static_cast<int>(producer), static_cast<int>(consumer))]
                                [Max(static_cast<int>(producer), static_cast<int>(consumer))];
        claimed += count;
        mostEventIds_ = static_cast<int>(Max(mostEventIds_, claimed));
        return Neighbour::kEventIds + claimed - count;
    }

    KUKRI_HOST_DEVICE constexpr int64_t BytesNeeded(Memory memory) const { return used_[static_cast<int>(memory)]; }
    KUKRI_HOST_DEVICE constexpr bool Fits(Memory memory) const
    {
        return BytesNeeded(memory) <= ArchTag::Capacity(memory);
    }
    /// For the busiest pair of pipes, the neighbour's included.
    KUKRI_HOST_DEVICE constexpr int EventIdsNeeded() const { return Neighbour::kEventIds + mostEventIds_; }

private:
    int64_t used_[7];
    int eventIds_[7][7] = {};
    int mostEventIds_ = 0;
};

/// The buffers and event ids of a `Ring`. A Slot is a Buffer, or a struct of them with its own `Claim(plan, sizes...)`.
template <Pipe kProducerPipe, Pipe kConsumerPipe, int kStageCount, class SlotType, bool kHasEvents = true>
struct RingPlan {
    using Slot = SlotType;
    static constexpr Pipe kProducer = kProducerPipe;
    static constexpr Pipe kConsumer = kConsumerPipe;
    static constexpr int kStages = kStageCount;
    /// False where the instructions synchronise by themselves, through unit flags.
    static constexpr bool kEvents = kHasEvents;

    template <class Plan, class... Sizes>
    KUKRI_HOST_DEVICE constexpr explicit RingPlan(Plan& plan, const Sizes&... sizes)
        : firstEventId(plan.ClaimEventIds(kProducer, kConsumer, kEvents ? kStages : 0))
    {
        for (Slot& slot : slots) slot.Claim(plan, sizes...);
    }

    int firstEventId;
    Slot slots[kStages] = {};
};

} // namespace kukri
