// Every choice that a product needs: path, roles of the operands, threads, tiles and cache blocks.
//
// Whatever affects the order of additions (path, roles, slices, block depth) ignores the number of threads.
#include <algorithm>
#include <limits>

#include "gemm/job.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::simd {
namespace {

constexpr int64_t kScratchBudget = int64_t{48} << 20; // for all threads

// Rough costs in cycles. They only rank alternatives.
constexpr double kMultiplyCost = 0.5;  // a vector multiply-add
constexpr double kPackCost = 0.25;     // a word
constexpr double kTransposeCost = 0.4; // an output value
constexpr double kSeamCost = 200;      // a row of C that two threads share: each prefetches the other's lines
constexpr double kThreadCost = 4000;   // waking a thread and waiting for it

/// The largest block of at most `limit` that cuts `extent` into equal parts, as a multiple of `unit`.
int64_t EvenBlock(int64_t extent, int64_t limit, int64_t unit)
{
    limit = std::max(unit, limit - limit % unit);
    if (extent <= limit) return RoundUp(std::max<int64_t>(extent, 1), unit);
    return RoundUp(CeilDiv(extent, CeilDiv(extent, limit)), unit);
}

/// Cycles for each word of K.
double StepCost(const KernelSet& kernels, int64_t rows, int64_t cols)
{
    const auto vectors = static_cast<double>(CeilDiv(cols, kernels.lanes));
    return static_cast<double>(rows) * vectors * kMultiplyCost + static_cast<double>(cols) * kPackCost;
}

} // namespace

int64_t SkewedPitch(int64_t words) { return (CeilDiv(words * kWordBytes, kCacheLine) | 1) * kCacheLine; }

GemmPlan::GemmPlan(const GemmProblem& problem, const GemmTuning& tuning)
    : problem_(problem),
      kernels_(problem.packedB != nullptr ? problem.packedB->kernels_ : &ActiveKernels(problem.input)),
      rows_(problem.m),
      cols_(problem.n)
{
    if (rows_ == 0 || cols_ == 0) return;
    ChooseRoles();
    if (IsTiny(rows_, cols_, problem.k) && tuning.tileRows + tuning.tileCols + tuning.depth == 0) {
        // One block, with no further thought: planning would take as long as the product.
        tileRows_ = blockRows_ = rows_;
        tileCols_ = cols_;
        blockCols_ = blockDepth_ = 64;
        return;
    }
    if (tuning.tileRows == 0 && tuning.tileCols == 0) ChooseSlices();
    ChooseTiles(tuning);
    if (path_ == Path::Panels) ChooseBlocks(tuning);
    FitScratch();
}

void GemmPlan::ChooseRoles()
{
    const int64_t bytes = SizeOf(problem_.input);
    const int64_t depth = problem_.k;
    x_ = {static_cast<const char*>(problem_.a.data), problem_.a.rowStride * bytes, problem_.a.colStride * bytes};
    y_ = {static_cast<const char*>(problem_.b.data), problem_.b.colStride * bytes, problem_.b.rowStride * bytes};
    if (depth == 0) x_ = y_ = {nullptr, 0, bytes};
    if (problem_.windows != nullptr)
        (UnfoldsB() ? y_ : x_) = {static_cast<const char*>(problem_.windows->data), 0, bytes};
    if (problem_.packedB != nullptr) {
        y_ = {nullptr, 0, 0};
        packY_ = kernels_->widens;
        return;
    }

    if (problem_.quantizedB.bits != 0) {
        y_ = {nullptr, 0, 0};
        if (rows_ <= kMaxDotCols) path_ = Path::QuantizedDots;
        return;
    }

    if (IsFree() && !problem_.skipsRows) ChoosePath();

    // Rows of floats already are panels. Packing them only pays when they are spread out and used often.
    if (problem_.input != DType::Float32 || y_.depthStride == bytes) return;
    const bool aligned = (reinterpret_cast<uintptr_t>(y_.data) | y_.depthStride) % kCacheLine == 0;
    const bool sharesCacheSets = y_.depthStride % 2048 == 0;
    packY_ = !((aligned && y_.depthStride <= 1024) || (rows_ <= 64 && !sharesCacheSets));
}

