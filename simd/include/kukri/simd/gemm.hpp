// Matrix multiplication on the CPU: C = A * B + bias.
//
// A result's bits depend on the problem and the machine, never on timing or the number of threads.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "kukri/simd/numeric.hpp"

namespace kukri::simd {

struct KernelSet;

/// An input matrix. Strides count elements, and one of the two must be 1.
struct MatrixRef {
    const void* data = nullptr;
    int64_t rowStride = 0;
    int64_t colStride = 1;
};

/// A K x N right operand, stored once in the order that the kernels read it. Copies share the storage.
/// The order belongs to the instruction set that was active at packing, so this is not a file format.
class PackedMatrix {
public:
    PackedMatrix(DType type, const MatrixRef& source, int64_t rows, int64_t cols);

    DType Type() const { return type_; }
    int64_t Rows() const { return rows_; }
    int64_t Cols() const { return cols_; }
    int64_t Bytes() const { return bytes_; }

private:
    friend class GemmPlan;

    DType type_;
    int64_t rows_;
    int64_t cols_;
    const KernelSet* kernels_;
    int64_t stepBytes_ = 0;
    int64_t panelBytes_ = 0;
    int64_t bytes_ = 0;
    std::shared_ptr<char> panels_;
    int32_t* offsets_ = nullptr;
};

/// A K x N right operand as N rows of integers. Element (k, n) is (row n's value k - zeros[n][g]) * scales[n][g], for
/// the group g = k / groupSize. Scales and zero points have the problem's input type, and dense rows.
struct QuantizedRef {
    const void* data = nullptr;
    int64_t pitchBytes = 0;
    int bits = 0;          ///< 8, or 4 with the first of two values in a byte's low half
    int64_t groupSize = 0; ///< a multiple of 32
    const void* scales = nullptr;
    const void* zeros = nullptr; ///< may be null
};

/// Makes two values of each of `bytes`.
void UnpackInt4(int8_t* dst, const void* src, int64_t bytes);

/// One axis of a convolution. `before` is the padding at its start.
struct WindowAxis {
    int64_t extent, outputs, taps, stride, dilation, before;
};

/// The windows of dense images as a matrix, which is only ever made a few lines at a time. With `channelsLast` it is A:
/// a row for each output pixel of each image, and K in the order (y, x, channel). Otherwise it is B: a column for each
/// output pixel of one image, and K in the order (channel, y, x).
struct Windows {
    const void* data;
    WindowAxis down, across;
    int64_t channels;
    int64_t allChannels; ///< of the images, of which those may be one group
    bool channelsLast;
};

struct GemmProblem {
    int64_t m = 0, n = 0, k = 0;
    DType input = DType::Float32;  ///< of A and B: any but Int32
    DType output = DType::Float32; ///< a floating-point input's own type, or the accumulator's
    MatrixRef a, b;
    const PackedMatrix* packedB = nullptr; ///< stands in for `b`
    void* c = nullptr;                     ///< row-major
    int64_t ldc = 0;
    const void* bias = nullptr; ///< n values, or null
    DType biasType = DType::Float32;

    /// If not 0, C holds accumulators in groups of 16 columns, this many elements apart, as a cube's L0C does.
    /// Its rows are padded to whole groups.
    int64_t cGroupStride = 0;
    bool accumulate = false; ///< adds to such a C instead of overwriting it

    /// The sums go to a GemmSink. `c`, `ldc` and `output` then only say what memory the sink will write.
    bool toSink = false;
    bool skipsRows = false; ///< plans so that the rows which a sink does not want cost nothing

    int64_t firstPackedCol = 0; ///< where in `packedB` B starts: a multiple of 64
    QuantizedRef quantizedB{};  ///< stands in for `b`, unless it has 0 bits
    int64_t toNextB = 0;        ///< elements from `b` to a B like it that this thread will need next, or 0

    const Windows* windows = nullptr; ///< stand in for `a` or `b`
    bool biasPerRow = false;          ///< the bias has m values, of the accumulator's type
};

/// Overrides for a plan's choices; 0 leaves a choice to the plan.
struct GemmTuning {
    int threads = 0;
    int64_t tileRows = 0, tileCols = 0; ///< the piece of C that a thread takes at a time
    int64_t depth = 0;                  ///< how much of K is packed at a time
};

struct GemmTile {
    int64_t row, col, rows, cols;
};

/// Takes the place of C, and receives the finished sums in parts, while they are still in the cache.
struct GemmSink {
    static constexpr int64_t kGroupRows = 16;

