// What matmul's host side and its kernels agree on.
#pragma once

#include <tuple>

#include "backend/backend.hpp"
#include "kukri/core/shape.hpp"
#include "kukri/core/types.hpp"
#include "kukri/ops/operator.hpp"

namespace kukri::ops {

/// The pre-built pairs of input and output type.
using MatmulTypes = std::tuple<std::pair<half, half>, std::pair<half, float>, std::pair<bfloat16_t, bfloat16_t>,
                               std::pair<bfloat16_t, float>, std::pair<float, float>, std::pair<int8_t, int32_t>>;

struct MatmulKey {
    static constexpr uint64_t kCount = 4 * std::tuple_size_v<MatmulTypes>;

    size_t types; ///< an index into MatmulTypes
    bool aColumnMajor, bColumnMajor;

    constexpr uint64_t Encode() const { return 4 * types + (aColumnMajor ? 2 : 0) + (bColumnMajor ? 1 : 0); }
    static constexpr MatmulKey Decode(uint64_t key) { return {key / 4, key / 2 % 2 == 1, key % 2 == 1}; }
};

struct MatmulTiling {
    GemmShape shape;
    int64_t lda, ldb;
};

Operator DefineMatmul();
Status LaunchMatmul(const KernelCall& call);

} // namespace kukri::ops
