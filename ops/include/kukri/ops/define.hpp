// What the definition of an operator is written with, in the catalogue and in a project's op_host/.
#pragma once

#include "kukri/core/status.hpp"
#include "kukri/ops/registration.hpp"

namespace kukri::ops {

inline constexpr DType kFloatTypes[] = {DType::Float16, DType::BFloat16, DType::Float32};

/// For each floating-point type, that type throughout.
std::vector<Signature> FloatSignatures(size_t inputs, size_t outputs = 1);

/// For a tiling key: 0 for float16, 1 for bfloat16 and 2 for float32.
uint64_t FloatIndex(DType type);

/// The attribute `out_dtype`, or `usual` if it is empty.
DType OutputType(std::string_view op, const Problem& problem, DType usual);

/// Throws ValueError if the input is present, and has none of the shapes.
void RequireShape(std::string_view op, std::string_view name, const std::optional<TensorDesc>& input,
                  const std::vector<Dims>& shapes);
/// Throws ValueError unless the input broadcasts to `shape`.
void RequireBroadcast(std::string_view op, std::string_view input, const Dims& given, const Dims& shape);

/// The product of the extents from `first` up to `end`.
int64_t Product(const Dims& shape, size_t first, size_t end);

template <class Data>
Tiling TilingWith(const Data& data, uint64_t key = 0, size_t workspaceBytes = 0)
{
    Tiling tiling{{}, key, 0, workspaceBytes};
    tiling.SetData(data);
    return tiling;
}

/// Tiling data of any struct that derives from `Call`, whose first member the library chooses.
template <class Call>
struct Described {
    template <class Data>
    Described(const Data& data) : call(data), tiling(TilingWith(data))
    {
    }

    template <class First>
    Tiling With(const First& chosen, int cores, size_t workspaceBytes) const
    {
        Tiling result{tiling.data, 0, cores, workspaceBytes};
        std::memcpy(result.data.data(), &chosen, sizeof chosen);
        return result;
    }

    Call call;
    Tiling tiling;
};

/// Sets `tile` and `choices` for a kernel that shares its work among however many vector cores it gets.
void TileAsVector(Operator& op, const std::function<Tiling(const Problem& problem)>& describe);

} // namespace kukri::ops