    void (*take)(const void* context, const GemmTile& part, const void* sums, int64_t pitchElements);
    const void* context;
    /// With `skipsRows`: for each kGroupRows rows of the tile, whether they are wanted.
    const uint8_t* wanted = nullptr;
};

/// How one problem will be computed. C is cut into tiles that share nothing, so threads never wait for each other.
class GemmPlan {
public:
    enum class Path : uint8_t {
        Panels,        ///< one operand is packed into panels, the other is read in place
        Dots,          ///< a few vectors against the rows of a matrix, nothing packed
        QuantizedDots, ///< the same against rows of integers, which are widened in registers
    };

    /// The problem must be valid: `DeviceGemm::CanImplement` is where arguments are checked.
    explicit GemmPlan(const GemmProblem& problem, const GemmTuning& tuning = {});

    int64_t TileRows() const { return swapped_ ? tileCols_ : tileRows_; }
    int64_t TileCols() const { return swapped_ ? tileRows_ : tileCols_; }
    /// How many threads should share the tiles.
    int Workers() const { return slices_ > 1 ? 1 : threads_; }
    /// How many threads will be busy. A deep problem has one tile, which spreads slices of K over them.
    int Threads() const { return threads_; }
    /// The working memory of all threads together.
    int64_t ScratchBytes() const;

    /// The choices, and the reason for them.
    std::string Explain() const;

    /// Whether a product is too small for a second thread, judged without planning it.
    static bool IsTiny(int64_t m, int64_t n, int64_t k) { return m <= 48 && n <= 48 && k <= 48; }

    /// Computes one tile of the TileRows() x TileCols() grid, or any other that starts on a multiple of 64.
    void Multiply(const GemmTile& tile, const GemmSink* sink = nullptr) const;

    /// An operand as the kernels see it: lines of K values. The lines of A are its rows, those of B its columns.
    struct Operand {
        const char* data;
        int64_t lineStride, depthStride; // bytes

        Operand At(int64_t line, int64_t depth) const
        {
            return {data + line * lineStride + depth * depthStride, lineStride, depthStride};
        }
    };

private:
    struct Job;
    struct Scratch;
    class PanelLoop;

    /// Whether C may be computed in any way, or only by panels of B over all of K.
    bool IsFree() const { return problem_.cGroupStride == 0 && problem_.windows == nullptr && !problem_.biasPerRow; }
    bool UnfoldsB() const { return problem_.windows != nullptr && !problem_.windows->channelsLast; }

    void ChooseRoles();
    void ChoosePath();
    void ChooseSlices();
    void ChooseTiles(const GemmTuning& tuning);
    void ChooseBlocks(const GemmTuning& tuning);
    void FitScratch();
    bool StreamsC() const;
    Scratch LayOutScratch() const;

    void Run(const Job& job) const;
    void RunPanels(const Job& job) const;
    void RunDots(const Job& job) const;
    void RunQuantizedDots(const Job& job) const;
    void RunSlices(const Job& job) const;
    void Deliver(const Job& job, const char* sums, int64_t pitch, const GemmTile& part) const;
    void Finish(const Job& job, const char* sums, int64_t pitch, bool transpose, const GemmTile& part) const;

    // Kernels compute x * y^T, with the lines of y across the lanes of a vector. x is A and y is B, unless
    // they are swapped; the product is then C^T. Rows and columns below are those of that product.
    GemmProblem problem_;
    const KernelSet* kernels_;
    Operand x_{}, y_{};
    int64_t rows_, cols_;
    Path path_ = Path::Panels;
    bool swapped_ = false;
    bool packY_ = true;
    bool prefetchY_ = false;
    int threads_ = 1;
    int64_t slices_ = 1;
    int64_t tileRows_ = 1, tileCols_ = 1;
    int64_t blockRows_ = 1, blockCols_ = 1, blockDepth_ = 1;
};

/// Plans and computes the whole product.
void Gemm(const GemmProblem& problem, const GemmTuning& tuning = {});

} // namespace kukri::simd