void GemmPlan::ChoosePath()
{
    const int64_t depth = problem_.k;
    const auto along = [&](const Operand& operand) { return operand.depthStride == SizeOf(problem_.input); };
    // Adding up the lanes must be small beside the products, and a strided vector is gathered first.
    constexpr int64_t kMaxGathered = 1 << 15;
    const int64_t words = CeilDiv(depth, kernels_->valuesPerWord);
    const auto suitsDots = [&](const Operand& matrix, const Operand& vectors, int64_t count) {
        const bool fillsLanes = along(matrix) ? words >= count * kernels_->lanes / 2 : std::max(rows_, cols_) > count;
        // Several passes over cached rows still beat a panel that leaves many lanes empty.
        const bool inPasses = along(matrix) && along(vectors) && count <= kernels_->lanes * 3 / 4 &&
                              words >= 12 * kernels_->lanes && words <= L2Bytes() / kWordBytes / count;
        return inPasses || (count <= kMaxDotCols && fillsLanes && (along(vectors) || depth <= kMaxGathered));
    };
    if (cols_ <= rows_ ? suitsDots(x_, y_, cols_) : suitsDots(y_, x_, rows_)) {
        path_ = Path::Dots;
        swapped_ = cols_ > rows_;
    } else if (words > 0 && (!IsTiny(rows_, cols_, depth) || cols_ < kernels_->lanes)) {
        const auto cost = [&](const Operand& x, int64_t rows, int64_t cols) {
            const auto passes = static_cast<double>(CeilDiv(cols, 256));
            return StepCost(*kernels_, rows, cols) +
                   (along(x) ? 0 : static_cast<double>(rows) * passes * 2 * kPackCost);
        };
        const double transposing = static_cast<double>(rows_) * static_cast<double>(cols_) * kTransposeCost;
        swapped_ = cost(y_, cols_, rows_) + transposing / static_cast<double>(words) < cost(x_, rows_, cols_);
    }
    if (swapped_) {
        std::swap(x_, y_);
        std::swap(rows_, cols_);
    }
}

void GemmPlan::ChooseSlices()
{
    constexpr int64_t kMaxOutputs = 128 * 128;
    constexpr int64_t kMinSliceWords = 2048;
    constexpr int64_t kMaxSlices = 64;
    if (problem_.packedB != nullptr || problem_.quantizedB.bits != 0 || !IsFree() || rows_ > kMaxOutputs / cols_)
        return;
    // A long, thin C has enough tiles, and needs its rows in one piece to stream them.
    if (std::max(rows_, cols_) > 256) return;
    const int64_t words = problem_.k / kernels_->valuesPerWord;
    while (slices_ < kMaxSlices && words >= 2 * slices_ * kMinSliceWords) slices_ *= 2;
}

