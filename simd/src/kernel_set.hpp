// The boundary between portable code and code that is compiled for one instruction set.
//
// Kernels work on 32-bit words. A word holds as many consecutive K values as one lane of the multiply-add
// instruction takes: one float, two bfloat16 or four int8. So one set of loops serves every type.
#pragma once

#include <cstdint>

#include "kukri/simd/chain.hpp"
#include "kukri/simd/gemm.hpp"
#include "kukri/simd/rows.hpp"

namespace kukri::simd {

using Operand = GemmPlan::Operand;

constexpr int64_t kWordBytes = 4;
constexpr int64_t kCacheLine = 64;
/// Rows handed to the kernels at a time: a multiple of every register tile's height and of every vector's lanes.
constexpr int64_t kBandRows = 48;
/// The most vectors that the dot-product kernels take in one pass.
constexpr int64_t kMaxDotCols = 4;

/// A pitch that does not send every row to the same cache set.
int64_t SkewedPitch(int64_t words);

/// Lines of y, packed side by side: one step holds a word of each line of a panel.
struct Panels {
    char* data;
    int64_t panelBytes, stepBytes;
};

/// Columns are addressed in groups, so that rows may be cut into them.
constexpr int64_t kGroupCols = 16;

struct Output {
    char* data;
    int64_t pitch, groupPitch; // bytes
    DType type;
};

/// Memory that will be needed next, fetched into L2 a few lines at a time while the kernels multiply.
struct Prefetch {
    const char* run;
    int64_t runs, runBytes, pitch;
    int64_t linesPerTurn;
    int64_t done = 0; // bytes of this run
};

/// out = start + x * panels + partial, for at most kBandRows rows.
struct Band {
    Operand x;
    const char* nextX; // what the caller will pass next, to be prefetched
    Panels y;
    Prefetch* nextY;
    int64_t rows, cols, depth;
    const char* start; // an accumulator for each column, padded to a whole vector; or null
    Output partial;    // sums of earlier K blocks; its data may be null
    Output out;
    Output wanted; // what is written next, to be fetched meanwhile: `out`, or where a sink will put it
    char* staging; // kBandRows lines of stagingPitch bytes
    int64_t stagingPitch;
    const Windows* windows; // if not null, x is this part of them
    GemmTile ofWindows;
    bool streams; // `out` is written past the caches; its vectors are whole and aligned
};

/// A chunk of keys and values, as words.
struct StagedKeys {
    char* keys;
    int64_t keyPitch;
    char* values;
    int64_t valuePitch;
    int64_t count, dim, valueDim;
};

/// Up to a panel of queries, which are the columns of every array here.
struct QueryPanel {
    StagedKeys chunk;
    const char* queries;
    int64_t rows;
    float scale;
    float* scores; // a row for each key, and room for three more
    float *maxima, *sums;
    float* outputs; // a row for each dimension
};

struct AttentionKernels {
    void (*stage)(const StagedKeys& to, const void* const* keysAndValues);
    void (*score)(const QueryPanel& panel);
    void (*hide)(const QueryPanel& panel, int64_t key, const int32_t* firsts, const int32_t* ends);
    /// Takes the scores into the running softmax and the outputs.
    void (*absorb)(const QueryPanel& panel);
};

/// The same for a few queries, which are the rows. Pitches count floats, and are whole vectors.
struct FewQueries {
    DType type;
    const float* queries; // padded with zeros
    int64_t queryPitch, rows;
    const void* const* keysAndValues;
    int64_t count, dim, valueDim;
    float scale;
    float* scores;
    int64_t scorePitch;
    float *maxima, *sums, *outputs;
    int64_t outputPitch;
};

/// A row of a depthwise convolution, over kChannels channels that lie side by side in each array.
struct DepthwiseRow {
    static constexpr int64_t kChannels = 32;

    float* out;
    int64_t pixels;
    const float* x;
    int64_t step;           // floats from one window to the next
    const int64_t* offsets; // and from a window's corner to each tap
    int64_t taps;
    const float *weights, *start;
    int64_t channels; // that are in use
};

struct KernelSet {
    int64_t lanes;
    int64_t panelCols;
    int64_t valuesPerWord;
    int64_t copiesXUpTo; // columns; against more, the register tile reads x where it lies
    bool widens;         // packed values are larger than the source's
    bool needsOffsets;   // x is multiplied as x + 128, so `pack` must say what to take off again

