// The fused products' host side: linear, addmm, linear_swiglu and masked_matmul.
#include <algorithm>
#include <cmath>
#include <random>

#include "linear/linear.hpp"

namespace kukri::ops {
namespace {

const InputSpec kBias{"bias", Storage::Dense, /*optional=*/true, /*widened=*/true};

Dims ShapeOf(const char* op, const Problem& problem, int first, bool isWeight)
{
    return ProductShape(op, isWeight ? std::pair{"x", "w"} : std::pair{"a", "b"}, problem.inputs[first]->shape,
                        problem.inputs[first + 1]->shape, isWeight);
}

/// For the operands `first` and `first + 1`. A layer's weight may be followed by a bias.
LinearTiling Operands(const Problem& problem, const TensorDesc& output, int first, bool isWeight)
{
    const MatrixView right = AsMatrix(*problem.inputs[first + 1]).value();
    LinearTiling data{
        {ProductTiling::Of(problem.inputs[first]->type, output.type, AsMatrix(*problem.inputs[first]).value(),
                           isWeight ? right.Transposed() : right)}};
    data.shape.n = output.shape.back();
    data.a = first;
    data.b = first + 1;
    if (isWeight && problem.inputs[2]) data.bias = 2;
    return data;
}

ProductCall WithEpilogue(const LinearTiling& data)
{
    ProductCall call(data, data.Work());
    call.work.epilogue = true;
    call.work.keys |= GemmWork::Bit(GemmKey::Split);
    return call;
}

ProductCall LinearCall(const LinearTiling& data)
{
    if (data.Only(Activation::None)) return {data, data.Call().work};
    return data.Only(Activation::Relu) ? ProductCall(data, data.Work()) : WithEpilogue(data);
}

/// Each floating-point type, where each of the inputs `wide` may be float32 instead.
std::vector<Signature> Signatures(size_t inputs, const std::vector<size_t>& wide, bool wideOutput)
{
    std::vector<Signature> all = FloatSignatures(inputs, 2);
    for (const DType type : {DType::Float16, DType::BFloat16}) {
        if (wideOutput) all.push_back({std::vector(inputs, type), {DType::Float32, DType::Float32}});
    }
    for (const size_t input : wide) AllowFloat32(all, input);
    return all;
}

/// Sizes m, n and k. `more` adds the inputs and attributes besides the two operands.
Workload FusedWorkload(bool isWeight, int64_t products,
                       const std::function<void(Problem&, int64_t m, int64_t n, DType)>& more)
{
    Workload workload = ProductWorkload();
    workload.problem = [=](const Sizes& sizes, DType type) {
        const int64_t m = sizes.at("m"), n = products * sizes.at("n"), k = sizes.at("k");
        Problem problem{{TensorDesc::Dense(type, {m, k}), TensorDesc::Dense(type, isWeight ? Dims{n, k} : Dims{k, n})},
                        {}};
        more(problem, m, n, type);
        return problem;
    };
    workload.operations = [=, each = workload.operations](const Sizes& sizes) { return each(sizes) * products; };
    return workload;
}

/// An element of the product of dense inputs `a` and `a + 1`.
Expected ElementOf(const Problem& problem, const std::vector<const void*>& inputs, int a, bool isWeight, int64_t index)
{
    const TensorRef left = InputOf(problem, inputs, a), right = InputOf(problem, inputs, a + 1);
    const int64_t depth = left.desc.shape[1], n = right.desc.shape[isWeight ? 0 : 1], col = index % n;
    return Summed(isWeight && problem.inputs[2] ? InputOf(problem, inputs, 2).At(col) : 0, depth, [&](int64_t k) {
        return left.At(index / n * depth + k) * right.At(isWeight ? col * depth + k : k * n + col);
    });
}

Operator DefineLinear()
{
    Operator op;
    op.name = "linear";
    op.summary = "y = activation(x @ w.T * row_scale * column_scale + bias) + residual";
    op.inputs = {{"x", Storage::Rows},
                 {"w", Storage::Matrix},
                 kBias,
                 {"residual", Storage::Dense, true},
                 {"row_scale", Storage::Dense, true, true},
                 {"column_scale", Storage::Dense, true, true}};
    op.outputs = {"y", "preactivation"};
    op.attributes = ActivationAttributes();
    op.attributes.push_back({"out_dtype", std::string(), "the inputs' dtype, or float32"});
    op.attributes.push_back({"return_preactivation", false, "a second result is what the activation was given"});
    op.positional = {"x", "w", "bias", "activation"};
    op.types = Signatures(6, {2, 4, 5}, true);
    op.runsOn = HasProduct;
    op.packing = PackingOfWeights();
    op.infer = [](const Problem& problem) {
        const Dims shape = ShapeOf("linear", problem, 0, true);
        RequireShape("linear", "bias", problem.inputs[2], {{shape.back()}});
        RequireShape("linear", "residual", problem.inputs[3], {shape});
        RequireShape("linear", "row_scale", problem.inputs[4], {Dims(shape.begin(), shape.end() - 1)});
        RequireShape("linear", "column_scale", problem.inputs[5], {{shape.back()}});
        const DType type = OutputType("linear", problem, problem.inputs[0]->type);
        return std::vector(problem.Get<bool>("return_preactivation") ? 2 : 1, TensorDesc::Dense(type, shape));
    };
    TileAsProduct(op, [](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        LinearTiling data = Operands(problem, outputs[0], 0, true);
        if (problem.inputs[3]) data.residual = {3, data.shape.n, 1};
        if (problem.inputs[4]) data.rowScale = {4, 1, 0};
        if (problem.inputs[5]) data.columnScale = {5, 0, 1};
        if (data.Scales()) data.lateBias = {std::exchange(data.bias, -1), 0, 1};
        data.activation = ActivationOf("linear", problem.Get<std::string>("activation"), problem);
        data.savesSums = outputs.size() > 1;
        return LinearCall(data);
    });
    op.workload = FusedWorkload(true, 1, [](Problem& problem, int64_t /*m*/, int64_t n, DType /*type*/) {
        problem.inputs.emplace_back(TensorDesc::Dense(DType::Float32, {n}));
        problem.attributes["activation"] = std::string("gelu");
    });
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                               int64_t index) {
        const Expected sum = ElementOf(problem, inputs, 0, true, index);
        return Rounded(output, {Activated({Activation::Gelu}, sum.value), 2 * sum.tolerance + 0x1p-22});
    };
    return op;
}

Operator DefineAddmm()
{
    Operator op;
    op.name = "addmm";
    op.summary = "c = beta * d + alpha * (a @ b); d broadcasts, and is not read if beta is 0";
    op.kernel = "linear";
    op.inputs = {{"d"}, {"a", Storage::Rows}, {"b", Storage::Matrix}};
    op.outputs = {"c"};
    op.attributes = {{"beta", 1.0, "the factor of d"}, {"alpha", 1.0, "the factor of the product"}};
    op.types = FloatSignatures(3);
    op.runsOn = HasProduct;
    op.infer = [](const Problem& problem) {
        const Dims shape = ShapeOf("addmm", problem, 1, false);
        if (shape.size() != 2)
            throw ValueError(Concat("addmm: a has shape ", Format(problem.inputs[1]->shape), "; it must be a matrix"));
        RequireBroadcast("addmm", "d", problem.inputs[0]->shape, shape);
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, shape)};
    };
    TileAsProduct(op, [](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        LinearTiling data = Operands(problem, outputs[0], 1, false);
        const Dims strides = BroadcastStrides(*problem.inputs[0], outputs[0].shape);
        data.residual = {0, strides[0], strides[1]};
        data.alpha = problem.Get<double>("alpha");
        data.beta = problem.Get<double>("beta");
        return LinearCall(data);
    });
    op.workload = FusedWorkload(false, 1, [](Problem& problem, int64_t m, int64_t n, DType type) {
        problem.inputs.insert(problem.inputs.begin(), TensorDesc::Dense(type, {m, n}));
        problem.attributes = {{"alpha", 0.5}, {"beta", 2.0}};
    });
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                               int64_t index) {
        const Expected sum = ElementOf(problem, inputs, 1, false, index);
        return Rounded(output, {sum.value / 2 + 2 * InputOf(problem, inputs, 0).At(index), sum.tolerance + 0x1p-21});
    };
    return op;
}

