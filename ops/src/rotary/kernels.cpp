// Rotary position embeddings, as an expression for each half of the rows.
#include <algorithm>

#include "backend/dispatch.hpp"
#include "kukri/elementwise/elementwise.hpp"
#include "kukri/simd/rows.hpp"
#include "rotary/rotary.hpp"

namespace kukri::ops {
namespace {

#ifndef KUKRI_ARCH
/// For rows that lie in one piece.
void RotateInOneLoop(const KernelCall& call)
{
    constexpr int64_t kWorthAThread = 16384;
    const auto& tiling = TilingOf<RotaryTiling>(call);
    const int64_t cols = tiling.shape.at[Extents::kCols],
                  allowed = detail::AllowedCores(call.cores, simd::NumThreads());
    const int64_t threads = Min(allowed, CeilDiv(tiling.shape.Product(), kWorthAThread));
    const detail::TileGrid grid{tiling.shape, 64, cols};
    simd::Parallel(static_cast<int>(threads), [&](int thread) {
        for (detail::TileWalk walk(grid, thread, threads); !walk.Done(); walk.Advance()) {
            const auto tile = [&](const void* data, int index) {
                const int64_t* strides = tiling.strides[index].at;
                int64_t offset = walk.Here().region.row * strides[Extents::kRows];
                for (int place = 0; place < Extents::kRows; ++place)
                    offset += walk.Here().outer[place] * strides[place];
                return simd::Elements{const_cast<char*>(static_cast<const char*>(data)) + offset * SizeOf(tiling.type),
                                      tiling.type, strides[Extents::kRows], 1};
            };
            simd::Apply(simd::RotaryJob{walk.Here().region.rows, cols, tile(call.outputs[0], 3),
                                        tile(call.inputs[0], 0), tile(call.inputs[1], 1), tile(call.inputs[2], 2)});
        }
    });
}
#endif

} // namespace

Status LaunchRotary(const KernelCall& call)
{
    const auto& tiling = TilingOf<RotaryTiling>(call);
    if (tiling.shape.Product() == 0) return {};
#ifndef KUKRI_ARCH
    const auto inOnePiece = [](const Extents& strides) { return strides.at[Extents::kCols] == 1; };
    if (std::all_of(std::begin(tiling.strides), std::end(tiling.strides), inOnePiece)) {
        RotateInOneLoop(call);
        return {};
    }
#endif
    return WithFloatType(tiling.type, [&](auto type) {
        using T = decltype(type);
        const auto input = [&](int index, int part) {
            return Input(In<T>(call, index) + part * tiling.toSecondHalf[index], tiling.shape, tiling.strides[index]);
        };
        const auto y = [&](int part) {
            return Output(Out<T>(call) + part * tiling.toSecondHalf[3], tiling.shape, tiling.strides[3]);
        };
        const Elementwise<Arch::Target> launch{call.stream, call.cores};
        KUKRI_TRY(launch(y(0), input(0, 0) * input(1, 0) - input(0, 1) * input(2, 0)));
        return launch(y(1), input(0, 1) * input(1, 1) + input(0, 0) * input(2, 1));
    });
}

} // namespace kukri::ops
