// The 3D load: unfolds an image into the matrix of its filter windows, and loads a window of that matrix.
// With a 1 x 1 filter it loads a plain matrix, which is the only way to transpose 32-bit data in zN order.
#include <cmath>
#include <numeric>

#include "execute/units.hpp"
#include "kukri/sim/ascendc/load_image.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {
namespace {

constexpr int64_t kOutside = INT64_MIN;

/// The unfolded matrix has a row for each output pixel. Its columns run over channel group, filter row, filter
/// column, and channel within the group; channels beyond the last whole group form a narrower group.
class Unfolding {
public:
    Unfolding(const ImageRegister& image, const Load3DFields& params, int64_t perBlock)
        : image_(image),
          params_(params),
          perBlock_(perBlock),
          tapsW_(params.filterW + (params.filterSizeW ? 256 : 0)),
          taps_(tapsW_ * (params.filterH + (params.filterSizeH ? 256 : 0)))
    {
        if (taps_ == 0) return;
        const auto outputs = [](int64_t padded, int64_t taps, int64_t dilation, int64_t stride) {
            const int64_t room = padded - dilation * (taps - 1) - 1;
            return room < 0 ? 0 : room / stride + 1;
        };
        outW_ = outputs(image.width + image.left + image.right, tapsW_, params.dilationFilterW, params.strideW);
        outH_ =
            outputs(image.height + image.top + image.bottom, taps_ / tapsW_, params.dilationFilterH, params.strideH);
    }

    int64_t Rows() const { return outW_ * outH_; }
    /// That of the window with this corner.
    int64_t RowAt(int64_t y, int64_t x) const
    {
        return (y + image_.top) / params_.strideH * outW_ + (x + image_.left) / params_.strideW;
    }
    /// How many separate runs of the image 16 consecutive windows read, on average.
    double RunsPerFractal() const
    {
        if (params_.strideW > 1) return kLines;
        return taps_ == 1 && outW_ == image_.width && params_.strideH == 1
                   ? 1
                   : 1 + static_cast<double>(kLines - std::gcd(kLines, outW_)) / outW_;
    }
    int64_t Cols() const { return params_.channelSize * taps_; }