Operator DefineSwiGlu()
{
    Operator op;
    op.name = "linear_swiglu";
    op.summary = "y = silu(gate) * up, where gate and up are the two halves of x @ w.T + bias";
    op.inputs = {{"x", Storage::Rows}, {"w", Storage::Matrix}, kBias};
    op.outputs = {"y"};
    op.types = Signatures(3, {2}, false);
    // The second half must start on a panel.
    op.packing = PackingOfWeights([](const Problem& problem) { return problem.inputs[1]->shape[0] % 128 == 0; });
    op.infer = [](const Problem& problem) {
        Dims shape = ShapeOf("linear_swiglu", problem, 0, true);
        RequireShape("linear_swiglu", "bias", problem.inputs[2], {{shape.back()}});
        if (shape.back() % 2 != 0)
            throw ValueError(Concat("linear_swiglu: w has ", shape.back(), " rows, which do not make two halves"));
        shape.back() /= 2;
        return std::vector{TensorDesc::Dense(problem.inputs[0]->type, shape)};
    };
    TileAsProduct(op, [](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        ProductCall call = WithEpilogue(Operands(problem, outputs[0], 0, true));
        call.work.products = 2;
        return call;
    });
    op.workload = FusedWorkload(true, 2, [](Problem& /*problem*/, int64_t /*m*/, int64_t /*n*/, DType /*type*/) {});
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                               int64_t index) {
        const int64_t n = problem.inputs[1]->shape[0] / 2;
        const Expected left = ElementOf(problem, inputs, 0, true, index / n * 2 * n + index % n);
        const Expected right = ElementOf(problem, inputs, 0, true, index / n * 2 * n + index % n + n);
        return Rounded(output,
                       {Activated({Activation::Silu}, left.value) * right.value,
                        2 * left.tolerance * std::abs(right.value) + right.tolerance * (1 + std::abs(left.value))});
    };
    return op;
}

