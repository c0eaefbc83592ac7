// What the operators on 8-bit and 4-bit floats share. Their tensors are uint8, and an attribute names the format.
#pragma once

#include "product/product.hpp"

namespace kukri::ops {

enum class SmallFormat : uint8_t { E4M3, E5M2, E2M1 };

/// The inputs are x, w, weight_scale, x_scale and bias.
struct SmallFloatTiling : ProductTiling {
    SmallFormat format{};
    bool inBlocks = false;
    bool scalePerChannel = false, scalePerToken = false;
    Activation activation{};
};

/// Calls `visit(T{})` with an 8-bit format's type.
template <class Visitor>
auto WithFp8(SmallFormat format, const Visitor& visit)
{
    return format == SmallFormat::E4M3 ? visit(Float8E4M3{}) : visit(Float8E5M2{});
}

/// The same for any format.
template <class Visitor>
auto WithFormat(SmallFormat format, const Visitor& visit)
{
    return format == SmallFormat::E2M1 ? visit(Float4x2E2M1{}) : WithFp8(format, visit);
}

inline int64_t ValuesInByte(SmallFormat format) { return format == SmallFormat::E2M1 ? 2 : 1; }

AttributeSpec FormatAttribute(bool inBlocks);
/// Throws ValueError.
SmallFormat FormatOf(std::string_view op, const Problem& problem, bool inBlocks);

std::vector<Operator> DefineSmallFloatProducts();
std::vector<Operator> DefineSmallFloatQuantizers();

} // namespace kukri::ops
