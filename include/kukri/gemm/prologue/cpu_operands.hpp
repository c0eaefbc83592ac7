// The prologues on the CPU. The SIMD core dequantises as it packs, and packs anyway. Other operands that it cannot read
// are first written out as plain matrices, for one cell of C at a time.
#pragma once

#include <vector>

#include "kukri/gemm/block/cpu_block.hpp"
#include "kukri/gemm/fused_arguments.hpp"
#include "kukri/gemm/prologue/prologues.hpp"
#include "kukri/simd/chain.hpp"

namespace kukri::detail {

template <class Block, class Prologue, class Params, int kProducts>
class CpuOperands {
    using Operands = typename Block::Params;
    using T = typename Block::T;
    using Element = typename Operands::A::Element;
    static constexpr bool kComputesA = std::is_same_v<Prologue, BackToBack>;
    static constexpr bool kStagesA = !Block::template kReads<typename Operands::A>;
    static constexpr bool kStagesB = !Block::template kReads<typename Operands::B> && !Operands::kPrepacked;

public:
    static constexpr bool kInCells = kStagesA || kStagesB || kComputesA;
    static constexpr int64_t kCellRows = kComputesA ? 96 : 384, kCellCols = kComputesA ? Span::kMaxElements : 384;

    explicit CpuOperands(const Params& params) : params_(params), operands_(ForBlock<Operands>(params, kProducts)) {}

    GemmShape NamedTile() const { return Block::TilingOf(operands_).l1; }

    /// For one product of a task. It is valid until the next call for that product.
    simd::GemmProblem ProblemOf(const Task& whole, int product)
    {
        const Task task = whole.Shifted(product * params_.shape.n);
        simd::GemmProblem problem = Block::ProblemOf(operands_, task);
        if constexpr (kIsSmallFloat<Element>) {
            problem.a = {Decode(a_, operands_.a, operands_.MatrixA(), task.offsets.a,
                                {task.tile.row, task.k, task.tile.rows, task.depth}),
                         task.depth * kValuesIn<Element>, 1};
            problem.b = {Decode(b_[product], operands_.b, Transposed(operands_.MatrixB()), task.offsets.b,
                                {task.tile.col, task.k, task.tile.cols, task.depth}),
                         1, task.depth * kValuesIn<Element>};
        } else {
            StageOperands(problem, task, product);
        }
        problem.k *= kValuesIn<Element>;
        return problem;
    }

private:
    void StageOperands([[maybe_unused]] simd::GemmProblem& problem, [[maybe_unused]] const Task& task,
                       [[maybe_unused]] int product)
    {
        if constexpr (kDequantizes<Prologue>) problem.quantizedB = Quantized(task);
        if constexpr (kComputesA) {
            if (product == 0) ComputeA(task.tile);
            problem.a = {a_.data(), task.depth, 1};
        } else {
            if constexpr (kStagesA)
                problem.a =
                    Stage(a_, operands_.MatrixA(), task.offsets.a, {task.tile.row, task.k, task.tile.rows, task.depth});
        }
        if constexpr (kStagesB)
            problem.b = Stage(b_[product], operands_.MatrixB(), task.offsets.b,
                              {task.k, task.tile.col, task.depth, task.tile.cols});
    }