void GemmPlan::ChooseTiles(const GemmTuning& tuning)
{
    const int64_t colUnit = ColumnUnit(*kernels_);
    const auto words = static_cast<double>(CeilDiv(problem_.k, kernels_->valuesPerWord) + 8);
    const double cycles = (StepCost(*kernels_, rows_, cols_) + static_cast<double>(rows_) * kPackCost) * words;
    const double affordable = cycles / kThreadCost;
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
        const bool staysCached = rows_ <= threads_ * L2Bytes() / kWordBytes / cols_;
        const double seamCost = staysCached ? kSeamCost / words : 0;
        double best = std::numeric_limits<double>::max();
        for (int64_t across = 1; across <= std::min<int64_t>(threads_, CeilDiv(cols_, colUnit)); ++across) {
            const int64_t rows = std::min(rows_, RoundUp(CeilDiv(rows_, threads_ / across), swapped_ ? 16 : 2));
            const int64_t cols = std::min(cols_, RoundUp(CeilDiv(cols_, across), colUnit));
            const int64_t seams = swapped_ ? (rows < rows_ ? cols : 0) : (cols < cols_ ? rows : 0);
            const double cost = StepCost(*kernels_, rows, cols) + static_cast<double>(rows) * kPackCost / 2 +
                                static_cast<double>(seams) * seamCost;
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
    const int64_t group = kernels_->valuesPerWord;
    const int64_t bytes = SizeOf(problem_.input);
    const bool fromSource = problem_.packedB == nullptr;
    int64_t blockWords = L2Bytes() / 2 / kWordBytes; // the other half is for x and the sums passing through
    int64_t steps = std::min<int64_t>(768, blockWords / 128);

    // On Intel's servers, lines that several cores read do not stay in L2. So each thread takes its own copy.
    if (threads_ > 1 && tileRows_ < rows_ && tileRows_ >= 4 * kBandRows) packY_ = true;

    // Packed weights are one layer's of many, so only small ones stay in L2 from call to call.
    const int64_t warmBytes = fromSource ? L2Bytes() : L2Bytes() / 4;
    const bool comesCold = problem_.k > warmBytes / bytes / cols_ || (problem_.toNextB != 0 && !swapped_);
    const bool streamsY = rows_ <= 128 && problem_.quantizedB.bits == 0 && !UnfoldsB() && comesCold;
    if (streamsY && fromSource) {
        // Waiting for y would take as long as using it. Smaller blocks leave room to fetch the next meanwhile.
        prefetchY_ = true;
        blockWords /= 2;
        steps = 256;
    } else if (streamsY && kernels_->widens) {
        // Widening costs as much as using y, so it goes through L1 while the rest of the panel is fetched.
        prefetchY_ = true;
        steps = 96;
        blockWords = steps * ColumnUnit(*kernels_);
    } else if (streamsY && rows_ >= 16) {
        // The first strip fetches a block, unless the strips of the block before have. Fewer rows only stream.
        prefetchY_ = true;
        blockWords /= 4;
        steps = 256;
    } else if (cols_ <= kernels_->panelCols) {
        // x is used once. In place it streams best in long runs; converted, a strip must stay in L1.
        const bool converted = cols_ <= kernels_->copiesXUpTo || x_.depthStride != bytes || x_.lineStride == 0;
        steps = converted ? 320 : std::min<int64_t>(2048, blockWords / RoundUp(cols_, kernels_->lanes));
    }
    if (tuning.depth > 0) steps = std::min(CeilDiv(tuning.depth, group), blockWords / kernels_->panelCols);

    blockDepth_ = EvenBlock(CeilDiv(problem_.k, slices_), steps * group, 16 * group);
    blockCols_ =
        EvenBlock(tileCols_, std::min<int64_t>(1024, blockWords / (blockDepth_ / group)), ColumnUnit(*kernels_));
    blockRows_ = EvenBlock(tileRows_, 4200, kBandRows);
}

/// Fetching the lines of a huge C, only to overwrite them, would take longer than a short K does.
bool GemmPlan::StreamsC() const
{
    constexpr int64_t kLineWords = kCacheLine / kWordBytes;
    const bool writtenOnce = !swapped_ && !problem_.toSink && problem_.cGroupStride == 0 && problem_.k <= blockDepth_;
    const bool wholeLines = SizeOf(problem_.output) == kWordBytes && (problem_.ldc | cols_) % kLineWords == 0 &&
                            reinterpret_cast<uintptr_t>(problem_.c) % kCacheLine == 0;
    return writtenOnce && wholeLines && IsWorthStreaming(rows_ * cols_ * kWordBytes);
}

void GemmPlan::FitScratch()
{
    while (ScratchBytes() > kScratchBudget) {
        if (blockRows_ > 4 * kBandRows) {
            blockRows_ = RoundUp(blockRows_ / 2, kBandRows);
        } else if (blockCols_ > ColumnUnit(*kernels_)) {
            blockCols_ = RoundUp(blockCols_ / 2, ColumnUnit(*kernels_));
        } else {
            --threads_;
        }
    }
}

GemmPlan::Scratch GemmPlan::LayOutScratch() const
{
    Scratch at{};
    if (path_ == Path::QuantizedDots) return at; // it lays out its own, which grows with K alone
    if (path_ == Path::Dots) {
        const bool gathers = y_.depthStride != SizeOf(problem_.input);
        at.sums = gathers ? RoundUp(cols_ * problem_.k * SizeOf(problem_.input), kCacheLine) : 0;
        at.sumsPitch = SkewedPitch(RoundUp(std::min(rows_, kDotRows), 16));
        at.total = at.sums + (swapped_ ? cols_ : RoundUp(cols_, kernels_->lanes)) * at.sumsPitch;
        return at;
    }
    const int64_t steps = blockDepth_ / kernels_->valuesPerWord;
    const int64_t cols = std::min(blockCols_, RoundUp(cols_, kernels_->lanes));
    const int64_t unit = ColumnUnit(*kernels_);
    at.staging = (packY_ && cols > unit ? blockCols_ : unit) * steps * kWordBytes;
    at.stagingPitch = SkewedPitch(steps);
    at.start = at.staging + kBandRows * at.stagingPitch;
    at.sumsPitch = SkewedPitch(cols);
    at.sums = at.start + at.sumsPitch;
    // Sums wait in memory between K blocks; with a single block, at most for their transposition or a sink.
    const int64_t sumRows = problem_.k > blockDepth_ ? blockRows_ : (swapped_ || problem_.toSink ? kBandRows : 0);
    at.total = at.sums + sumRows * at.sumsPitch;
    return at;
}

std::string GemmPlan::Explain() const
{
    const auto text = [](int64_t value) { return std::to_string(value); };
    std::string said = "dot products, since there are so few rows or columns that packing would not pay";
    if (path_ == Path::Panels) {
        said = std::string("panels of ") + (swapped_ ? "A, which costs less to pack" : "B") +
               (packY_ ? "" : ", read in place") + ", in blocks of " + text(blockCols_) + " lines by " +
               text(blockDepth_) + " of K to fit L2";
    }
    if (slices_ > 1) said += "; K in " + text(slices_) + " slices, since C is too small to share";
    return said + "; tiles of " + text(TileRows()) + "x" + text(TileCols()) + " on " + text(threads_) +
           (threads_ == 1 ? " thread" : " threads");
}

int64_t GemmPlan::ScratchBytes() const
{
    const int64_t partials = slices_ > 1 ? slices_ * rows_ * cols_ * kWordBytes : 0;
    return threads_ * LayOutScratch().total + partials;
}

} // namespace kukri::simd
