#include "kukri/sim/host/matmul_tiling.hpp"

#include <algorithm>
#include <cstdio>
#include <tuple>

#include "execute/units.hpp"
#include "generations/generation.hpp"
#include "kukri/sim/chip.hpp"
#include "text.hpp"

using namespace kukri::sim;

void kukri::sim::SaveTiling(void* buffer, size_t capacity, const void* tiling, size_t bytes)
{
    if (buffer != nullptr && bytes <= capacity) return void(std::memcpy(buffer, tiling, bytes));
    std::fprintf(stderr, "kukri: SaveToBuffer: the tiling has %zu bytes, and the buffer %zu\n", bytes, capacity);
}

namespace matmul_tiling {
namespace {

const kukri::sim::Generation& Target() { return *kukri::sim::FindGeneration(kukri::sim::CurrentChip().arch); }
int64_t CapacityOf(kukri::sim::Memory memory) { return Target().Capacity(memory); }

template <class... Parts>
bool Refuse(const Parts&... reason)
{
    std::fputs(Concat("kukri: GetTiling: ", reason..., '\n').c_str(), stderr);
    return false;
}

/// At most `largest`. Many kernels assume that tiles divide a core's share, so one that does is worth a smaller size.
int64_t TileWithin(int64_t extent, int64_t largest, int64_t unit)
{
    extent = RoundUp(extent, unit);
    largest = std::max(unit, std::min(extent, largest / unit * unit));
    for (int64_t tile = largest; tile >= largest / 4 && tile > 0; tile -= unit) {
        if (extent % tile == 0) return tile;
    }
    return largest;
}

} // namespace

int32_t MatmulApiTiling::SetAType(TPosition /*position*/, CubeFormat /*format*/, DataType type, bool /*isTrans*/)
{
    switch (type) {
        case DataType::DT_FLOAT: operandBits_ = 32; return 0;
        case DataType::DT_FLOAT16:
        case DataType::DT_BF16:
        case DataType::DT_BFLOAT16: operandBits_ = 16; return 0;
        case DataType::DT_INT8: operandBits_ = 8; return 0;
        case DataType::DT_INT4: operandBits_ = 4; return 0;
        default: return -1;
    }
}

int32_t MatmulApiTiling::SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb)
{
    if (std::min({m, n, ka, kb}) <= 0) return -1;
    std::tie(result_.M, result_.N, result_.Ka, result_.Kb) = std::tie(m, n, ka, kb);
    return 0;
}

int32_t MatmulApiTiling::SetShape(int32_t m, int32_t n, int32_t k)
{
    work_ = {m, n, k};
    return 0;
}

int32_t MatmulApiTiling::EnableBias(bool enable)
{
    result_.isBias = enable ? 1 : 0;
    return 0;
}

int32_t MatmulApiTiling::SetFixSplit(int32_t baseM, int32_t baseN, int32_t baseK)
{
    for (const int32_t extent : {baseM, baseN}) {
        if (extent != -1 && (extent <= 0 || extent % kLines != 0)) return -1;
    }
    tile_ = {baseM, baseN, baseK};
    return 0;
}

int32_t MatmulApiTiling::SetBufferSpace(int32_t l1, int32_t l0C, int32_t /*ub*/, int32_t /*biasTable*/)
{
    std::tie(l1Bytes_, l0cBytes_) = std::tie(l1, l0C);
    return 0;
}

int32_t MatmulApiTiling::SetTraverse(MatrixTraverse order)
{
    result_.iterateOrder = order == MatrixTraverse::FIRSTN ? 1 : 0;
    return 0;
}

/// The smallest share wins; then one that divides evenly; then the squarest.
MatmulApiTiling::Extents MatmulApiTiling::ChooseShare(const Extents& work) const
{
    const auto cut = [](int64_t extent, int64_t fixed, int64_t parts, int64_t unit) {
        return fixed > 0 ? std::min(fixed, extent)
                         : std::min(extent, RoundUp(CeilDiv(extent, parts), std::max(unit, kLines)));
    };
    const auto cost = [&](const Extents& share) {
        return std::tuple(share.m * share.n, work.m % share.m + work.n % share.n != 0, share.m + share.n);
    };
    const auto cores = [&](const Extents& share) { return CeilDiv(work.m, share.m) * CeilDiv(work.n, share.n); };
    Extents best{cut(work.m, share_.m, 1, 0), cut(work.n, share_.n, 1, 0), work.k};
    for (int64_t down = 1; down <= coreLimit_; ++down) {
        const Extents share{cut(work.m, share_.m, down, tile_.m), cut(work.n, share_.n, coreLimit_ / down, tile_.n),
                            work.k};
        if (cores(share) <= coreLimit_ && cost(share) < cost(best)) best = share;
    }
    if (splitsDepth_)
        best.k = cut(work.k, share_.k, std::max<int64_t>(1, coreLimit_ / cores(best)), 8 * kBlock / operandBits_);
    return best;
}

