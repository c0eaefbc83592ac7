// Where an expression meets memory: its inputs, its outputs, and a GEMM's sums.
#pragma once

#include "kukri/core/extents.hpp"
#include "kukri/epilogue/nodes.hpp"

namespace kukri {
namespace detail {

/// The tile that is being computed: a region of the last two dimensions, at an index in each of the others.
struct Position {
    Region region;
    int64_t outer[Extents::kRows] = {};
};

/// A GEMM's sums, from some corner on. Where K was split, each is the total of `parts` matrices `partStride` apart.
template <class SumType>
struct SumsAt {
    using Sum = SumType;
    /// The chips' own forms, which have `From` and `Total` too, are in tile/.
    static constexpr bool kOnChip = false;

    Strided<const Sum> products[2] = {};
    int64_t parts = 1, partStride = 0;

    KUKRI_DEVICE SumsAt From(int64_t row, int64_t col) const
    {
        SumsAt moved = *this;
        for (Strided<const Sum>& product : moved.products) {
            if (product.data != nullptr) product.data += row * product.rowStride + col * product.colStride;
        }
        return moved;
    }

    /// Loads them into the tile's buffer, in their own type.
    template <class Unit, class Tile>
    KUKRI_DEVICE auto Total(Unit& unit, const Tile& into, int product = 0) const
    {
        return unit.LoadTotal(into, products[product], parts, partStride);
    }
};

template <class Unit, class Sums = SumsAt<float>>
struct Scope {
    Unit& unit;
    Position at;
    Sums sums{}; ///< at the region's corner
};

/// Strides count elements, and are 0 wherever the extent is 1, so that an array broadcasts as it stands.
template <class T>
struct Array {
    __gm__ T* data;
    Extents shape, strides;

    KUKRI_HOST_DEVICE Strided<T> At(const Position& at) const
    {
        int64_t offset = at.region.row * strides.at[Extents::kRows] + at.region.col * strides.at[Extents::kCols];
        for (int place = 0; place < Extents::kRows; ++place) offset += at.outer[place] * strides.at[place];
        return {data + offset, strides.at[Extents::kRows], strides.at[Extents::kCols]};
    }
};

KUKRI_HOST_DEVICE constexpr Extents DenseStrides(const Extents& shape)
{
    Extents strides = shape;
    uint64_t stride = 1; // may wrap, for a shape that the host then refuses
    for (int place = Extents::kCols; place >= 0; stride *= shape.at[place--])
        strides.at[place] = static_cast<int64_t>(stride);
    return strides;
}

template <class T, class U>
KUKRI_HOST_DEVICE Array<T> MakeArray(U* data, const Extents& shape, Extents strides)
{
    for (int place = 0; place < Extents::kMaxRank; ++place)
        strides.at[place] = shape.at[place] == 1 ? 0 : strides.at[place];
    return {(__gm__ T*)data, shape, strides};
}

/// The host passes plain pointers and a kernel __gm__ ones.
template <class U, class T, class... Others>
KUKRI_HOST_DEVICE constexpr auto FindElement()
{
    if constexpr (std::is_convertible_v<U*, const T*> || std::is_convertible_v<U*, const __gm__ T*>) {
        return T{};
    } else if constexpr (sizeof...(Others) > 0) {
        return FindElement<U, Others...>();
    } else {
        static_assert(kRefused<U>, "Kukri: an array's elements are half, bfloat16_t, float, int8_t or int32_t");
        return float{};
    }
}

template <class U>
using ElementOf = decltype(FindElement<U, float, half, bfloat16_t, int8_t, int32_t>());

} // namespace detail

template <class T>
struct InputArray {
    static constexpr detail::Kind kKind = detail::Kind::View;
    static constexpr bool kCondition = false;
    static constexpr VectorNeeds kNeeds = VectorNeeds::ToMove<T>(false);

    detail::Array<const T> array;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& /*spare*/) const
    {
        return scope.unit.Load(out, array.At(scope.at));
    }

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        visitor(array);
    }
};

template <class T>
struct OutputArray {
    using Element = T;
    static constexpr VectorNeeds kNeeds = VectorNeeds::ToMove<T>(true);

    detail::Array<T> array;

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        visitor(array);
    }
};

/// An array in device memory, which broadcasts as in NumPy. Strides count elements, and may be zero or negative.
template <class U>
KUKRI_HOST_DEVICE InputArray<detail::ElementOf<U>> Input(U* data, const Extents& shape, const Extents& strides)
{
    return {detail::MakeArray<const detail::ElementOf<U>>(data, shape, strides)};
}

template <class U>
KUKRI_HOST_DEVICE auto Input(U* data, const Extents& shape)
{
    return Input(data, shape, detail::DenseStrides(shape));
}

/// A value for each of `cols` columns, such as a bias.
template <class U>
KUKRI_HOST_DEVICE auto PerColumn(U* data, int64_t cols)
{
    return Input(data, {cols});
}

template <class U>
KUKRI_HOST_DEVICE auto PerRow(U* data, int64_t rows)
{
    return Input(data, {rows, 1});
}

