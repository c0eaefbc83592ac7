// The instantiations of attention, compiled for each architecture.
#include "attention/attention.hpp"
#include "backend/dispatch.hpp"
#include "kukri/attention/attention.hpp"

namespace kukri::ops {
namespace {

template <class T>
const T* IfPresent(const KernelCall& call, int input)
{
    return input < 0 ? nullptr : In<T>(call, input);
}

template <class T>
AttentionOperands<T> OperandsOf(const KernelCall& call)
{
    const auto& given = TilingOf<AttentionCall>(call);
    const auto list = [&](int input) { return IfPresent<int32_t>(call, input); };
    const AttentionWork& work = given.work;
    AttentionOperands<T> args{work.shape,
                              given.q.Of(In<T>(call, 0)),
                              given.k.Of(In<T>(call, 1)),
                              given.v.Of(In<T>(call, given.input.v)),
                              given.out.Of(Out<T>(call)),
                              given.window,
                              {given.maskKind, given.mask.Of(IfPresent<void>(call, given.input.mask))},
                              given.scale};
    args.sequences = {list(given.input.queryStarts), list(given.input.keyStarts), Max(work.totalQueries, 0),
                      Max(work.totalKeys, 0), list(given.input.keyLengths)};
    args.pages = {list(given.input.table), given.pageSize, given.pageCount};
    args.logSumExp = given.logSumExp.Of(Out<float>(call, 1));
    args.tiling = given.tiling;
    args.cores = call.cores;
    args.workspace = {call.workspace, call.workspaceBytes};
    return args;
}

template <class T>
Status Attend(const KernelCall& call)
{
    const auto& given = TilingOf<AttentionCall>(call);
    const bool caps = given.softcap > 0, slopes = given.input.slopes >= 0;
    if (!caps && !slopes) return Attention<Arch::Target, T>{}({OperandsOf<T>(call)}, call.stream);
    const Activation squash{caps ? Activation::Tanh : Activation::None};
    const auto slope = Input(IfPresent<float>(call, given.input.slopes), {given.work.shape.heads, 1, 1});
    const auto changed =
        Activate(score * When(caps, caps ? 1 / given.softcap : 0), squash) * When(caps, given.softcap) +
        When(slopes, -Abs(keyPosition - queryPosition) * slope);
    return Attention<Arch::Target, T, Scores<decltype(changed)>>{}({OperandsOf<T>(call), changed}, call.stream);
}

} // namespace

Status LaunchAttention(const KernelCall& call)
{
    if (call.cores == 0) return {};
    return WithFloatType(TilingOf<AttentionCall>(call).type, [&](auto type) { return Attend<decltype(type)>(call); });
}

} // namespace kukri::ops