bool MatmulApiTiling::Plan()
{
    TCubeTiling& t = result_;
    if (t.M <= 0 && SetOrgShape(work_.m, work_.n, work_.k) != 0)
        return Refuse("it needs SetOrgShape, with extents above 0");
    const Extents work{work_.m > 0 ? work_.m : t.M, work_.n > 0 ? work_.n : t.N,
                       work_.k > 0 ? work_.k : std::min(t.Ka, t.Kb)};
    const Extents share = ChooseShare(work);
    cores_ = {CeilDiv(work.m, share.m), CeilDiv(work.n, share.n), CeilDiv(work.k, share.k)};
    t.usedCoreNum = std::min<int64_t>(coreLimit_, cores_.m * cores_.n * cores_.k);
    std::tie(t.singleCoreM, t.singleCoreN, t.singleCoreK) = std::tie(share.m, share.n, share.k);

    const int64_t sums =
        (l0cBytes_ > 0 ? std::min<int64_t>(l0cBytes_, CapacityOf(Memory::L0C)) : CapacityOf(Memory::L0C)) / 4;
    t.baseM =
        tile_.m > 0 ? tile_.m : TileWithin(share.m, std::min<int64_t>(128, sums / std::max(tile_.n, kLines)), kLines);
    t.baseN = tile_.n > 0 ? tile_.n : TileWithin(share.n, std::min<int64_t>(256, sums / t.baseM), kLines);
    if (int64_t{t.baseM} * t.baseN > sums)
        return Refuse("a tile of ", t.baseM, " x ", t.baseN, " needs ", int64_t{4} * t.baseM * t.baseN,
                      " bytes of L0C, which has ", 4 * sums);
    if (t.isBias != 0 && t.baseN * 4 > CapacityOf(Memory::BT))
        return Refuse("the bias table holds ", CapacityOf(Memory::BT) / 4, " columns, and baseN is ", t.baseN);

    const auto bytes = [&](int64_t lines, int64_t depth) { return lines * depth * operandBits_ / 8; };
    const int64_t longer = std::max(t.baseM, t.baseN);
    t.baseK = tile_.k > 0 ? tile_.k
                          : TileWithin(share.k, CapacityOf(Memory::L0A) / 2 / bytes(longer, 1),
                                       std::max(kLines, 8 * kBlock / operandBits_));
    if (bytes(longer, t.baseK) > CapacityOf(Memory::L0A))
        return Refuse("a tile of ", longer, " x ", t.baseK, " does not fit L0A or L0B");
    const auto buffers = [](int64_t needed, int64_t room) { return 2 * needed <= room ? 2 : 1; };
    t.dbL0A = buffers(bytes(t.baseM, t.baseK), CapacityOf(Memory::L0A));
    t.dbL0B = buffers(bytes(t.baseN, t.baseK), CapacityOf(Memory::L0B));
    t.dbL0C = buffers(int64_t{t.baseM} * t.baseN, sums);

    const int64_t l1 = (l1Bytes_ > 0 ? l1Bytes_ : CapacityOf(Memory::L1) - Target().keptOfL1) - t.isBias * t.baseN * 4;
    const int64_t step = bytes(t.baseM + t.baseN, t.baseK);
    if (step > l1) return Refuse("the tiles need ", step, " bytes of L1, which has ", l1);
    t.stepM = t.stepN = t.batchM = t.batchN = t.singleBatchM = t.singleBatchN = 1;
    t.stepKa = t.stepKb = std::clamp<int64_t>(l1 / 2 / step, 1, CeilDiv(share.k, t.baseK));
    t.depthA1 = t.depthB1 = t.stepKa * buffers(t.stepKa * step, l1);
    return true;
}

int32_t MultiCoreMatmulTiling::SetDim(int32_t cores)
{
    if (cores < 1 || cores > 65535) return -1;
    coreLimit_ = cores;
    return 0;
}

int32_t MultiCoreMatmulTiling::SetSingleShape(int32_t m, int32_t n, int32_t k)
{
    share_ = {m, n, k};
    return 0;
}

int32_t MultiCoreMatmulTiling::GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN) const
{
    std::tie(cores, alongM, alongN) = std::tuple(cores_.m * cores_.n, cores_.m, cores_.n);
    return cores_.m > 0 ? 0 : -1;
}

int32_t MultiCoreMatmulTiling::GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const
{
    std::tie(m, n, k) = std::tie(result_.singleCoreM, result_.singleCoreN, result_.singleCoreK);
    return cores_.m > 0 ? 0 : -1;
}

} // namespace matmul_tiling