    /// With `needsOffsets`, adds each line's correction to `offsets`.
    void (*pack)(const Panels& dst, const Operand& y, int64_t cols, int64_t depth, int32_t* offsets);
    void (*multiply)(const Band& band);
    /// sums[col][row] = x[row] . y[col]; y is contiguous along K.
    void (*dots)(char* sums, int64_t pitch, const Operand& x, int64_t rows, const Operand& y, int64_t cols,
                 int64_t depth);
    /// out = sums (or their transpose) + bias, for a row-major `out`; rows, cols and bias are those of `out`.
    void (*store)(const Output& out, const char* sums, int64_t pitch, bool transpose, int64_t rows, int64_t cols,
                  const char* bias);
    /// Runs the multiply-add instruction on registers, and returns the number of operations done.
    int64_t (*spin)(int64_t rounds);
    AttentionKernels attention; // null for integers
};

struct RowScratch {
    float* held[2]; // each has room for a row, rounded up to a vector
    const float *weight, *bias;
};

struct ElementwiseKernels {
    void (*binary)(BinaryOp op, const Tile& dst, const Tile& a, const Tile& b);
    void (*unary)(UnaryOp op, const Tile& dst, const Tile& src);
    void (*select)(const Tile& dst, const Tile& condition, const Tile& a, const Tile& b);
    void (*keepWhere)(const Tile& dst, const Tile& src, const uint8_t* bits, int64_t bytesPerRow);
    void (*reduce)(Reduction op, float* dst, const Tile& src);
    void (*load)(const Tile& dst, const Elements& src);
    void (*store)(const Elements& dst, const Tile& src, bool streaming);
    void (*copyRows)(char* dst, int64_t dstPitch, const char* src, int64_t srcPitch, int64_t rows, int64_t bytes,
                     bool streaming);
    void (*transpose)(char* dst, int64_t dstPitch, const char* src, int64_t srcPitch, int64_t rows, int64_t cols,
                      int64_t elementBytes);
    void (*chain)(const Chain& chain, const Elements& dst, int64_t rows, int64_t cols, bool streaming);
    void (*rows)(const RowJob& job, const RowScratch& scratch);
    void (*rotate)(const RotaryJob& job);
    void (*scoreFew)(const FewQueries& job);
    void (*absorbFew)(const FewQueries& job);
    /// A part of windows whose channels come first.
    void (*unfoldColumns)(char* dst, int64_t pitch, const Windows& windows, const GemmTile& part, int64_t elementBytes);
    void (*depthwise)(const DepthwiseRow& row);
};

/// Rows of quantised weights, from some row on.
struct QuantizedRows {
    const char *data, *scales, *zeros;
    int64_t pitch, groups, groupSize;
    int bits;
    DType type; // of the scales and zero points
};

/// sums[vector][row] = vectors[vector] . weights[row], for at most kMaxDotCols vectors.
struct QuantizedDots {
    QuantizedRows weights;
    int64_t rows, depth, vectors;
    /// Each vector as the lanes meet it: for every vector of words, and each value of a word, that value's partners.
    /// They are divided by the value's place in its half of the word, and padded with zeros.
    const float* spread;
    int64_t spreadPitch;
    const float* groupSums; // of each vector, with rows of `groupPitch`, padded with zeros
    const int32_t* groupOf; // each 32 values of K, padded
    float* scales;          // room for kMaxDotCols rows of `groupPitch`
    int64_t groupPitch;
    float* sums;
    int64_t sumsPitch;
};

struct QuantizedKernels {
    int64_t lanes;
    void (*dots)(const QuantizedDots& job);
    /// Writes values k to k + depth of each row, in the scales' type. k is a multiple of 16.
    void (*widen)(char* dst, int64_t dstPitch, const QuantizedRows& weights, int64_t rows, int64_t k, int64_t depth);
};

/// The kernels of one instruction set, by input type.
struct IsaKernels {
    KernelSet float32, float16, bfloat16, int8;
    ElementwiseKernels elementwise;
    QuantizedKernels quantized;
};

const KernelSet& ActiveKernels(DType input);
const ElementwiseKernels& ActiveElementwise();
const QuantizedKernels& ActiveQuantized();

Output RowMajorOutput(void* data, int64_t pitchBytes, DType type);

// One for each file of isa/. Those with a single set extend the instruction set before them.
extern const IsaKernels kPortable, kAvx2, kAvx512, kNeon;
extern const KernelSet kAvx2VnniInt8, kAvx512VnniInt8, kAvx512Bf16, kAvx512InPlaceInt8, kNeonDotInt8;

} // namespace kukri::simd
