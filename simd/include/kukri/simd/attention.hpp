// Flash attention on one thread: a block of queries takes in keys a chunk at a time, and keeps a running softmax.
#pragma once

#include <vector>

#include "kukri/simd/elementwise.hpp"

namespace kukri::simd {

struct KernelSet;

/// Changes the scaled scores of some rows against some keys, in place.
struct ScoreHook {
    void (*apply)(const void* context, int64_t row, int64_t key, const Tile& scores);
    const void* context;
};

/// It works in the thread's scratch memory, so no other call of the SIMD core that needs any may come between `Start`
/// and the last use of what `Finish` returns.
class AttentionBlock {
public:
    struct Problem {
        DType type; ///< of queries, keys and values: a floating-point one
        int64_t dim, valueDim;
        float scale;
    };

    /// Up to so many rows read keys and values in place, and long chunks suit them.
    static constexpr int64_t kFewRows = 8;

    AttentionBlock(const Problem& problem, int64_t mostRows, int64_t mostKeys);

    /// `queries` are dense rows. Each sees every key, until `Limit` says otherwise.
    void Start(const void* queries, int64_t rows);
    /// The row sees keys from `first` up to `end`.
    void Limit(int64_t row, int64_t first, int64_t end);
    /// Takes in `count` keys from number `key` on. `rows` point to each of them, and then to each of their values.
    void Attend(int64_t key, int64_t count, const void* const* rows, const ScoreHook* hook);

    struct Result {
        Tile values;
        Tile logSumExp; ///< one column
    };
    /// A row that saw no key has zeros, and minus infinity.
    Result Finish();

private:
    struct Range {
        int64_t first, end;
    };

    int64_t PlaceParts(char* base);
    void AttendFew(int64_t key, int64_t count, const void* const* rows, const ScoreHook* hook);
    void AttendPanel(int64_t row, int64_t key, int64_t count, const ScoreHook* hook);

    Problem problem_;
    const KernelSet& kernels_;
    int64_t mostRows_, mostKeys_, rows_ = 0;
    int64_t steps_, paddedDim_, paddedValueDim_, keyPitch_, valuePitch_;
    std::vector<Range> ranges_;
    char *queries_ = nullptr, *keys_ = nullptr, *values_ = nullptr;
    float *scores_ = nullptr, *turned_ = nullptr, *outputs_ = nullptr, *results_ = nullptr;
    float *maxima_ = nullptr, *sums_ = nullptr;
};

} // namespace kukri::simd