    /// Calls visit(i, j, count, source) for each stretch of the window that is contiguous in the image. `source`
    /// is an element offset, or kOutside for padding. The part of the window beyond the matrix is left out.
    template <class Visitor>
    void ForEachStretch(int64_t rowShift, int64_t colShift, const Visitor& visit) const
    {
        const int64_t firstRow = params_.mStartPt + rowShift;
        const int64_t firstCol = params_.kStartPt + colShift;
        const int64_t rowEnd = std::min(Rows(), firstRow + params_.mExtension);
        const int64_t colEnd = std::min(Cols(), firstCol + params_.kExtension);
        for (int64_t col = firstCol, count = 0; col < colEnd; col += count) {
            const int64_t group = col / (taps_ * perBlock_);
            const int64_t channels = std::min(perBlock_, params_.channelSize - group * perBlock_);
            const int64_t within = col - group * taps_ * perBlock_;
            const int64_t tap = within / channels;
            const int64_t base = group * image_.height * image_.width * perBlock_ + within % channels;
            count = std::min({channels - within % channels, perBlock_ - col % perBlock_, colEnd - col});
            const int64_t tapH = tap / tapsW_ * params_.dilationFilterH - image_.top;
            const int64_t tapW = tap % tapsW_ * params_.dilationFilterW - image_.left;
            int64_t y = firstRow / outW_;
            int64_t x = firstRow % outW_;
            for (int64_t row = firstRow; row < rowEnd; ++row) {
                const int64_t h = y * params_.strideH + tapH;
                const int64_t w = x * params_.strideW + tapW;
                const bool inside = h >= 0 && h < image_.height && w >= 0 && w < image_.width;
                visit(row - firstRow, col - firstCol, count,
                      inside ? base + (h * image_.width + w) * channels : kOutside);
                if (++x < outW_) continue;
                x = 0;
                ++y;
            }
        }
    }

private:
    const ImageRegister& image_;
    const Load3DFields& params_;
    int64_t perBlock_, tapsW_, taps_;
    int64_t outW_ = 0, outH_ = 0;
};

void SetImage(Core& core, int index, uint16_t height, uint16_t width, const uint8_t pads[4], int64_t smallest)
{
    core.CheckRange("l1H", height, smallest, 32767);
    core.CheckRange("l1W", width, smallest, 32767);
    core.state.cube.images[index] = {height, width, pads[0], pads[1], pads[2], pads[3]};
}

void CheckOperands(Core& core, const Operand& dst, const Operand& src, const Load3DFields& params)
{
    core.CheckMemory("src", src, {Memory::L1});
    core.CheckMemory("dst", dst, {Memory::L0A, Memory::L0B});
    const bool transposesBytes = core.Has(Feature::ColumnsInL0A) && dst.memory == Memory::L0A;
    if (core.id.coupled) {
        core.CheckType("src", src, kBytes | TypeSet{Type::Half});
    } else if ((dst.memory == Memory::L0B || params.enTranspose) && !transposesBytes) {
        core.CheckType("src", src, kFloats | kInts | TypeSet{Type::BFloat16});
    } else {
        core.CheckType("src", src, core.generation.cubeTypes | kBytes | kInts);
    }
    core.CheckRange("strideW", params.strideW, 1, 63);
    core.CheckRange("strideH", params.strideH, 1, 63);
    core.CheckRange("dilationFilterW", params.dilationFilterW, 1, 255);
    core.CheckRange("dilationFilterH", params.dilationFilterH, 1, 255);
    core.CheckRange("mStartPt", params.mStartPt, 0, 32767);
}

void CheckWindow(Core& core, const Operand& src, const Load3DFields& params, const Unfolding& matrix)
{
    const int64_t perBlock = PerBlock(src);
    const int64_t spare = params.channelSize % perBlock;
    if (spare != 0 && ((spare & (spare - 1)) != 0 || spare < (src.type == Type::Int4 ? 8 : 4))) {
        core.Fail(Problem::Parameter, "channelSize ", params.channelSize, " leaves ", spare,
                  " channels after its groups of ", perBlock,
                  "; that must be a power of two, and at least 4 (8 for int4b_t)");
    }
    if (matrix.Rows() == 0) core.Fail(Problem::Parameter, "the filter is larger than the padded image");
    core.CheckMultiple("kStartPt", params.kStartPt, perBlock);
    if (params.kStartPt + params.kExtension < matrix.Cols())
        core.CheckMultiple("kExtension", params.kExtension, perBlock);
    if (params.mStartPt + params.mExtension < matrix.Rows() && src.elementBytes != 4) {
        core.CheckMultiple("mExtension", params.mExtension, kLines);
    }
}

/// The windows of one call, which are joined along one axis into a matrix of `rows` by `cols`.
struct Windows {
    /// Calls visit(i, j, count, source) as Unfolding::ForEachStretch does, for the joint matrix.
    template <class Visitor>
    void ForEachStretch(const Visitor& visit) const
    {
        const bool alongRows = repeat.repeatMode == 0;
        for (int64_t r = 0; r < repeat.repeatTime; ++r) {
            const int64_t step = r * repeat.repeatStride;
            matrix.ForEachStretch(alongRows ? step * kLines : 0, alongRows ? 0 : step * perBlock,
                                  [&](int64_t i, int64_t j, int64_t count, int64_t source) {
                                      if (source >= wrapAt && wrapBy > 0) source -= wrapBy;
                                      visit(i + (alongRows ? r * rows / repeat.repeatTime : 0),
                                            j + (alongRows ? 0 : r * cols / repeat.repeatTime), count, source);
                                  });
        }
    }

    const Unfolding& matrix;
    AscendC::LoadDataRepeatParam repeat;
    int64_t perBlock, rows, cols;
    int64_t wrapAt, wrapBy; // elements from the source's start to the boundary, and from L1's start
};

/// The destination: a grid of fractals, `lines` by `depth`, whose neighbours are so many fractals apart.
struct Fractals {
    Footprint Covered() const
    {
        return lineStep == 1 ? Bytes(lines * kFractal).Repeat(depth, depthStep * kFractal)
                             : Bytes(kFractal).Repeat(depth, depthStep * kFractal).Repeat(lines, lineStep * kFractal);
    }

