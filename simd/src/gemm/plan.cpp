// Every choice that a product needs: path, roles of the operands, threads, tiles and cache blocks.
//
// Whatever affects the order of additions (path, roles, slices, block depth) ignores the number of threads.
#include <algorithm>
#include <cstdlib>
#include <limits>

#include "gemm/job.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::simd {
namespace {

double Knob(const char* name, double fallback)
{
    const char* v = getenv(name);
    return v ? atof(v) : fallback;
}
#define KNOB(n, d)                          \
    ([] {                                   \
        static const double v = Knob(n, d); \
        return v;                           \
    }())

constexpr int64_t kScratchBudget = int64_t{48} << 20; // for all threads

// Rough costs in cycles. They only rank alternatives.
constexpr double kMultiplyCost = 0.5;  // a vector multiply-add
constexpr double kPackCost = 0.25;     // a word
constexpr double kTransposeCost = 0.4; // an output value
constexpr double kThreadCost = 6000;   // waking a thread and waiting for it

/// The largest block of at most `limit` that cuts `extent` into equal parts, as a multiple of `unit`.
int64_t EvenBlock(int64_t extent, int64_t limit, int64_t unit)
{
    limit = std::max(unit, limit - limit % unit);
    if (extent <= limit) return RoundUp(std::max<int64_t>(extent, 1), unit);
    return RoundUp(CeilDiv(extent, CeilDiv(extent, limit)), unit);
}

/// A pitch that does not send every row to the same cache set.
int64_t SkewedPitch(int64_t words) { return (CeilDiv(words * kWordBytes, kCacheLine) | 1) * kCacheLine; }

/// Cycles for each word of K.
double StepCost(const KernelSet& kernels, int64_t rows, int64_t cols)
{
    const auto vectors = static_cast<double>(CeilDiv(cols, kernels.lanes));
    return static_cast<double>(rows) * vectors * kMultiplyCost + static_cast<double>(cols) * kPackCost;
}

} // namespace

GemmPlan::GemmPlan(const GemmProblem& problem, const GemmTuning& tuning)
    : problem_(problem),
      kernels_(problem.packedB != nullptr ? problem.packedB->kernels_ : &ActiveKernels(problem.input)),
      rows_(problem.m),
      cols_(problem.n)
{
    if (rows_ == 0 || cols_ == 0) return;
    ChooseRoles();
    if (tuning.tileRows == 0 && tuning.tileCols == 0) ChooseSlices();
    ChooseTiles(tuning);
    ChooseBlocks(tuning);
}

void GemmPlan::ChooseRoles()
{
    const int64_t bytes = SizeOf(problem_.input);
    const int64_t depth = problem_.k;
    x_ = {static_cast<const char*>(problem_.a.data), problem_.a.rowStride * bytes, problem_.a.colStride * bytes};
    y_ = {static_cast<const char*>(problem_.b.data), problem_.b.colStride * bytes, problem_.b.rowStride * bytes};
    if (depth == 0) x_ = y_ = {nullptr, 0, bytes};
    if (problem_.packedB != nullptr) {
        y_ = {nullptr, 0, 0};
        packY_ = kernels_->widens;
        return;
    }

    const auto along = [&](const Operand& operand) { return operand.depthStride == bytes; };
    // Adding up the lanes must be small beside the products, and a strided vector is gathered first.
    constexpr int64_t kMaxGathered = 1 << 15;
    const int64_t words = CeilDiv(depth, kernels_->valuesPerWord);
    const auto suitsDots = [&](const Operand& matrix, const Operand& vectors, int64_t count) {
        return count <= kMaxDotCols && along(matrix) && (along(vectors) || depth <= kMaxGathered) &&
               words >= count * kernels_->lanes / 2;
    };
    if (cols_ <= rows_ ? suitsDots(x_, y_, cols_) : suitsDots(y_, x_, rows_)) {
        path_ = Path::Dots;
        swapped_ = cols_ > rows_;
    } else if (words > 0) {
        const auto cost = [&](const Operand& x, int64_t rows, int64_t cols) {
            const auto passes = static_cast<double>(CeilDiv(cols, 256));
            return StepCost(*kernels_, rows, cols) +
                   (along(x) ? 0 : static_cast<double>(rows) * passes * 2 * kPackCost);
        };
        const double transposing = static_cast<double>(rows_) * static_cast<double>(cols_) * KNOB("TC", kTransposeCost);
        swapped_ = cost(y_, cols_, rows_) + transposing / static_cast<double>(words) < cost(x_, rows_, cols_);
    }
    if (swapped_) {
        std::swap(x_, y_);
        std::swap(rows_, cols_);
    }

    // Rows of floats already are panels. Packing them only pays when they are spread out and used often.
    const bool panelsInPlace = problem_.input == DType::Float32 && !along(y_) && cols_ % kernels_->lanes == 0;
    const bool compact = y_.depthStride <= KNOB("CP", 256) && reinterpret_cast<uintptr_t>(y_.data) % kCacheLine == 0;
    packY_ = !(panelsInPlace && (rows_ <= 6 || compact));
}

void GemmPlan::ChooseSlices()
{
    constexpr int64_t kMaxOutputs = 128 * 128;
    constexpr int64_t kMinSliceWords = 2048;
    constexpr int64_t kMaxSlices = 64;
    if (problem_.packedB != nullptr || rows_ > kMaxOutputs / cols_) return;
    // A long, thin C has enough tiles, and needs its rows in one piece to stream them.
    if (std::max(rows_, cols_) > 256) return;
    const int64_t words = problem_.k / kernels_->valuesPerWord;
    while (slices_ < kMaxSlices && words >= 2 * slices_ * kMinSliceWords) slices_ *= 2;
}

