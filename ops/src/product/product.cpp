#include "product/product.hpp"

#include <algorithm>
#include <cmath>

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

std::string ProductCall::Text() const
{
    std::string text = "gemm " + std::to_string(work.shape.m) + 'x' + std::to_string(work.shape.n) + 'x' +
                       std::to_string(work.shape.k) + ' ' + NameOf(product.input) + '>' + NameOf(product.output);
    const auto add = [&](bool holds, const char* name, int64_t value) {
        if (holds) text.append(" ").append(name).append("=").append(std::to_string(value));
    };
    constexpr const char* kOfA[] = {"a_rows", "a_columns", "a_nz"};
    constexpr const char* kOfB[] = {"b_columns", "b_rows", "b_nz"};
    constexpr const char* kMany[] = {"batch", "groups_of_m", "groups_of_k"};
    add(true, kOfA[work.a.order], work.a.pitch);
    add(true, kOfB[work.b.order], work.b.pitch);
    add(fractalOutput, "c_nz", 1);
    add(work.count != 1, kMany[work.many], work.count);
    add(work.epilogue, "epilogue", work.products);
    add(work.masked, "masked", 1);
    add(work.weightBits > 0, "weight_bits", work.weightBits);
    add(work.firstDepth >= 0, "first_depth", work.firstDepth);
    add(!work.Has(GemmKey::Split), "whole_tiles", 1);
    return text;
}

std::string ProductCall::Source(const char* arch, const std::string& tiles, std::string schedule) const
{
    const std::string element = ElementName(product.input);
    const std::string fractals = "zN<" + element + ">";
    std::string text = Concat("using Tuned = Gemm<Arch::", arch, ", ", element);
    const auto add = [&](bool holds, const char* option, const std::string& value) {
        if (holds) text += Concat(", ", option, '<', value, '>');
    };
    add(product.output != product.input, "ElementC", ElementName(product.output));
    add(work.a.order != GemmWork::AlongK, "LayoutA", work.a.order == GemmWork::Fractals ? fractals : "ColumnMajor");
    add(work.b.order != GemmWork::AcrossK, "LayoutB", work.b.order == GemmWork::Fractals ? fractals : "ColumnMajor");
    add(fractalOutput, "LayoutC", fractals);
    add(product.bias >= 0, "Bias", ElementName(AccumulatorOf(product.input)));
    add(work.weightBits > 0, "Prologue", work.weightBits == 4 ? "Dequantize<Int4x2>" : "Dequantize<int8_t>");
    add(work.firstDepth >= 0, "Prologue", "BackToBack");
    add(work.epilogue && !work.masked, "Epilogue", "decltype(epilogue)");
    if (work.masked) text += ", Masked";
    constexpr const char* kMany[] = {"Batched<", "GroupedByM<", "GroupedByK<"};
    if (work.count != 1) schedule = kMany[work.many] + schedule + '>';
    add(!schedule.empty(), "Schedule", schedule);
    return text + tiles + ">;";
}

ChipRates RatesOf(const sim::Chip& chip)
{
    const auto& memory = chip.timing.memory;
    return {chip.cubeCores, chip.clockMhz,     static_cast<double>(chip.l2Bytes),
            memory.l2TbS,   memory.hbmReadTbS, memory.hbmWriteTbS};
}

void TileAsProduct(Operator& op, const DescribeProduct& describe)
{
    op.tile = [describe, name = op.name](const Problem& problem, const std::vector<TensorDesc>& outputs,
                                         const Platform& platform) {
        ProductCall call = describe(problem, outputs);
        GemmChoice choice{GemmKey::WholeTiles, {}, platform.cores}; // the CPU's plan makes its own choices
        if (platform.chip != nullptr) choice = ChooseTiling(call.work, RatesOf(*platform.chip));
        if (choice.cores == 0)
            throw ValueError(Concat(name, ": the first product has ", call.work.shape.k,
                                    " columns, too many to keep 16 rows of them in L1"));
        call.Apply(choice, call.tiling);
        return std::move(call.tiling);
    };
    op.choices = [describe](const Problem& problem, const std::vector<TensorDesc>& outputs, const Platform& platform) {
        return platform.chip != nullptr ? ChoicesOnCube(describe(problem, outputs), RatesOf(*platform.chip))
                                        : ChoicesOnCpu(describe(problem, outputs), platform.cores);
    };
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

Workload ProductWorkload(std::vector<std::string> more)
{
    Workload workload;
    workload.sizes = std::move(more);
    workload.sizes.insert(workload.sizes.end(), {"m", "n", "k"});
    workload.operations = [](const Sizes& sizes) { return 2.0 * sizes.at("m") * sizes.at("n") * sizes.at("k"); };
    return workload;
}

Expected Summed(double start, int64_t depth, const std::function<double(int64_t k)>& term)
{
    double sum = start, largest = std::abs(start);
    for (int64_t k = 0; k < depth; ++k) {
        const double value = term(k);
        sum += value;
        largest = std::max({largest, std::abs(sum), std::abs(value)});
    }
    // Each addition is off by at most 2^-24 of a partial sum, and the errors add up like a random walk.
    return {sum, 0x1p-24 * largest * (4 + 8 * std::sqrt(depth))};
}

} // namespace kukri::ops
