// What the operators' definitions share.
#pragma once

#include <utility>

#include "kukri/core/extents.hpp"
#include "kukri/core/status.hpp"
#include "kukri/epilogue/activation.hpp"
#include "kukri/ops/operator.hpp"

namespace kukri::ops {

inline constexpr DType kFloatTypes[] = {DType::Float16, DType::BFloat16, DType::Float32};

/// For each floating-point type, that type throughout.
std::vector<Signature> FloatSignatures(size_t inputs, size_t outputs = 1);

/// Adds a copy of each 16-bit signature in which that input is float32.
void AllowFloat32(std::vector<Signature>& signatures, size_t input);

/// In C++.
const char* ElementName(DType type);

/// For int64 values that `checkValues` has judged.
Conversion NarrowedToInt32();
/// The values of an int32 or int64 tensor, in order.
Dims Integers(const TensorRef& list);

/// The attribute `out_dtype`, or `usual` if it is empty.
DType OutputType(std::string_view op, const Problem& problem, DType usual);

/// `activation`, and the attributes of those that have any.
std::vector<AttributeSpec> ActivationAttributes();
/// `name` is one of those that `activation` takes. Throws ValueError.
Activation ActivationOf(std::string_view op, std::string_view name, const Problem& problem);
/// In fp64.
double Activated(const Activation& activation, double x);

/// Throws ValueError if the input is present, and has none of the shapes.
void RequireShape(std::string_view op, std::string_view name, const std::optional<TensorDesc>& input,
                  const std::vector<Dims>& shapes);
/// Throws ValueError unless the input broadcasts to `shape`.
void RequireBroadcast(std::string_view op, std::string_view input, const Dims& given, const Dims& shape);
/// The strides with which a tensor broadcasts to `shape`.
Dims BroadcastStrides(const TensorDesc& tensor, const Dims& shape);

/// The product of the extents from `first` up to `end`.
int64_t Product(const Dims& shape, size_t first, size_t end);

/// Widens a tolerance by the rounding to `output`.
Expected Rounded(DType output, const Expected& exact);

/// An input of a reference.
TensorRef InputOf(const Problem& problem, const std::vector<const void*>& inputs, size_t index);

template <class Data>
Tiling TilingWith(const Data& data, uint64_t key = 0, size_t workspaceBytes = 0)
{
    Tiling tiling{{}, key, 0, workspaceBytes};
    tiling.SetData(data);
    return tiling;
}

/// For an operator that declares no others.
std::unique_ptr<Choices> ChoicesOfCores(const Operator& op, const Problem& problem, const Platform& platform);

/// The sizes `rows` and `cols`, for `inputs` matrices of that shape.
Workload MatrixWorkload(size_t inputs);

} // namespace kukri::ops
