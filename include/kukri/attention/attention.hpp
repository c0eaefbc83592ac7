// out = softmax(q k^T * scale) v, without ever holding all the scores:
//
//     using Flash = kukri::Attention<kukri::Arch::AtlasA2, half>;
//     kukri::Status status = Flash{}({{{batch, heads, kvHeads, queries, keys, dim}, q, k, v, out, kukri::kCausal}});
#pragma once

#include "kukri/attention/check_arguments.hpp"
#include "kukri/attention/cpu_flash.hpp"
#ifdef KUKRI_ARCH
#include "kukri/attention/cube_flash.hpp"
#endif

namespace kukri {
namespace detail {

namespace key {
struct Scores;
} // namespace key

template <class T, class Expression, bool kProjects>
class CubeFlash;
template <class T, class Expression>
class OnlineSoftmax;

} // namespace detail

/// Changes the scores. `Expression` is the type of an expression in `score`, whose value comes with the arguments.
template <class Expression>
struct Scores : detail::TypeOption<detail::key::Scores, std::decay_t<Expression>> {
};

/// Each task computes its queries from the rows in `q` and `projection`, so they never pass through memory.
struct ProjectedQueries {
    using Key = ProjectedQueries;
};

/// Inside a kernel of your own, this is a whole call if there is no mask and `tiling.splits` is 1. It checks nothing
/// and fills in nothing, so the strides, `valueDim`, `scale` and `tiling` must all be given.
template <class ArchTag, class T, class Expression = Score, bool kProjects = false>
struct AttentionKernel {
    using Params = AttentionArguments<T, std::decay_t<Expression>>;

    KUKRI_DEVICE void operator()(const Params& args) const
    {
        KUKRI_PROBE(*this);
        std::conditional_t<std::is_same_v<ArchTag, Arch::Cpu>, detail::CpuFlash<T, std::decay_t<Expression>>,
                           detail::CubeFlash<T, std::decay_t<Expression>, kProjects>>::Run(args);
    }
};

template <class ArchTag, class T, class... Options>
class Attention {
    static_assert(!ArchTag::kCoupled, "Kukri: the Ascend 910 has no attention");
    using Expression = typename detail::Pick<Scores<Score>, Options...>::Type;
    using Device = Runtime<ArchTag>;
    static constexpr bool kOnCpu = std::is_same_v<ArchTag, Arch::Cpu>,
                          kProjects = kIsOneOf<ProjectedQueries, Options...>;
    using Keys = detail::KeySet<detail::key::Scores, ProjectedQueries>;

    static_assert(kIsOneOf<T, half, bfloat16_t, float>, "Kukri: attention takes half, bfloat16_t or float");
    static_assert(Keys::kKnows<Options...> && Keys::kOnceEach<Options...>,
                  "Kukri: the options of Attention are Scores and ProjectedQueries, at most once each");
    static_assert(!kProjects || sizeof(T) == 2, "Kukri: ProjectedQueries takes half or bfloat16_t");
    static_assert(Expression::kNeeds.products == 0 && Expression::kNeeds.storeBytes == 0,
                  "Kukri: Scores takes an expression in score, which has no acc and does not Save");

public:
    using Kernel = AttentionKernel<ArchTag, T, Expression, kProjects>;
    using Arguments = typename Kernel::Params;

    static Status CanImplement(Arguments args)
    {
        AttentionChoice choice;
        return Complete(args, choice);
    }

    /// Bytes of device memory that a call with these valid arguments needs besides them. They need not be clean.
    static size_t GetWorkspaceSize(Arguments args)
    {
        AttentionChoice choice;
        return Complete(args, choice).Ok() ? choice.workspaceBytes : 0;
    }

    /// On an NPU this only queues the work. A call that needs a workspace and is given none allocates one, and waits.
    Status operator()(Arguments args, Stream stream = nullptr) const
    {
        AttentionChoice choice;
        KUKRI_TRY(Complete(args, choice));
        if (choice.cores == 0) return {};
        const auto launch = [&](const Arguments& ready) { return Launch(ready, stream); };
        return detail::WithSettingsChecked(
            [&] { return detail::WithWorkspace<ArchTag>(args, choice.workspaceBytes, stream, launch); });
    }

private:
    /// Checks the arguments, and fills in all that they leave open.
    static Status Complete(Arguments& args, AttentionChoice& choice)
    {
        if (!args.scores.given)
            return Status::Error("the scores' expression holds numbers or arrays, so it must come with the arguments");
        detail::ArrayList arrays;
        args.scores.expression.Visit(arrays);
        KUKRI_TRY(detail::AttentionCheck<T>(args, kProjects).Run(arrays));
        const AttentionWork work = AttentionWork::Of(args);
        KUKRI_TRY(AttentionLimits(work, kOnCpu).Check(args.tiling));
        return detail::WithSettingsChecked([&] {
            choice =
                ChooseTiling(work, kOnCpu, Max(detail::AllowedCores(args.cores, Device::CoreCount()), 1), args.tiling);
            args.tiling = choice.tiling;
            args.cores = choice.cores;
            return CheckRoom(args);
        });
    }

    static Status CheckRoom([[maybe_unused]] const Arguments& args)
    {
        if constexpr (!kOnCpu) {
            const VectorNeeds needs = detail::OnlineSoftmax<T, Expression>::Needs(args);
            const int64_t row = RoundUp(Max(args.tiling.keys, args.shape.valueDim), 256);
            if (VectorUnit<ArchTag, Beside<>>::MostElements(needs) < row)
                return Status::Error("a row of ", row, " scores, with the expression's ", needs.temporaries,
                                     " temporaries, overflows UB; name a smaller tiling");
        }
        return {};
    }

    static Status Launch(const Arguments& args, Stream stream)
    {
        const int vectorCores = kOnCpu ? args.cores : 2 * args.cores;
        if (const int64_t blocks = detail::MaskMap(args).Count(); blocks > 0)
            KUKRI_TRY((detail::LaunchOnVectorCores<ArchTag, detail::MaskMapKernel<ArchTag, T>>(blocks, vectorCores,
                                                                                               stream, args)));
        KUKRI_TRY((Device::template Launch<Kernel, Cores::Mixed>(args.cores, stream, args)));
        if (args.tiling.splits == 1) return {};
        using Join = detail::JoinSplitsKernel<ArchTag, T>;
        const int64_t strips = AttentionWork::Of(args).Rows() / Min(args.tiling.rows, Join::kRows);
        return detail::LaunchOnVectorCores<ArchTag, Join>(Max(strips, 1), vectorCores, stream, args);
    }
};

} // namespace kukri
