// The block layer: how one core computes one tile of C.
#pragma once

#include "kukri/gemm/block/cpu_block.hpp"
#include "kukri/gemm/block/diagnostics.hpp"
#ifdef KUKRI_ARCH
#include "kukri/gemm/block/cube_block.hpp"
#endif

namespace kukri {

template <class Chip, class Policy, class L1, class L0, class A, class B, class C, class BiasElement, class Neighbour>
class CubeBlock;

namespace detail {

/// Takes the place of a refused block, so that the refusal is the only error.
template <class Arguments>
struct RefusedBlock {
    using ArchTag = Arch::Cpu;
    using Params = Arguments;
};

template <class Block>
inline constexpr bool kIsRefused = std::is_same_v<Block, RefusedBlock<typename Block::Params>>;

template <class Error, class Block, class Arguments>
struct OrRefuse {
    using Checked = Require<std::is_void_v<Error>, Error>;
    using Type = std::conditional_t<std::is_void_v<Error>, Block, RefusedBlock<Arguments>>;
};

} // namespace detail

/// A, B and C are `Matrix<Element, Layout>`. An illegal combination is one compile error, here.
template <class ArchTag, class Policy, class L1, class L0, class A, class B, class C, class BiasElement = void,
          class Neighbour = Beside<>>
using BlockMmad = typename detail::OrRefuse<
    std::remove_pointer_t<decltype(detail::FirstError<ArchTag, Policy, L1, L0, A, B, C, BiasElement, Neighbour>())>,
    std::conditional_t<std::is_same_v<ArchTag, Arch::Cpu>, CpuBlock<L1, A, B, C, BiasElement>,
                       CubeBlock<ArchTag, Policy, L1, L0, A, B, C, BiasElement, Neighbour>>,
    GemmArguments<A, B, C, BiasElement>>::Type;

} // namespace kukri
