// Lays out a block's working memory, and walks its panels. kernels/attention.hpp has the arithmetic.
#include "kukri/simd/attention.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernel_set.hpp"
#include "memory.hpp"

namespace kukri::simd {

AttentionBlock::AttentionBlock(const Problem& problem, int64_t mostRows, int64_t mostKeys)
    : problem_(problem),
      kernels_(ActiveKernels(problem.type)),
      mostRows_(RoundUp(mostRows, 64)),
      mostKeys_(RoundUp(mostKeys, 16)),
      steps_(CeilDiv(problem.dim, kernels_.valuesPerWord)),
      paddedDim_(RoundUp(problem.dim, 16)),
      paddedValueDim_(RoundUp(problem.valueDim, 64)),
      keyPitch_(SkewedPitch(steps_)),
      valuePitch_(SkewedPitch(problem.valueDim)),
      ranges_(mostRows)
{
}

/// Returns the bytes of all parts.
int64_t AttentionBlock::PlaceParts(char* base)
{
    int64_t used = 0;
    const auto place = [&](auto*& part, int64_t words) {
        if (base != nullptr) part = reinterpret_cast<std::remove_reference_t<decltype(part)>>(base + used);
        used += RoundUp(words * kWordBytes, kCacheLine);
    };
    const bool few = rows_ <= kFewRows;
    const int64_t rows = few ? 16 : mostRows_;
    place(queries_, rows * paddedDim_);
    place(outputs_, rows * paddedValueDim_);
    place(maxima_, rows);
    place(sums_, rows);
    place(scores_, mostKeys_ * (few ? kFewRows : kernels_.panelCols));
    if (few) return used;
    place(keys_, mostKeys_ * keyPitch_ / kWordBytes);
    place(values_, mostKeys_ * valuePitch_ / kWordBytes);
    place(turned_, kernels_.panelCols * (mostKeys_ + 16));
    place(results_, rows * paddedValueDim_);
    return used;
}

void AttentionBlock::Start(const void* queries, int64_t rows)
{
    rows_ = rows;
    PlaceParts(ThreadScratch(PlaceParts(nullptr)));
    const int64_t padded = rows <= kFewRows ? rows : RoundUp(rows, kernels_.panelCols);
    std::fill_n(ranges_.begin(), rows, Range{0, INT64_MAX});
    std::fill_n(maxima_, padded, -FLT_MAX); // finite, so that a hidden score less it is no NaN
    std::fill_n(sums_, padded, 0);
    std::fill_n(outputs_, padded * paddedValueDim_, 0);
    if (rows <= kFewRows) {
        std::fill_n(queries_, rows * paddedDim_ * kWordBytes, 0);
        Load({reinterpret_cast<float*>(queries_), rows, problem_.dim, paddedDim_},
             {const_cast<void*>(queries), problem_.type, problem_.dim, 1});
        return;
    }
    const int64_t bytes = SizeOf(problem_.type), stepBytes = kernels_.panelCols * kWordBytes;
    kernels_.pack({queries_, steps_ * stepBytes, stepBytes},
                  {static_cast<const char*>(queries), problem_.dim * bytes, bytes}, rows, problem_.dim, nullptr);
}

void AttentionBlock::Limit(int64_t row, int64_t first, int64_t end) { ranges_[row] = {first, end}; }

void AttentionBlock::Attend(int64_t key, int64_t count, const void* const* rows, const ScoreHook* hook)
{
    if (rows_ <= kFewRows) return AttendFew(key, count, rows, hook);
    kernels_.attention.stage({keys_, keyPitch_, values_, valuePitch_, count, problem_.dim, problem_.valueDim}, rows);
    for (int64_t row = 0; row < rows_; row += kernels_.panelCols) AttendPanel(row, key, count, hook);
}

void AttentionBlock::AttendFew(int64_t key, int64_t count, const void* const* rows, const ScoreHook* hook)
{
    const FewQueries job{problem_.type,  reinterpret_cast<float*>(queries_),
                         paddedDim_,     rows_,
                         rows,           count,
                         problem_.dim,   problem_.valueDim,
                         problem_.scale, scores_,
                         mostKeys_,      maxima_,
                         sums_,          outputs_,
                         paddedValueDim_};
    ActiveElementwise().scoreFew(job);
    if (hook != nullptr) hook->apply(hook->context, 0, key, {scores_, rows_, count, mostKeys_});
    for (int64_t row = 0; row < rows_; ++row) {
        float* scores = scores_ + row * mostKeys_;
        std::fill(scores, scores + std::clamp<int64_t>(ranges_[row].first - key, 0, count), -INFINITY);
        std::fill(scores + std::clamp<int64_t>(ranges_[row].end - key, 0, count), scores + count, -INFINITY);
    }
    ActiveElementwise().absorbFew(job);
}

/// A panel takes only the keys that one of its rows sees.
void AttentionBlock::AttendPanel(int64_t row, int64_t key, int64_t count, const ScoreHook* hook)
{
    const int64_t width = kernels_.panelCols, rows = std::min(width, rows_ - row);
    int32_t firsts[64] = {}, ends[64] = {};
    Range any{count, 0}, all{0, count};
    for (int64_t i = 0; i < rows; ++i) {
        const int64_t first = std::clamp<int64_t>(ranges_[row + i].first - key, 0, count);
        const int64_t end = std::clamp<int64_t>(ranges_[row + i].end - key, 0, count);
        firsts[i] = static_cast<int32_t>(first);
        ends[i] = static_cast<int32_t>(end);
        all = {std::max(all.first, first), std::min(all.end, end)};
        if (first < end) any = {std::min(any.first, first), std::max(any.end, end)};
    }
    if (any.first >= any.end) return;
    any.first -= any.first % 8; // a word of values, and a byte of a mask, stay whole

    const QueryPanel panel{
        {keys_ + any.first * keyPitch_, keyPitch_, values_ + any.first / kernels_.valuesPerWord * valuePitch_,
         valuePitch_, any.end - any.first, problem_.dim, problem_.valueDim},
        queries_ + row * steps_ * kWordBytes,
        rows,
        problem_.scale,
        scores_,
        maxima_ + row,
        sums_ + row,
        outputs_ + row * problem_.valueDim};
    const int64_t keys = panel.chunk.count;
    kernels_.attention.score(panel);
    if (hook != nullptr) {
        const int64_t pitch = mostKeys_ + 16;
        Transpose(turned_, pitch, scores_, width, keys, rows, kWordBytes);
        hook->apply(hook->context, row, key + any.first, {turned_, rows, keys, pitch});
        Transpose(scores_, width, turned_, pitch, rows, keys, kWordBytes);
    }
    if (all.first > any.first || all.end < any.end) kernels_.attention.hide(panel, any.first, firsts, ends);
    kernels_.attention.absorb(panel);
}

AttentionBlock::Result AttentionBlock::Finish()
{
    const int64_t width = kernels_.panelCols, cols = problem_.valueDim;
    const Tile values{rows_ <= kFewRows ? outputs_ : results_, rows_, cols, paddedValueDim_};
    for (int64_t row = 0; rows_ > kFewRows && row < rows_; row += width) {
        Transpose(results_ + row * values.pitch, values.pitch, outputs_ + row * cols, width, cols,
                  std::min(width, rows_ - row), kWordBytes);
    }
    for (int64_t row = 0; row < rows_; ++row) {
        maxima_[row] += std::log(sums_[row]);
        sums_[row] = sums_[row] == 0 ? 0 : 1 / sums_[row];
    }
    Apply(BinaryOp::Mul, values, values, {sums_, rows_, cols, 1, true});
    return {values, {maxima_, rows_, 1, 1}};
}

} // namespace kukri::simd
