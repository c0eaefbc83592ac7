#include "kukri/ops/product.hpp"

#include "kukri/gemm/tiling/generator.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::ops {

ProductTiling ProductTiling::Of(DType input, DType output, const MatrixView& a, const MatrixView& b)
{
    return {{}, 0, input, output, {a.rows, b.cols, a.cols}, 0, 1, -1, a.pitch, b.pitch, a.columnMajor, b.columnMajor};
}

GemmWork ProductTiling::Work() const
{
    return {shape,
            SizeOf(input),
            SizeOf(output),
            {aColumnMajor ? GemmWork::AcrossK : GemmWork::AlongK, lda},
            {bColumnMajor ? GemmWork::AlongK : GemmWork::AcrossK, ldb},
            /*bias=*/true};
}

void ProductCall::Apply(const GemmChoice& choice, Tiling& to) const
{
    std::memcpy(to.data.data(), &choice, sizeof choice);
    to.key = static_cast<uint64_t>(choice.key);
    to.cores = choice.cores;
    to.workspaceBytes = product.ownWorkspace + choice.workspaceBytes;
}

void TileAsProduct(Operator& op, const DescribeProduct& describe)
{
    op.tile = [describe, name = op.name](const Problem& problem, const std::vector<TensorDesc>& outputs,
                                         const Platform& platform) {
        ProductCall call = describe(problem, outputs);
        GemmChoice choice{GemmKey::WholeTiles, {}, platform.cores}; // the CPU's plan makes its own choices
        if (platform.arch != 0) choice = ChooseTiling(call.work, platform.rates);
        if (choice.cores == 0)
            throw ValueError(Concat(name, ": the first product has ", call.work.shape.k,
                                    " columns, too many to keep 16 rows of them in L1"));
        call.Apply(choice, call.tiling);
        return std::move(call.tiling);
    };
#ifndef KUKRI_EXPORTED
    op.choices = [describe](const Problem& problem, const std::vector<TensorDesc>& outputs, const Platform& platform) {
        return platform.arch != 0 ? ChoicesOnCube(describe(problem, outputs), platform.rates)
                                  : ChoicesOnCpu(describe(problem, outputs), platform.cores);
    };
#endif
}

Dims ProductShape(std::string_view op, std::pair<const char*, const char*> names, Dims x, const Dims& w, bool isWeight)
{
    const auto [left, right] = names;
    if (x.empty()) throw ValueError(Concat(op, ": ", left, " is a scalar; it needs at least one dimension"));
    if (w.size() != 2) throw ValueError(Concat(op, ": ", right, " has shape ", Format(w), "; it must be a matrix"));
    if (x.back() != w[isWeight ? 1 : 0]) {
        throw ValueError(Concat(op, ": ", left, " has shape ", Format(x), " and ", right, " has ", Format(w), "; ",
                                right, " must have ", x.back(), isWeight ? " columns" : " rows"));
    }
    x.back() = w[isWeight ? 0 : 1];
    return x;
}

ProductTiling ProductOf(const Problem& problem, DType output, bool isWeight)
{
    const MatrixView w = AsMatrix(*problem.inputs[1]).value();
    return ProductTiling::Of(problem.inputs[0]->type, output, AsMatrix(*problem.inputs[0]).value(),
                             isWeight ? w.Transposed() : w);
}

} // namespace kukri::ops
