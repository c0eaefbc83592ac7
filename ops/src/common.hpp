// What the catalogue's definitions share, beyond what a project has too.
#pragma once

#include <utility>

#include "kukri/core/extents.hpp"
#include "kukri/epilogue/activation.hpp"
#include "kukri/ops/define.hpp"
#include "kukri/ops/reference.hpp"

namespace kukri::ops {

/// Adds a copy of each 16-bit signature in which that input is float32.
void AllowFloat32(std::vector<Signature>& signatures, size_t input);

/// In C++.
const char* ElementName(DType type);
const char* ArchName(int arch);

/// Whether a chip has one kind of core, as the 910 has. It then takes plain products and elementwise kernels only.
bool IsCoupled(int arch);
template <class T>
bool Multiplies(int arch)
{
    return Arch::Visit(arch, [](auto chip) { return decltype(chip)::template kMultiplies<T>; });
}
/// For `runsOn`: whether the chip has all of the types, and whether its cube also multiplies the first.
bool HasTypes(const Signature& types, int arch);
bool HasProduct(const Signature& types, int arch);

/// For int64 values that `checkValues` has judged.
Conversion NarrowedToInt32();
/// The values of an int32 or int64 tensor, in order.
Dims Integers(const TensorRef& list);

/// `activation`, and the attributes of those that have any.
std::vector<AttributeSpec> ActivationAttributes();
/// `name` is one of those that `activation` takes. Throws ValueError.
Activation ActivationOf(std::string_view op, std::string_view name, const Problem& problem);
/// In fp64.
double Activated(const Activation& activation, double x);

/// The strides with which a tensor broadcasts to `shape`.
Dims BroadcastStrides(const TensorDesc& tensor, const Dims& shape);

} // namespace kukri::ops