TensorDesc PackedMask(const TensorDesc& mask)
{
    Dims shape = mask.shape;
    shape.back() = CeilDiv(shape.back(), 8);
    return TensorDesc::Dense(DType::UInt8, shape);
}

void PackMask(const TensorRef& packed, const TensorRef& mask)
{
    const int64_t cols = mask.desc.shape.back();
    auto* bits = static_cast<uint8_t*>(packed.data);
    const auto* flags = static_cast<const uint8_t*>(mask.data);
    for (const uint8_t* end = flags + mask.desc.Elements(); flags != end; flags += cols) {
        for (int64_t col = 0; col < cols; col += 8) {
            uint64_t eight = 0;
            col + 8 <= cols ? std::memcpy(&eight, flags + col, 8) : std::memcpy(&eight, flags + col, cols - col);
            // Any byte but 0 is true. The product gathers each byte's top bit.
            constexpr uint64_t kLow = 0x7F7F7F7F7F7F7F7FU;
            *bits++ = ((((eight & kLow) + kLow) | eight) & ~kLow) * 0x0002040810204081U >> 56;
        }
    }
}

/// Empties three quarters of the 256 x 256 blocks, at random places.
void ThinMask(const std::vector<TensorRef>& inputs)
{
    const int64_t rows = inputs[2].desc.shape[0], bytes = inputs[2].desc.shape[1];
    std::vector<uint8_t> live(CeilDiv(rows, 256) * CeilDiv(bytes, 32));
    std::fill_n(live.begin(), CeilDiv(live.size(), 4), 0xFF);
    std::shuffle(live.begin(), live.end(), std::mt19937(1));
    auto* bits = static_cast<uint8_t*>(inputs[2].data);
    for (int64_t i = 0; i < rows * bytes; ++i) bits[i] &= live[i / bytes / 256 * CeilDiv(bytes, 32) + i % bytes / 32];
}

Operator DefineMaskedMatmul()
{
    Operator op;
    op.name = "masked_matmul";
    op.summary = "c = a @ b where the mask is set, and 0 elsewhere; tiles with nothing set cost no product";
    op.inputs = {{"a", Storage::Rows},
                 {"b", Storage::Matrix},
                 {"mask", Storage::Dense, false, false, Conversion{DType::Bool, PackedMask, PackMask}}};
    op.outputs = {"c"};
    for (const DType type : kFloatTypes) {
        for (const DType mask : {DType::UInt8, DType::Bool}) op.types.push_back({{type, type, mask}, {type}});
    }
    op.infer = [](const Problem& problem) {
        const TensorDesc c = TensorDesc::Dense(problem.inputs[0]->type, ShapeOf("masked_matmul", problem, 0, false));
        const TensorDesc& mask = *problem.inputs[2];
        if (mask.shape != (mask.type == DType::Bool ? c.shape : PackedMask(c).shape)) {
            throw ValueError(Concat("masked_matmul: mask is ", NameOf(mask.type), " of shape ", Format(mask.shape),
                                    "; it must be bool of shape ", Format(c.shape),
                                    ", or its bits packed into uint8 of shape ", Format(PackedMask(c).shape)));
        }
        return std::vector{c};
    };
    TileAsProduct(op, [](const Problem& problem, const std::vector<TensorDesc>& outputs) {
        const LinearTiling data = Operands(problem, outputs[0], 0, false);
        ProductCall call(data, data.Work());
        call.work.masked = call.work.epilogue = true;
        return call;
    });
    op.workload = FusedWorkload(false, 1, [](Problem& problem, int64_t m, int64_t n, DType /*type*/) {
        problem.inputs.emplace_back(TensorDesc::Dense(DType::UInt8, {m, CeilDiv(n, 8)}));
    });
    op.workload.prepare = ThinMask;
    op.workload.reference = [](const Problem& problem, const std::vector<const void*>& inputs, DType output,
                               int64_t index) {
        const int64_t n = problem.inputs[1]->shape[1];
        const uint8_t bits = static_cast<const uint8_t*>(inputs[2])[index / n * CeilDiv(n, 8) + index % n / 8];
        return (bits >> index % n % 8 & 1) != 0 ? Rounded(output, ElementOf(problem, inputs, 0, false, index))
                                                : Expected{0, 0};
    };
    return op;
}

} // namespace

std::vector<Operator> DefineFusedProducts()
{
    return {DefineLinear(), DefineAddmm(), DefineSwiGlu(), DefineMaskedMatmul()};
}

} // namespace kukri::ops