    bool transposed;
    int64_t lines, depth, lineStep, depthStep;
};

Fractals FractalsOf(Core& core, const Operand& dst, const Windows& windows, bool transpose)
{
    const bool turned = dst.memory == Memory::L0B || transpose;
    const int64_t lines = CeilDiv(turned ? windows.cols : windows.rows, kLines);
    int64_t depth = CeilDiv(turned ? windows.rows : windows.cols, windows.perBlock);
    if (transpose && dst.memory == Memory::L0A) depth = CeilDiv(RoundUp(windows.rows, kLines), windows.perBlock);
    if (!core.Has(Feature::ColumnsInL0A))
        return dst.memory == Memory::L0B ? Fractals{true, lines, depth, 1, lines}
                                         : Fractals{turned, lines, depth, depth, 1};
    const std::optional<int64_t>& pitch = core.state.cube.loadPitch;
    if (!pitch) core.Fail(Problem::Parameter, "on this chip it needs an earlier SetLoadDataRepeatWithStride");
    if (depth > 1 && *pitch < lines)
        core.Fail(Problem::Parameter, "dstStride ", *pitch, " makes output fractals overlap");
    return {turned, lines, depth, 1, *pitch};
}

/// Writes the windows in the destination's order. T has the size of an element; int4 moves in pairs.
template <class T>
void Unfold(char* dstBytes, const char* srcBytes, const Windows& windows, const Fractals& grid, int packing, T padding)
{
    constexpr int64_t kPerBlock = kBlock / sizeof(T);
    constexpr int64_t kPerFractal = kFractal / sizeof(T);
    auto* dst = reinterpret_cast<T*>(dstBytes);
    const auto* src = reinterpret_cast<const T*>(srcBytes);
    windows.ForEachStretch([&](int64_t i, int64_t j, int64_t count, int64_t source) {
        j /= packing;
        const auto place = [&](int64_t line, int64_t k) {
            return dst + (line / kLines * grid.lineStep + k / kPerBlock * grid.depthStep) * kPerFractal +
                   line % kLines * kPerBlock + k % kPerBlock;
        };
        T* const row = place(i, j);
        for (int64_t e = 0; e < count / packing; ++e)
            *(grid.transposed ? place(j + e, i) : row + e) = source == kOutside ? padding : src[source / packing + e];
    });
}

void Run(Core& core, const Operand& dst, const Operand& src, const Windows& windows, const Fractals& grid)
{
    const int packing = src.type == Type::Int4 ? 2 : 1;
    const int64_t size = src.elementBytes;
    Instruction& instruction = core.Begin(PIPE_MTE1).Writes("dst", dst, grid.Covered(), kFractal);
    Footprint run;
    windows.ForEachStretch([&](int64_t /*i*/, int64_t /*j*/, int64_t count, int64_t source) {
        if (source == kOutside) return;
        if (source / packing * size != run.offset + run.bytes) {
            instruction.Reads("src", src, run, kBlock);
            run = Bytes(0).At(source / packing * size);
        }
        run.bytes += count / packing * size;
    });
    instruction.Reads("src", src, run, kBlock);
    const double runs = windows.matrix.RunsPerFractal();
    instruction.effort.patchRows =
        std::llround(grid.lines * grid.depth * std::min(runs, 2 * (runs - 1))); // a lone run is free
    if (!core.Issue()) return;

    // What the windows do not cover of their fractals is unspecified.
    grid.Covered().ForEachRun([&](int64_t offset, int64_t bytes) { core.Spoil(dst, offset, bytes); });
    const auto unfold = [&](char* to, const char* from, uint64_t padding) {
        const auto as = [&](auto pad) { Unfold(to, from, windows, grid, packing, pad); };
        if (size == 4) return as(static_cast<uint32_t>(padding));
        if (size == 2) return as(static_cast<uint16_t>(padding));
        as(static_cast<uint8_t>(packing == 2 ? (padding & 0xFU) * 0x11U : padding));
    };
    unfold(core.Data(dst), core.Data(src), core.state.cube.loadPadding);
    if (core.checker != nullptr)
        unfold(reinterpret_cast<char*>(core.Shadow(dst)), reinterpret_cast<char*>(core.Shadow(src)), 0);
}

} // namespace

void cube::Load3D(const Operand& dst, const Operand& src, const Load3DFields& params, bool setImage)
{
    Core& core = Enter("LoadData");
    if (!core.OnCube()) return;
    core.Require(Feature::WindowLoads, "LoadData3DParamsV2");
    CheckOperands(core, dst, src, params);
    if (setImage) SetImage(core, 0, params.l1H, params.l1W, params.padList, 0);
    const ImageRegister& image = core.state.cube.images[params.fMatrixCtrl ? 1 : 0];
    const int64_t perBlock = PerBlock(src);
    const Unfolding matrix(image, params, perBlock);
    if (image.height * image.width * matrix.Cols() == 0 || params.kExtension == 0 || params.mExtension == 0) return;
    const CubeRegisters& registers = core.state.cube;
    const AscendC::LoadDataRepeatParam repeat = registers.loadRepeat;
    if (repeat.repeatTime == 0) return;
    CheckWindow(core, src, params, matrix);
    const int packing = src.type == Type::Int4 ? 2 : 1;
    const int64_t size = src.elementBytes;
    const int64_t boundary = registers.loadBoundary;
    if (boundary > 0) core.CheckRange("the source's address, with a boundary set,", src.address, 0, boundary - 1);
    const Windows windows{matrix,
                          repeat,
                          perBlock,
                          params.mExtension * (repeat.repeatMode == 0 ? repeat.repeatTime : 1),
                          params.kExtension * (repeat.repeatMode == 0 ? 1 : repeat.repeatTime),
                          (boundary - static_cast<int64_t>(src.address)) / size * packing,
                          boundary / size * packing};

    Run(core, dst, src, windows, FractalsOf(core, dst, windows, params.enTranspose));
}

