// The kernel of a GEMM with an epilogue or a mask: its checks, and the choice of a main loop for the architecture.
#pragma once

#include "kukri/epilogue/array_list.hpp"
#include "kukri/gemm/kernel/check_arguments.hpp"
#include "kukri/gemm/kernel/cpu_fusion.hpp"
#ifdef KUKRI_ARCH
#include "kukri/gemm/kernel/cube_fusion.hpp"
#endif

namespace kukri {

template <class BlockType, class SchedulerType, class Fusion>
struct FusedGemmKernel {
    using Block = BlockType;
    using Scheduler = SchedulerType;
    using ArchTag = typename Block::ArchTag;
    using Product = typename detail::WithOutput<typename Block::Params, typename Fusion::Out>::Type;
    using Params = std::conditional_t<Fusion::kMasked, MaskedArguments<Product, typename Fusion::Expression>,
                                      FusedArguments<Product, typename Fusion::Expression>>;

private:
    using Loop = detail::FusedLoop<ArchTag, Block, Scheduler, Fusion, Params>;

public:
    static constexpr Cores kCores = Loop::kCores;

    /// On the host. A kernel checks nothing, so call this before launching one of your own.
    static Status CanImplement(const Params& params)
    {
        auto sums = detail::ForBlock<typename Block::Params>(params, 1);
        KUKRI_TRY(detail::CheckArguments(params, Fusion::kProducts));
        sums.shape.n *= Fusion::kProducts;
        sums.c.ld = params.MatrixC().layout.pitch;
        KUKRI_TRY(detail::CheckForBlock<Block>(sums));
        if (Product::kPrepacked && Fusion::kProducts > 1 && params.shape.n % 64 != 0)
            return Status::Error("N is ", params.shape.n,
                                 "; with a gate and packed weights it must be a multiple of 64");
        if (reinterpret_cast<uintptr_t>(params.workspace.data) % 32 != 0)
            return Status::Error("the workspace is not aligned to 32 bytes");
        if constexpr (Fusion::kMasked) KUKRI_TRY(CheckMask(params));
        return params.shape.m == 0 || params.shape.n == 0 ? Status{} : CheckEpilogue(params);
    }

    static int CoresFor(const Params& params, int available) { return Loop::CoresFor(params, available); }
    static size_t WorkspaceBytes(const Params& params, int cores) { return Loop::WorkspaceBytes(params, cores); }

    /// Every core of the launch calls this, cube and vector alike.
    KUKRI_DEVICE void operator()(const Params& params) const { Loop::Run(params); }

private:
    static Status CheckMask(const Params& params)
    {
        const BitMask& mask = params.mask;
        const int64_t bytes = CeilDiv(params.shape.n, 8);
        if (mask.rows != params.shape.m || mask.bytesPerRow < bytes) {
            return Status::Error("the mask has ", mask.rows, " rows of ", mask.bytesPerRow, " bytes; a C of ",
                                 params.shape.m, 'x', params.shape.n, " needs ", params.shape.m, " rows of at least ",
                                 bytes);
        }
        return detail::Span("the mask", reinterpret_cast<uintptr_t>(mask.data), 1, mask.rows, bytes, mask.bytesPerRow)
            .CheckAgainst({"C", params.MatrixC()});
    }

    static Status CheckEpilogue(Params params)
    {
        if (!params.epilogue.given)
            return Status::Error("the epilogue holds numbers or arrays, so it must come with the arguments");
        const Extents shape{params.shape.m, params.shape.n};
        auto c = detail::MakeArray<typename Fusion::Out>(params.c.data, shape, {params.MatrixC().layout.pitch, 1});
        detail::ArrayList arrays;
        params.epilogue.expression.Visit(arrays);
        for (auto& entry : arrays.Entries()) entry.name = "the epilogue's " + entry.name;
        arrays(c);
        arrays.Entries().back().name = "C";
        KUKRI_TRY(arrays.Check(shape));
        for (const auto& entry : arrays.Entries()) {
            if (entry.isOutput) KUKRI_TRY(detail::CheckOperands(params, Fusion::kProducts, entry.Covered()));
        }
        return {};
    }
};

} // namespace kukri
