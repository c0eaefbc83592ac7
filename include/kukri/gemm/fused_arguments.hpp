// What a GEMM with an epilogue, a mask or a workspace is called with.
#pragma once

#include "kukri/epilogue/custom.hpp"
#include "kukri/gemm/arguments.hpp"

namespace kukri {

/// Device memory that a call may overwrite.
struct Workspace {
    KUKRI_HOST_DEVICE Workspace() {}
    template <class U>
    KUKRI_HOST_DEVICE Workspace(U* memory, size_t size) : data((__gm__ uint8_t*)memory), bytes(size)
    {
    }

    __gm__ uint8_t* data = nullptr;
    size_t bytes = 0;
};

/// A bit for each element of C, set where it is kept. Column j is bit j % 8, lowest first, of its row's byte j / 8, as
/// from NumPy's `packbits(mask, axis=-1, bitorder="little")`.
struct BitMask {
    KUKRI_HOST_DEVICE BitMask() {}
    template <class U>
    KUKRI_HOST_DEVICE BitMask(U* bits, int64_t rowCount, int64_t bytesInRow)
        : data((const __gm__ uint8_t*)bits), rows(rowCount), bytesPerRow(bytesInRow)
    {
    }

    KUKRI_HOST_DEVICE const __gm__ uint8_t* At(int64_t row, int64_t col) const
    {
        return data + row * bytesPerRow + col / 8;
    }

    const __gm__ uint8_t* data = nullptr;
    int64_t rows = 0, bytesPerRow = 0;
};

namespace detail {

/// Whether its type says all about an expression.
template <class Node>
inline constexpr bool kHoldsNoData = false;
template <int kIndex>
inline constexpr bool kHoldsNoData<Product<kIndex>> = true;
template <class Op, class... Arguments>
inline constexpr bool kHoldsNoData<Call<Op, Arguments...>> = std::is_empty_v<Op> && (kHoldsNoData<Arguments> && ...);

} // namespace detail

/// Remembers whether it was given, since a forgotten epilogue would compute with zeros.
template <class Expression>
struct EpilogueArgument {
    KUKRI_HOST_DEVICE EpilogueArgument() {}
    KUKRI_HOST_DEVICE EpilogueArgument(const Expression& value) : expression(value), given(true) {}

    Expression expression{};
    bool given = detail::kHoldsNoData<Expression>;
};

template <class Product, class Expression>
struct FusedArguments : Product {
    EpilogueArgument<Expression> epilogue{};
    Workspace workspace{};
};

template <class Product, class Expression>
struct MaskedArguments : Product {
    BitMask mask{};
    EpilogueArgument<Expression> epilogue{};
    Workspace workspace{};
};

namespace detail {

/// Everything that happens to the sums.
template <class ExpressionType, class CType, bool kIsMasked, class NeighbourType>
struct FusionOf {
    using Expression = ExpressionType;
    using C = CType;
    using Out = typename C::Element;
    template <class Product>
    using Arguments =
        std::conditional_t<kIsMasked, MaskedArguments<Product, Expression>, FusedArguments<Product, Expression>>;
    using Neighbour = NeighbourType;
    static constexpr bool kMasked = kIsMasked;

    static_assert(kIsNode<Expression>, "Kukri: Epilogue takes the type of an expression, such as decltype(Relu(acc))");
    static_assert(kIsElement<Out>, "Kukri: with an epilogue, C is half, bfloat16_t, float, int8_t or int32_t");
    static_assert(!kMasked || Expression::kNeeds.storeBytes == 0,
                  "Kukri: a masked GEMM skips tiles, so its epilogue cannot Save");

    /// A row of a mask must be whole blocks, for its bits to line up with the tile's elements.
    static constexpr VectorNeeds kNeeds = SettledNeeds<TileNode<Expression>>() | VectorNeeds::ToMove<Out>(true) |
                                          VectorNeeds{0, 0, 0, kMasked ? 256 : 16, 1};
    static constexpr int kProducts = kNeeds.products;
    using Checked = typename CheckUb<FusionOf, Neighbour>::Checked;

    static constexpr bool kIdentity = std::is_same_v<Expression, Product<0>>;
    static constexpr bool kRelu = std::is_same_v<Expression, decltype(Relu(Product<0>{}))>;
    /// Whether a cube's store can do it all.
    template <class Sum>
    static constexpr bool kStoreSuffices =
        !kMasked && (kRelu || kIdentity) &&
        (std::is_same_v<Out, Sum> || (std::is_same_v<Sum, float> && sizeof(Out) == 2));
};

/// The sums go straight to C, and the arguments have neither an epilogue nor a workspace.
template <class CType>
struct Unfused {
    using C = CType;
    using Out = typename C::Element;
    template <class Product>
    using Arguments = Product;
    using Neighbour = Beside<>;
    static constexpr bool kMasked = false, kIdentity = true, kRelu = false;
    static constexpr int kProducts = 1;
    template <class Sum>
    static constexpr bool kStoreSuffices = true;
};

template <class Fusion>
inline constexpr bool kIsFused = !std::is_same_v<Fusion, Unfused<typename Fusion::C>>;

/// What the block sees: no C, no operand that a prologue supplies, and a B whose pitch spans all the products.
template <class BlockParams, class Params>
KUKRI_HOST_DEVICE BlockParams ForBlock(const Params& params, int products)
{
    BlockParams sums{params.shape, nullptr, nullptr, nullptr, params.bias, params.tiling, params.cores};
    if constexpr (std::is_same_v<typename BlockParams::A, typename Params::A>) sums.a = params.a;
    if constexpr (std::is_same_v<typename BlockParams::B, typename Params::B>) sums.b = params.b;
    if constexpr (!BlockParams::kPrepacked) sums.b.ld = sums.MatrixB(products).layout.pitch;
    return sums;
}

} // namespace detail
} // namespace kukri