void cube::Load3D(const Operand& dst, const Operand& src, const Load3DFieldsV1& params, bool setImage)
{
    Core& core = Enter("LoadData");
    if (!core.OnCube()) return;
    if (core.Has(Feature::WindowLoads)) core.Lack("LoadData3DParamsV1");
    if (params.cSize != 0) core.Fail(Problem::Parameter, "the virtual NPU lacks the compact form that cSize selects");
    Load3DFields same;
    std::tie(same.strideW, same.strideH, same.filterW, same.filterH, same.dilationFilterW, same.dilationFilterH) =
        std::tie(params.strideW, params.strideH, params.filterW, params.filterH, params.dilationFilterW,
                 params.dilationFilterH);
    CheckOperands(core, dst, src, same);
    core.CheckRange("filterW", params.filterW, 1, 255);
    core.CheckRange("filterH", params.filterH, 1, 255);
    core.CheckRange("repeatTime", params.repeatTime, 1, 255);
    core.CheckRange("repeatMode", params.repeatMode, 0, 1);
    core.CheckRange("jumpStride", params.jumpStride, 1, 127);
    if (setImage) SetImage(core, 0, params.l1H, params.l1W, params.padList, 1);
    const ImageRegister& image = core.state.cube.images[0];
    core.CheckRange("leftTopW", params.leftTopW, -image.left, image.width + image.right);
    core.CheckRange("leftTopH", params.leftTopH, -image.top, image.height + image.bottom);

    const int64_t perBlock = PerBlock(src), taps = params.filterH * params.filterW;
    const int64_t lines = params.repeatMode == 0 ? 1 : params.repeatTime, depth = params.repeatTime / lines;
    const int64_t group =
        (params.c1Index * params.filterH + params.fetchFilterH) * params.filterW + params.fetchFilterW;
    core.CheckRange("the last column", (group + depth + taps) * perBlock, 0, UINT16_MAX);
    same.channelSize = CeilDiv(group + depth, taps) * perBlock;
    same.kStartPt = group * perBlock;
    same.kExtension = depth * perBlock;
    same.mExtension = lines * kLines;
    const Unfolding matrix(image, same, perBlock);
    if (matrix.Rows() == 0) core.Fail(Problem::Parameter, "the filter is larger than the padded image");
    same.mStartPt = matrix.RowAt(params.leftTopH, params.leftTopW);
    Run(core, dst, src, {matrix, {}, perBlock, same.mExtension, same.kExtension, 0, 0},
        {false, lines, depth, params.jumpStride, params.jumpStride});
}

void SetLoadPadding(uint64_t bits) { Enter("SetLoadDataPaddingValue").state.cube.loadPadding = bits; }

} // namespace kukri::sim

void AscendC::SetFmatrix(uint16_t l1H, uint16_t l1W, const uint8_t padList[4], const FmatrixMode& mode)
{
    kukri::sim::SetImage(kukri::sim::Enter("SetFmatrix"), mode == FmatrixMode::FMATRIX_RIGHT ? 1 : 0, l1H, l1W, padList,
                         1);
}

void AscendC::SetLoadDataRepeat(const LoadDataRepeatParam& params)
{
    kukri::sim::Core& core = kukri::sim::Enter("SetLoadDataRepeat");
    core.CheckRange("repeatMode", params.repeatMode, 0, 1);
    core.state.cube.loadRepeat = params;
}

void AscendC::SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params)
{
    kukri::sim::Core& core = kukri::sim::Enter("SetLoadDataRepeatWithStride");
    core.Require(kukri::sim::Feature::ColumnsInL0A, "this call");
    core.CheckRange("repeatMode", params.repeatMode, 0, 1);
    core.state.cube.loadRepeat = {params.repeatStride, params.repeatTime, params.repeatMode};
    core.state.cube.loadPitch = params.dstStride;
}

void AscendC::SetLoadDataBoundary(uint32_t bytes)
{
    kukri::sim::Core& core = kukri::sim::Enter("SetLoadDataBoundary");
    if (bytes != 0) core.CheckRange("a boundary other than 0", bytes, 1024, core.Capacity(kukri::sim::Memory::L1));
    core.state.cube.loadBoundary = bytes;
}