void GemmPlan::ChooseTiles(const GemmTuning& tuning)
{
    // Tiles end on panel borders, so that a column meets the same kernel however C is cut.
    const int64_t colUnit = kernels_->panelCols;
    const auto words = static_cast<double>(CeilDiv(problem_.k, kernels_->valuesPerWord) + 8);
    const double cycles = (StepCost(*kernels_, rows_, cols_) + static_cast<double>(rows_) * kPackCost) * words;
    const double affordable = cycles / KNOB("THC", kThreadCost);
    if (affordable >= 2) {
        threads_ = static_cast<int>(std::min<double>(tuning.threads > 0 ? tuning.threads : NumThreads(), affordable));
    }
    tileRows_ = rows_;
    tileCols_ = cols_;

    if (slices_ > 1) {
        threads_ = static_cast<int>(std::min<int64_t>(threads_, slices_));
        return;
    }
    if (tuning.tileRows > 0 || tuning.tileCols > 0) {
        const int64_t rows = swapped_ ? tuning.tileCols : tuning.tileRows;
        const int64_t cols = swapped_ ? tuning.tileRows : tuning.tileCols;
        if (rows > 0) tileRows_ = std::min(rows_, rows);
        if (cols > 0) tileCols_ = std::min(cols_, RoundUp(cols, colUnit));
    } else if (threads_ > 1) {
        double best = std::numeric_limits<double>::max();
        for (int64_t across = 1; across <= std::min<int64_t>(threads_, CeilDiv(cols_, colUnit)); ++across) {
            const int64_t rows = std::min(rows_, RoundUp(CeilDiv(rows_, threads_ / across), swapped_ ? 16 : 2));
            const int64_t cols = std::min(cols_, RoundUp(CeilDiv(cols_, across), colUnit));
            const double cost = StepCost(*kernels_, rows, cols) + static_cast<double>(rows) * KNOB("RC", kPackCost / 2);
            if (cost >= best) continue;
            best = cost;
            tileRows_ = rows;
            tileCols_ = cols;
        }
    }
    if (threads_ > 1) {
        threads_ = static_cast<int>(std::min<int64_t>(threads_, CeilDiv(rows_, tileRows_) * CeilDiv(cols_, tileCols_)));
    }
}

void GemmPlan::ChooseBlocks(const GemmTuning& tuning)
{
    if (path_ == Path::Dots) return;
    const int64_t group = kernels_->valuesPerWord;
    const int64_t blockWords = static_cast<int64_t>(KNOB("L2", 0.5) * L2Bytes()) / kWordBytes;
    int64_t steps = KNOB("KC", 512);
    if (cols_ < 256) steps = std::min<int64_t>(KNOB("KCN", 2048), blockWords / RoundUp(cols_, kernels_->lanes));
    int64_t colLimit = 0;
    if (rows_ <= 12 && problem_.packedB == nullptr && y_.depthStride != SizeOf(problem_.input)) {
        // y is used once or twice, so what counts is to read its rows in long runs.
        steps = std::max<int64_t>(KNOB("KCF", 16), 4096 / cols_);
        colLimit = KNOB("NCF", 4096);
    }
    if (tuning.depth > 0) steps = std::min(CeilDiv(tuning.depth, group), blockWords / kernels_->panelCols);
    blockDepth_ = EvenBlock(CeilDiv(problem_.k, slices_), steps * group, 16 * group);

    if (colLimit == 0) colLimit = std::min<int64_t>(blockWords / (blockDepth_ / group), KNOB("NC", 1024));
    blockCols_ = EvenBlock(tileCols_, colLimit, kernels_->panelCols);
    blockRows_ = EvenBlock(tileRows_, KNOB("MC", 4200), kBandRows);
    while (ScratchBytes() > kScratchBudget) {
        if (blockRows_ > 4 * kBandRows) {
            blockRows_ = RoundUp(blockRows_ / 2, kBandRows);
        } else if (blockCols_ > kernels_->panelCols) {
            blockCols_ = RoundUp(blockCols_ / 2, kernels_->panelCols);
        } else {
            --threads_;
        }
    }
}

GemmPlan::Scratch GemmPlan::LayOutScratch() const
{
    Scratch at{};
    if (path_ == Path::Dots) {
        const bool gathers = y_.depthStride != SizeOf(problem_.input);
        at.sums = gathers ? RoundUp(cols_ * problem_.k * SizeOf(problem_.input), kCacheLine) : 0;
        at.sumsPitch = SkewedPitch(RoundUp(std::min(tileRows_, kDotRows), 16));
        at.total = at.sums + (swapped_ ? kMaxDotCols : kernels_->lanes) * at.sumsPitch;
        return at;
    }
    const int64_t steps = blockDepth_ / kernels_->valuesPerWord;
    const int64_t cols = std::min(blockCols_, RoundUp(cols_, kernels_->lanes));
    at.staging = packY_ ? (cols <= kernels_->panelCols ? cols : blockCols_) * steps * kWordBytes : 0;
    at.stagingPitch = SkewedPitch(steps);
    at.start = at.staging + kBandRows * at.stagingPitch;
    at.sumsPitch = SkewedPitch(cols);
    at.sums = at.start + at.sumsPitch;
    // Sums wait in memory between K blocks; with a single block, at most for their transposition.
    const int64_t sumRows = problem_.k > blockDepth_ ? blockRows_ : (swapped_ ? kBandRows : 0);
    at.total = at.sums + sumRows * at.sumsPitch;
    return at;
}

int64_t GemmPlan::ScratchBytes() const
{
    const int64_t partials = slices_ > 1 ? slices_ * rows_ * cols_ * kWordBytes : 0;
    return threads_ * LayOutScratch().total + partials;
}

} // namespace kukri::simd
