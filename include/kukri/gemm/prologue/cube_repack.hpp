// Prologue<Repack> on an NPU: all vector cores copy the operands through UB, and then the cubes start.
#pragma once

#include "kukri/arch/npu/hand_off.hpp"
#include "kukri/gemm/prologue/cube_prologue.hpp"
#include "kukri/gemm/tiling/workspace.hpp"
#include "kukri/tile/npu/run_copy.hpp"

namespace kukri::detail {

template <class Block, class Params>
struct CubePrologue<Repack, Block, Params> : CubePrologue<NoPrologue, Block, Params> {
    using Call = CubeCall<Block, Params>;
    static constexpr bool kNeedsVectorCores = true;

    static int64_t WorkspaceBytes(const Call& call)
    {
        return BytesOf(call, call.operands.MatrixA()) + BytesOf(call, call.operands.MatrixB(call.products));
    }

    KUKRI_DEVICE static void Prepare(Call& call)
    {
        const auto a = call.operands.MatrixA();
        const auto b = call.operands.MatrixB(call.products);
        const int64_t aBytes = BytesOf(call, a), bBytes = BytesOf(call, b);
        if (aBytes + bBytes == 0) return;
        if (aBytes > 0) call.operands.a = Move(call.forPrologue, a);
        if (bBytes > 0) call.operands.b = Move(call.forPrologue + aBytes, b);
        AwaitAllCores();
    }

private:
    using Core = ThisCore<Arch::Npu>;
    using T = typename Block::Storage::T;
    using Pieces = RingPlan<Pipe::MTE2, Pipe::MTE3, 4, Buffer<uint8_t, RowMajor, Memory::UB>>;
    static constexpr int64_t kPieceBytes = 16384, kSize = sizeof(T);

    template <class Operand>
    KUKRI_HOST_DEVICE static int64_t BytesOf(const Call& call, const Operand& matrix)
    {
        return call.params.tiling.repack ? RepackedBytes(LinesOf(matrix.layout), kSize) : 0;
    }

    /// Returns the copy as an argument.
    template <class Operand>
    KUKRI_DEVICE static MatrixArgument<const T> Move(__gm__ uint8_t* to, const Operand& matrix)
    {
        const Lines lines = LinesOf(matrix.layout);
        const int64_t pitch = RepackedPitch(lines, kSize);
        if (Core::HasVectorUnit()) {
            CopyLines(to, pitch * kSize, (const __gm__ uint8_t*)matrix.address.pointer,
                      {lines.count, lines.length * kSize, lines.pitch * kSize});
        }
        return {(const __gm__ T*)to, pitch};
    }

    KUKRI_DEVICE static void CopyLines(__gm__ uint8_t* to, int64_t toPitch, const __gm__ uint8_t* from,
                                       const Lines& lines)
    {
        decltype(Block::Storage::plan) plan;
        const Quiescent quiescent;
        Ring<Pieces> pieces(Pieces(plan, kPieceBytes));
        const int64_t width = Min(RoundUp(lines.length, 32), kPieceBytes);
        const int64_t height = Min(kPieceBytes / width, CeilDiv(lines.count, Core::VectorCount()));
        const int64_t across = CeilDiv(lines.length, width);
        for (int64_t i = Core::VectorIndex(); i < CeilDiv(lines.count, height) * across; i += Core::VectorCount()) {
            const int64_t line = i / across * height, start = i % across * width;
            const int64_t count = Min(height, lines.count - line), length = Min(width, lines.length - start);
            {
                const auto piece = pieces.Produce();
                FetchRuns(piece->address, from + line * lines.pitch + start, {count, length, width, lines.pitch});
            }
            const auto piece = pieces.Consume();
            StoreRuns(to + line * toPitch + start, piece->address, {count, length, width, toPitch});
        }
    }
};

} // namespace kukri::detail
