// The layout conversions' host side: shapes and references.
#include "relayout/relayout.hpp"

namespace kukri::ops {
namespace {

struct Definition {
    std::string name, summary;
    Move move;
    std::vector<AttributeSpec> attributes{};

    bool Unpacks() const { return move == Move::FromNz || move == Move::FromNc1hwc0; }
    bool OfImages() const { return move == Move::ToNc1hwc0 || move == Move::FromNc1hwc0; }
};

int64_t C0(DType type) { return 32 / SizeOf(type); }

/// The shape on the other side of the conversion from the plain one.
Dims Converted(const Definition& definition, Dims shape, DType type)
{
    if (definition.move == Move::Copy) return shape;
    if (definition.OfImages()) return {shape[0], CeilDiv(shape[1], C0(type)), shape[2], shape[3], C0(type)};
    const int64_t cols = shape.back(), rows = shape[shape.size() - 2];
    shape.resize(shape.size() - 2);
    for (const int64_t extent : definition.move == Move::Transpose
                                    ? Dims{cols, rows}
                                    : Dims{CeilDiv(cols, C0(type)), CeilDiv(rows, 16), 16, C0(type)})
        shape.push_back(extent);
    return shape;
}

/// The shape without padding: ND or NCHW.
Dims Plain(const Definition& definition, const Problem& problem)
{
    const TensorDesc& x = *problem.inputs[0];
    const size_t rank = x.shape.size();
    const auto require = [&](bool holds, const auto&... wanted) {
        if (!holds)
            throw ValueError(Concat(definition.name, ": x has shape ", Format(x.shape), "; it must ", wanted...));
    };
    const auto extent = [&](const char* attribute, int64_t padded) {
        const int64_t given = problem.Get<int64_t>(attribute);
        if (given < -1 || given > padded)
            throw ValueError(Concat(definition.name, ": ", attribute, " is ", given, ", but x has room for ", padded));
        return given == -1 ? padded : given;
    };
    Dims plain = x.shape;
    if (definition.move == Move::FromNc1hwc0) {
        require(rank == 5, "be (N, C1, H, W, C0)");
        plain = {x.shape[0], extent("channels", x.shape[1] * x.shape[4]), x.shape[2], x.shape[3]};
    } else if (definition.move == Move::FromNz) {
        require(rank >= 4, "be (..., ceil(cols / C0), ceil(rows / 16), 16, C0)");
        plain.resize(rank - 4);
        plain.push_back(extent("rows", x.shape[rank - 3] * x.shape[rank - 2]));
        plain.push_back(extent("cols", x.shape[rank - 4] * x.shape[rank - 1]));
    } else if (definition.OfImages()) {
        require(rank == 4, "be (N, C, H, W)");
    } else {
        require(rank >= 2 || definition.move == Move::Copy, "have at least two dimensions");
    }
    const Dims converted = Converted(definition, plain, x.type);
    require(!definition.Unpacks() || converted == x.shape, "be ", Format(converted), " to hold ", NameOf(x.type),
            " of shape ", Format(plain));
    return plain;
}

RelayoutTiling Matrices(const Definition& definition, const Problem& problem)
{
    const Dims plain = Plain(definition, problem);
    const size_t rank = plain.size();
    const int64_t bytes = SizeOf(problem.inputs[0]->type);
    if (definition.move == Move::Copy) return {bytes, 1, 1, Product(plain, 0, rank)};
    if (definition.OfImages()) return {bytes, plain[0], plain[1], plain[2] * plain[3]};
    return {bytes, Product(plain, 0, rank - 2), plain[rank - 2], plain[rank - 1]};
}

/// Where element `index` of the result comes from in a single matrix, or -1 for padding.
int64_t SourceOf(Move move, const RelayoutTiling& size, int64_t index)
{
    const int64_t c0 = 32 / size.elementBytes, rows = size.rows, cols = size.cols, lines = RoundUp(rows, 16);
    const auto plain = [&](int64_t row, int64_t col) { return row < rows && col < cols ? row * cols + col : -1; };
    const int64_t row = index / cols, col = index % cols;
    switch (move) {
        case Move::Transpose: return plain(index % rows, index / rows);
        case Move::ToNz: return plain(index / c0 % lines, index / c0 / lines * c0 + index % c0);
        case Move::FromNz: return (col / c0 * lines + row) * c0 + col % c0;
        case Move::ToNc1hwc0: return plain(index / c0 / cols * c0 + index % c0, index / c0 % cols);
        case Move::FromNc1hwc0: return (row / c0 * cols + col) * c0 + row % c0;
        default: return index;
    }
}

Operator Define(const Definition& definition)
{
    Operator op;
    op.name = definition.name;
    op.summary = definition.summary;
    op.kernel = "relayout";
    op.inputs = {{"x"}};
    op.outputs = {"y"};
    op.attributes = definition.attributes;
    op.positional = {"x"};
    for (const AttributeSpec& attribute : op.attributes) op.positional.push_back(attribute.name);
    op.types = FloatSignatures(1);
    op.infer = [definition](const Problem& problem) {
        const DType type = problem.inputs[0]->type;
        const Dims plain = Plain(definition, problem);
        return std::vector{TensorDesc::Dense(type, definition.Unpacks() ? plain : Converted(definition, plain, type))};
    };
    op.tile = [definition](const Problem& problem, const std::vector<TensorDesc>& /*outputs*/,
                           const Platform& /*platform*/) {
        return TilingWith(Matrices(definition, problem), static_cast<uint64_t>(definition.move));
    };
    op.workload = MatrixWorkload(1);
    op.workload.problem = [definition](const Sizes& sizes, DType type) {
        const int64_t rows = sizes.at("rows"), cols = sizes.at("cols");
        const Dims plain = definition.OfImages() ? Dims{1, rows, 1, cols} : Dims{rows, cols};
        return Problem{{TensorDesc::Dense(type, definition.Unpacks() ? Converted(definition, plain, type) : plain)},
                       {}};
    };
    op.workload.reference = [definition](const Problem& problem, const std::vector<const void*>& inputs,
                                         DType /*output*/, int64_t index) {
        const int64_t source = SourceOf(definition.move, Matrices(definition, problem), index);
        return Expected{source < 0 ? 0 : InputOf(problem, inputs, 0).At(source), 0};
    };
    return op;
}

} // namespace

std::vector<Operator> DefineRelayouts()
{
    const auto unpadded = [](const char* name) {
        return AttributeSpec{name, int64_t{-1}, "of the result; -1 keeps the padding"};
    };
    return {Define({"copy", "a dense copy of x", Move::Copy}),
            Define({"transpose", "x with its last two dimensions exchanged, dense", Move::Transpose}),
            Define({"nd_to_nz", "(..., rows, cols) to fractals (..., cols / C0, rows / 16, 16, C0), padded with zeros",
                    Move::ToNz}),
            Define({"nz_to_nd", "the reverse of nd_to_nz", Move::FromNz, {unpadded("rows"), unpadded("cols")}}),
            Define({"nchw_to_nc1hwc0", "(N, C, H, W) to (N, C / C0, H, W, C0), padded with zeros", Move::ToNc1hwc0}),
            Define({"nc1hwc0_to_nchw", "the reverse of nchw_to_nc1hwc0", Move::FromNc1hwc0, {unpadded("channels")}})};
}

} // namespace kukri::ops
