// A GEMM with an epilogue on Atlas A2. A cube core stores each tile's sums in a ring, and goes on to the next tile
// while its two vector cores each finish half of the last.
#pragma once

#include "kukri/gemm/kernel/cpu_fusion.hpp"
#include "kukri/gemm/scheduler/live_tiles.hpp"

namespace kukri::detail {

template <class Block, class Scheduler, class Fusion, class Params>
class FusedLoop<Arch::AtlasA2, Block, Scheduler, Fusion, Params> {
    using Core = ThisCore<Arch::AtlasA2>;
    using BlockParams = typename Block::Params;
    using Sum = typename decltype(std::declval<BlockParams>().MatrixC())::Element;
    using Epilogue = BlockEpilogue<Arch::AtlasA2, Fusion, Params>;
    using Unit = typename Epilogue::Unit;
    using Handover = CubeToVectorRing<Sum>;
    using MaskPlan = RingPlan<Pipe::MTE2, Pipe::V, 1, Buffer<uint8_t, RowMajor, Memory::UB>, Fusion::kMasked>;
    static constexpr int kProducts = Fusion::kProducts;

public:
    static constexpr Cores kCores = Fusion::template kStoreSuffices<Sum> ? Cores::Cube : Cores::Mixed;

    static int CoresFor(const Params& params, int available)
    {
        return Block::CoresFor(ForBlock<BlockParams>(params, kProducts), available);
    }

    /// The rings, and then the map of a mask's tiles.
    static size_t WorkspaceBytes(const Params& params, int cores)
    {
        const GemmShape tile = Block::TileOf(ForBlock<BlockParams>(params, kProducts), cores);
        const int64_t mapBytes = Fusion::kMasked ? 2 * TileMap(params.shape, tile, nullptr).Words() : 0;
        return kCores == Cores::Cube ? 0 : RingBytes(tile, cores) + mapBytes;
    }

    KUKRI_DEVICE static void Run(const Params& params)
    {
        const BlockParams sums = ForBlock<BlockParams>(params, kProducts);
        const GemmShape tile = Block::TileOf(sums, Core::Count());
        if constexpr (kCores == Cores::Cube) {
            if (!Core::HasMatrixUnit()) return;
            Block block(sums);
            const ScheduledTiles<Scheduler> tiles(params.shape, tile);
            for (int64_t i = 0; i < tiles.Count(); ++i) block(tiles[i], params.MatrixC().Tile(tiles[i]), Fusion::kRelu);
        } else if constexpr (Fusion::kMasked) {
            const TileMap map(params.shape, tile, params.workspace.data + RingBytes(tile, Core::Count()));
            map.Draw<typename Fusion::Neighbour>(params.mask);
            if (Core::HasVectorUnit()) Clear(params, MappedTiles(map, false));
            Share(params, sums, tile, MappedTiles(map, true));
        } else {
            Share(params, sums, tile, ScheduledTiles<Scheduler>(params.shape, tile));
        }
    }

private:
    KUKRI_HOST_DEVICE static int64_t RingBytes(const GemmShape& tile, int64_t cores)
    {
        return cores * Handover::kStages * kProducts * tile.m * tile.n * int64_t{sizeof(Sum)};
    }

    template <class Tiles>
    KUKRI_DEVICE static void Share(const Params& params, const BlockParams& sums, const GemmShape& tile, Tiles tiles)
    {
        Handover ring((__gm__ Sum*)params.workspace.data, kProducts * tile.m * tile.n);
        Core::HasMatrixUnit() ? Multiply(sums, tile, tiles, ring) : Finish(params, tile, tiles, ring);
    }

    template <class Tiles>
    KUKRI_DEVICE static void Multiply(const BlockParams& sums, const GemmShape& tile, Tiles& tiles, Handover& ring)
    {
        Block block(sums);
        for (int64_t round = 0; round < tiles.Count(); ++round) {
            const Region at = tiles[round];
            if (at.cols == 0) continue;
            const auto slot = ring.Produce();
            for (int i = 0; i < kProducts; ++i) {
                block({at.row, at.col + i * sums.shape.n, at.rows, at.cols},
                      Tensor<Sum, RowMajor>{{slot.Data() + i * tile.m * tile.n}, {at.rows, at.cols, tile.n}});
            }
        }
    }

    KUKRI_DEVICE static int64_t Sharers() { return Core::VectorCount() / Core::Count(); }

    /// This vector core's rows of a tile.
    KUKRI_DEVICE static Region PartOf(const Region& tile)
    {
        const int64_t share = CeilDiv(tile.rows, Sharers());
        const int64_t skipped = Min(Core::VectorIndex() % Sharers() * share, tile.rows);
        return {tile.row + skipped, tile.col, Min(share, tile.rows - skipped), tile.cols};
    }

    KUKRI_DEVICE static void Clear(const Params& params, MappedTiles tiles)
    {
        constexpr VectorNeeds kNeeds = Fusion::kNeeds;
        Unit unit(kNeeds, Unit::MostElements(kNeeds));
        const Epilogue epilogue(params, unit, Unit::MostElements(kNeeds));
        for (int64_t round = 0; round < tiles.Count(); ++round) {
            const Region part = PartOf(tiles[round]);
            if (part.cols > 0) epilogue.Clear(part);
        }
    }

    /// Applies the bits of a part's mask, which were fetched while the cube multiplied.
    struct KeepMasked {
        Address<uint8_t, Memory::UB> bits;
        int64_t firstRow, firstCol, bytesPerRow;

        KUKRI_DEVICE void operator()(const UbTile& out, const UbTile& value, const Region& strip) const
        {
            const auto start = bits + ((strip.row - firstRow) * bytesPerRow + (strip.col - firstCol) / 8);
            kukri::Select(out, UbTile{As<float>(start), out.rows, out.cols, out.pitch}, value, 0);
        }
    };

    template <class Tiles>
    KUKRI_DEVICE static void Finish(const Params& params, const GemmShape& tile, Tiles& tiles, Handover& ring)
    {
        VectorNeeds needs = Fusion::kNeeds;
        needs.reservedBytes = Fusion::kMasked ? CeilDiv(tile.m, Sharers()) * RoundUp(tile.n, 256) / 8 : 0;
        typename Unit::Plan plan;
        const MaskPlan maskPlan(plan, needs.reservedBytes);
        const int64_t elements = Unit::MostElements(needs);
        Unit unit(needs, elements, plan);
        Ring<MaskPlan> masks(maskPlan);
        const Epilogue epilogue(params, unit, elements);

        for (int64_t round = 0; round < tiles.Count(); ++round) {
            const Region at = tiles[round];
            if (at.cols == 0) continue;
            const Region part = PartOf(at);
            const int64_t maskPitch = RoundUp(part.cols, 256) / 8;
            if constexpr (Fusion::kMasked) {
                const auto mask = masks.Produce();
                FetchRuns(mask->address, params.mask.At(part.row, part.col),
                          {part.rows, CeilDiv(part.cols, 8), maskPitch, params.mask.bytesPerRow});
            }
            const auto slot = ring.Consume();
            const auto mask = masks.Consume();
            const __gm__ Sum* first = slot.Data() + (part.row - at.row) * tile.n;
            const Strided<const Sum> products[] = {{first, tile.n, 1},
                                                   {first + (kProducts - 1) * tile.m * tile.n, tile.n, 1}};
            epilogue(part, products, KeepMasked{mask->address, part.row, part.col, maskPitch});
        }
    }
};

} // namespace kukri::detail
