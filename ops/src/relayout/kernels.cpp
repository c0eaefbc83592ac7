// The layout conversions, compiled for each architecture and element size.
#include "backend/dispatch.hpp"
#include "kukri/elementwise/relayout.hpp"
#include "relayout/relayout.hpp"

namespace kukri::ops {
namespace {

template <class T>
Status LaunchAs(const KernelCall& call)
{
    const auto [bytes, count, rows, cols] = TilingOf<RelayoutTiling>(call);
    const T* x = In<T>(call, 0);
    T* y = Out<T>(call);
    const Relayout<Arch::Target> move{call.stream, call.cores};
    switch (static_cast<Move>(call.tilingKey)) {
        case Move::Transpose: return move(InNd(y, cols, rows, count), TransposeOf(x, rows, cols, count));
        case Move::ToNz: return move(InNz(y, rows, cols, count), InNd(x, rows, cols, count));
        case Move::FromNz: return move(InNd(y, rows, cols, count), InNz(x, rows, cols, count));
        case Move::ToNc1hwc0: return move(InNc1hwc0(y, count, rows, cols), InNchw(x, count, rows, cols));
        case Move::FromNc1hwc0: return move(InNchw(y, count, rows, cols), InNc1hwc0(x, count, rows, cols));
        default: return move(InNd(y, 1, count * rows * cols), InNd(x, 1, count * rows * cols));
    }
}

} // namespace

Status LaunchRelayout(const KernelCall& call)
{
    return TilingOf<RelayoutTiling>(call).elementBytes == 2 ? LaunchAs<half>(call) : LaunchAs<float>(call);
}

} // namespace kukri::ops
