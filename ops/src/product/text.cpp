// A product in words, for the tuning cache and for pasting.
#include "product/product.hpp"

namespace kukri::ops {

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
    if (element != nullptr) text.append(" ").append(element);
    return text;
}

std::string ProductCall::Source(const char* arch, const std::string& tiles, std::string schedule) const
{
    const std::string type = element != nullptr ? element : ElementName(product.input);
    const std::string fractals = "zN<" + type + ">";
    std::string text = Concat("using Tuned = Gemm<Arch::", arch, ", ", type);
    const auto add = [&](bool holds, const char* option, const std::string& value) {
        if (holds) text += Concat(", ", option, '<', value, '>');
    };
    add(product.output != product.input, "ElementC", ElementName(product.output));
    add(work.a.order != GemmWork::AlongK, "LayoutA", work.a.order == GemmWork::Fractals ? fractals : "ColumnMajor");
    add(work.b.order != GemmWork::AcrossK, "LayoutB", work.b.order == GemmWork::Fractals ? fractals : "ColumnMajor");
    add(fractalOutput, "LayoutC", fractals);
    add(product.bias >= 0, "Bias", element != nullptr ? "float" : ElementName(AccumulatorOf(product.input)));
    add(work.weightBits > 0, "Prologue", work.weightBits == 4 ? "Dequantize<Int4x2>" : "Dequantize<int8_t>");
    add(work.firstDepth >= 0, "Prologue", "BackToBack");
    add(work.epilogue && !work.masked, "Epilogue", "decltype(epilogue)");
    if (work.masked) text += ", Masked";
    constexpr const char* kMany[] = {"Batched<", "GroupedByM<", "GroupedByK<"};
    if (work.count != 1) schedule = kMany[work.many] + schedule + '>';
    add(!schedule.empty(), "Schedule", schedule);
    return text + tiles + ">;";
}

} // namespace kukri::ops