    /// Lines along K of 8-bit or 4-bit floats, times their scales if they have any.
    template <class Argument, class Layout>
    const T* Decode(std::vector<T>& staged, [[maybe_unused]] const Argument& argument,
                    const Tensor<const Element, Layout>& lines, int64_t offset, const Region& at) const
    {
        constexpr int64_t kBlock = Float8E8M0::kBlock;
        const int64_t first = at.col * kValuesIn<Element>, count = at.cols * kValuesIn<Element>;
        staged.resize(Max(at.rows * count, 1));
        for (int64_t row = 0; row < at.rows && count > 0; ++row) {
            const auto* line = (const Element*)(lines.address.pointer + offset + lines.layout.Offset(at.row + row, 0));
            if constexpr (kIsMx<Element>) {
                const auto* scales =
                    (const Float8E8M0*)argument.scales + (at.row + row) * (lines.Cols() * kValuesIn<Element> / kBlock);
                for (int64_t i = 0; i < count; i += kBlock)
                    simd::DecodeSmallFloats(&staged[row * count + i], &line->value, first + i, kBlock,
                                            scales[(first + i) / kBlock]);
            } else {
                simd::DecodeSmallFloats(&staged[row * count], line, first, count, 1, lines.layout.Offset(0, 1));
            }
        }
        return staged.data();
    }

    simd::QuantizedRef Quantized(const Task& task) const
    {
        const auto& b = params_.b;
        const int64_t k = params_.shape.k, row = b.RowOf(task, k), pitch = params_.MatrixB().layout.pitch;
        return {(const void*)(b.data.data + row * pitch),
                pitch,
                static_cast<int>(8 / b.kPerByte),
                b.GroupSize(k),
                (const void*)(b.scales.data + row * b.Groups(k)),
                b.zeros.data == nullptr ? nullptr : (const void*)(b.zeros.data + row * b.Groups(k))};
    }

    template <class Layout>
    static simd::MatrixRef Stage(std::vector<T>& staged, Tensor<const Element, Layout> matrix, int64_t offset,
                                 const Region& at)
    {
        if constexpr (kIsOneOf<Layout, ColumnMajor, nZ<Element>>) {
            const simd::MatrixRef rows = Stage(staged, Transposed(matrix), offset, {at.col, at.row, at.cols, at.rows});
            return {rows.data, 1, rows.rowStride};
        } else {
            constexpr int64_t kValues = kValuesIn<Element>;
            constexpr int64_t kGroup = Layout::RowMajorIn::kCols > 0 ? Layout::RowMajorIn::kCols : Span::kMaxElements;
            staged.resize(Max(at.rows * at.cols * kValues, 1));
            for (int64_t col = 0, count = 0; col < at.cols; col += count) {
                count = Min(at.cols - col, kGroup - (at.col + col) % kGroup);
                for (int64_t row = 0; row < at.rows; ++row) {
                    const auto* from = (const void*)(matrix.address.pointer + offset +
                                                     matrix.layout.Offset(at.row + row, at.col + col));
                    T* to = &staged[(row * at.cols + col) * kValues];
                    if constexpr (kValues == 2) simd::UnpackInt4(to, from, count);
                    if constexpr (kValues == 1) std::memcpy(to, from, count * sizeof(T));
                }
            }
            return {staged.data(), at.cols * kValues, 1};
        }
    }

    void ComputeA(const Region& cell)
    {
        const auto first = BackToBack::First<Operands>(params_);
        const Task task{{cell.row, 0, cell.rows, first.shape.n}, 0, first.shape.k};
        simd::GemmProblem problem = Block::ProblemOf(first, task);
        std::vector<T> x, w;
        if constexpr (kStagesA) problem.a = Stage(x, first.MatrixA(), 0, {cell.row, 0, cell.rows, task.depth});
        if constexpr (kStagesB) problem.b = Stage(w, first.MatrixB(), 0, {0, 0, task.depth, problem.n});
        a_.resize(Max(problem.m * problem.n, 1));
        problem.c = a_.data();
        problem.ldc = problem.n;
        problem.output = DTypeOf<T>();
        simd::Gemm(problem, {1});
        if (!params_.a.relu) return;
        simd::Chain relu{{a_.data(), problem.output, problem.n, 1}, 1, {{true, UnaryOp::Relu, {}, 0, {}}}};
        simd::Apply(relu, relu.source, problem.m, problem.n, false);
    }

    const Params& params_;
    const Operands operands_;
    std::vector<T> a_, b_[kProducts];
};

} // namespace kukri::detail
