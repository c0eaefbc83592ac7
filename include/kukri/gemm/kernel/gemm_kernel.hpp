// The kernel layer: a schedule deals out the tiles of C, a prologue brings in their operands, a block sums them, and a
// fusion says what happens to the sums.
#pragma once

#include "kukri/gemm/kernel/check_arguments.hpp"
#include "kukri/gemm/kernel/combinations.hpp"
#include "kukri/gemm/kernel/cpu_loop.hpp"
#ifdef KUKRI_ARCH
#include "kukri/gemm/kernel/coupled_loop.hpp"
#include "kukri/gemm/kernel/cube_loop.hpp"
#include "kukri/gemm/kernel/gemv_loop.hpp"
#endif

namespace kukri {
namespace detail {

template <class Block, class Schedule, class Fusion, class Prologue, class Params>
class CubeLoop;
template <class Fusion, class Params>
class GemvLoop;
template <class Block, class Schedule, class Fusion, class Params>
class CoupledLoop;

} // namespace detail

/// `SchedulerType` is a schedule, or just an order of tiles.
template <class BlockType, class SchedulerType, class Fusion = detail::Unfused<typename BlockType::Params::C>,
          class PrologueType = NoPrologue>
struct GemmKernel {
    using Block = BlockType;
    using Scheduler = SchedulerType;
    using ArchTag = typename Block::ArchTag;

private:
    using Operands = typename Block::Params;
    using Schedule = typename detail::AsSchedule<Scheduler>::Type;
    using Error = detail::CombinationError<ArchTag, Operands, Schedule, Fusion, PrologueType>;
    using Checked = detail::Require<std::is_void_v<Error> || detail::kIsRefused<Block>, Error>;
    static constexpr bool kLegal = std::is_void_v<Error> && !detail::kIsRefused<Block>;

public:
    using Product =
        GemmArguments<typename PrologueType::template OfA<typename Operands::A, typename Operands::BiasElement>,
                      typename PrologueType::template OfB<typename Operands::B>, typename Fusion::C,
                      typename Operands::BiasElement>;
    using Params = typename Fusion::template Arguments<typename Schedule::template Arguments<Product>>;

private:
    using NpuLoop =
        std::conditional_t<Schedule::kOnVectorCores, detail::GemvLoop<Fusion, Params>,
                           std::conditional_t<ArchTag::kCoupled, detail::CoupledLoop<Block, Schedule, Fusion, Params>,
                                              detail::CubeLoop<Block, Schedule, Fusion, PrologueType, Params>>>;
    using Loop =
        std::conditional_t<!kLegal, detail::RefusedLoop<Params>,
                           std::conditional_t<std::is_same_v<ArchTag, Arch::Cpu>,
                                              detail::CpuLoop<Block, Schedule, Fusion, PrologueType, Params>, NpuLoop>>;

public:
    static constexpr Cores kCores = Loop::kCores;

    /// On the host. A kernel checks nothing, so call this before launching one of your own.
    static Status CanImplement([[maybe_unused]] const Params& params)
    {
        if constexpr (kLegal) {
            KUKRI_TRY((detail::ArgumentCheck<Schedule, Fusion, PrologueType, Params>(params).Run()));
            KUKRI_TRY(detail::CheckTilingFor<Block>(detail::ForBlock<Operands>(params, 1)));
        }
        return Loop::CanImplement(params);
    }

    static int CoresFor(const Params& params, int available) { return Loop::CoresFor(params, available); }
    static size_t WorkspaceBytes(const Params& params, int cores) { return Loop::WorkspaceBytes(params, cores); }

    /// Every core of the launch calls this. When all have returned, C is in memory.
    KUKRI_DEVICE void operator()(const Params& params) const
    {
        KUKRI_PROBE(*this);
        Loop::Run(params);
    }
};

} // namespace kukri
