// What the cube's main loop keeps on the chip: four rings, the slots that they hold, and those of A.
#pragma once

#include "kukri/arch/memory_plan.hpp"
#include "kukri/gemm/arguments.hpp"

namespace kukri::detail {

template <class ArchTag, class Policy, class A, class B, class BiasElement, class NeighbourType>
struct CubeStorage {
    using Chip = ArchTag;
    using Neighbour = NeighbourType;
    using T = typename A::Element;
    using Sum = Accumulator<T>;
    static constexpr bool kHasBias = !std::is_void_v<BiasElement> && Chip::Capacity(Memory::BiasTable) > 0;
    // An 8-bit multiply may cover fractals that its store skips, and their unit flags would stay set.
    static constexpr bool kCanUseUnitFlag = sizeof(T) > 1 && Policy::kAccumulatorStages == 1 && !Chip::kCoupled;
    static constexpr bool kUnitFlag = Policy::template kUnitFlag<kCanUseUnitFlag>;

    /// An operand keeps its order in L1, unless the load from there could not transpose it.
    template <class Layout, class AlongK>
    using InL1 = std::conditional_t<Chip::template kTransposes<T>,
                                    std::conditional_t<kIsOneOf<Layout, RowMajor, zN<T>>, zN<T>, nZ<T>>, AlongK>;
    using AInL1 = InL1<typename A::Layout, zN<T>>;
    using AInL0 = typename Chip::template OrderOfL0A<T>;
    /// The cube derives the pitch of the sums from the same number as that of a zN A.
    using SumsInL0 = Sums<kUnitFlag, std::is_same_v<AInL0, zN<T>> ? Fractal<T>::kSide : 16>;

    /// The bias moves in bursts of 32 values at most.
    KUKRI_HOST_DEVICE static constexpr int64_t BiasElements(const GemmShape& tile)
    {
        return kHasBias ? RoundUp(tile.n, 32) : 0;
    }

    struct Fetched {
        Buffer<T, InL1<typename B::Layout, nZ<T>>, Memory::L1> b;
        Buffer<std::conditional_t<kHasBias, BiasElement, Sum>, RowMajor, Memory::L1> bias;
        Address<uint16_t, Memory::L1> scalesOfA, scalesOfB; ///< in pairs, for an Mx type

        template <class Plan>
        KUKRI_HOST_DEVICE constexpr void Claim(Plan& claims, const GemmShape& tile)
        {
            b.Claim(claims, tile.k * tile.n);
            bias.Claim(claims, BiasElements(tile));
            if constexpr (kIsMx<T>) {
                scalesOfA = claims.template Claim<uint16_t, Memory::L1>(tile.m * (tile.k / kMxStep<T>));
                scalesOfB = claims.template Claim<uint16_t, Memory::L1>(tile.n * (tile.k / kMxStep<T>));
            }
        }
    };

    struct Operands {
        Buffer<T, AInL0, Memory::L0A> a;
        Buffer<T, nZ<T>, Memory::L0B> b;

        template <class Plan>
        KUKRI_HOST_DEVICE constexpr void Claim(Plan& claims, const GemmShape& tile)
        {
            a.Claim(claims, tile.m * tile.k);
            b.Claim(claims, tile.k * tile.n);
        }
    };

    KUKRI_HOST_DEVICE constexpr explicit CubeStorage(const Tiling& tiling)
        : fetched(plan, tiling.l1),
          operands(plan, tiling.l0),
          table(plan, BiasElements(tiling.l1)),
          sums(plan, tiling.l1.m * tiling.l1.n),
          a(plan.template Claim<T, Memory::L1>(Policy::kL1Stages * tiling.l1.m * tiling.l1.k))
    {
    }

    MemoryPlan<ArchTag, Neighbour> plan;
    RingPlan<Pipe::MTE2, Pipe::MTE1, Policy::kL1Stages, Fetched> fetched;
    RingPlan<Pipe::MTE1, Pipe::M, Policy::kL0Stages, Operands> operands;
    RingPlan<Pipe::MTE1, Pipe::M, 1, Buffer<Sum, RowMajor, Memory::BiasTable>, kHasBias> table;
    RingPlan<Pipe::M, Chip::kCoupled ? Pipe::V : Pipe::FIX, Policy::kAccumulatorStages,
             Buffer<Sum, SumsInL0, Memory::L0C>, !kUnitFlag>
        sums;
    /// `fetched` guards these too. They come last, so that a resident A can have more of them.
    Address<T, Memory::L1> a;
};

} // namespace kukri::detail