/// Results are rounded to its element type. Its last stride is 1.
template <class U>
KUKRI_HOST_DEVICE OutputArray<detail::ElementOf<U>> Output(U* data, const Extents& shape, const Extents& strides)
{
    static_assert(!std::is_const_v<U>, "Kukri: an output cannot be const");
    return {detail::MakeArray<detail::ElementOf<U>>(data, shape, strides)};
}

template <class U>
KUKRI_HOST_DEVICE auto Output(U* data, const Extents& shape)
{
    return Output(data, shape, detail::DenseStrides(shape));
}

/// Unless `present`, `a + When(present, b)` and `a * When(present, b)` are `a` and do not read b, and
/// `Save(When(present, output), a)` stores nothing.
template <class T>
KUKRI_HOST_DEVICE constexpr detail::Conditional<T> When(bool present, const T& value)
{
    return {present, value};
}

/// Left out if its pointer is null.
template <class InputOrOutput>
KUKRI_HOST_DEVICE constexpr auto Optional(const InputOrOutput& value)
{
    return When(value.array.data != nullptr, value);
}

/// The sums of a GEMM, in its epilogue.
template <int kIndex>
struct Product {
    KUKRI_LEAF(View)
    static constexpr VectorNeeds kNeeds{0, 4, 0, 16, kIndex + 1};

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& /*spare*/) const
    {
        const auto& sums = scope.sums;
        if constexpr (decltype(scope.sums)::kOnChip) {
            return scope.unit.Widen(out, sums.Total(scope.unit, out));
        } else {
            if constexpr (!Tile::kOnCpu) {
                if (sums.parts > 1) return scope.unit.Widen(out, sums.Total(scope.unit, out, kIndex));
            }
            return scope.unit.Load(out, sums.products[kIndex]);
        }
    }
};

/// A * B, with the bias if the description has one.
inline constexpr Product<0> acc{};
/// An epilogue that reads `up` makes B twice as wide as C: `gate` comes from its left half, and `up` from its right.
inline constexpr Product<0> gate{};
inline constexpr Product<1> up{};

namespace detail {

template <class T, class Value>
struct Saved {
    static constexpr Kind kKind = Value::kKind == Kind::Computed ? Kind::Computed : Kind::View;
    static constexpr bool kCondition = false;
    static constexpr VectorNeeds kNeeds = SettledNeeds<Value>() | OutputArray<T>::kNeeds;

    Conditional<OutputArray<T>> output;
    Value value;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& spare) const
    {
        const Tile result = Settled<false>(value, scope, out, spare);
        if (output.present) scope.unit.Store(output.value.array.At(scope.at), result);
        return result;
    }

    template <class Visitor>
    void Visit(Visitor& visitor)
    {
        output.Visit(visitor);
        value.Visit(visitor);
    }
};

template <class T>
struct Gathered {
    static constexpr Kind kKind = Kind::View;
    static constexpr bool kCondition = false;
    static constexpr VectorNeeds kNeeds = InputArray<T>::kNeeds;

    InputArray<T> values;
    InputArray<int32_t> columns;

    template <class Scope, class Tile, class Spare>
    KUKRI_DEVICE Tile Evaluate(const Scope& scope, const Tile& out, const Spare& /*spare*/) const
    {
        Position start = scope.at;
        start.region.col = 0;
        return scope.unit.Gather(out, values.array.At(start), columns.array.At(start),
                                 values.array.shape.at[Extents::kCols] - 1);
    }
};

/// Computes the tile at the scope's position.
template <class Node, class Scope>
KUKRI_DEVICE auto EvaluateTile(const Node& node, const Scope& scope)
{
    constexpr int kCount = SettledNeeds<Node>().temporaries;
    const Region& region = scope.at.region;
    return Settled<false>(node, scope, scope.unit.Result(region.rows, region.cols),
                          scope.unit.template Spare<kCount>(region.rows, region.cols));
}

template <class Needed, class Available>
struct ExpressionTooLarge {
    static void Report()
    {
        static_assert(kRefused<ExpressionTooLarge>,
                      "Kukri: even the smallest tiles overflow UB; see BytesNeeded and BytesAvailable, and use fewer "
                      "temporaries");
    }
};

/// Judged for the NPU wherever that can be the target.
template <class Work, class Neighbour>
struct CheckUb {
#ifdef KUKRI_ARCH
    static constexpr int64_t kNeeded = VectorUnit<Arch::Npu, Neighbour>::BytesFor(Work::kNeeds, 256);
    static constexpr int64_t kAvailable = Arch::Npu::Capacity(Memory::UB);
    using Checked =
        Require<(kNeeded <= kAvailable), ExpressionTooLarge<BytesNeeded<kNeeded>, BytesAvailable<kAvailable>>>;
#else
    using Checked = void;
#endif
};

} // namespace detail

/// The value, which is also stored in an extra output.
template <class T, class Value>
KUKRI_HOST_DEVICE auto Save(const detail::Conditional<OutputArray<T>>& output, const Value& value)
{
    return detail::Saved<T, detail::TileNode<Value>>{output, detail::AsTile(value)};
}

template <class T, class Value>
KUKRI_HOST_DEVICE auto Save(const OutputArray<T>& output, const Value& value)
{
    return Save(When(true, output), value);
}

} // namespace kukri
