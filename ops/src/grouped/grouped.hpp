// What the grouped products' host side and their kernels agree on.
#pragma once

#include "product/product.hpp"

namespace kukri::ops {

/// A call's input `group_sizes`, which is the third.
struct Groups {
    static constexpr int kInput = 2;

    int64_t count = 1;
    DType type = DType::Bool; ///< int32 or int64, if there is a list
    bool cumulative = false;

    static Groups Of(const Problem& problem);
    /// Throws ValueError unless it has a value for each of `count` groups, or for any number if that is negative.
    static int64_t Count(std::string_view op, const Problem& problem, int64_t count);
    /// Where each group ends. Throws ValueError unless they lie in order within the side of that name and extent.
    static Dims Ends(std::string_view op, const Problem& problem, const std::vector<const void*>& inputs, char side,
                     int64_t extent);
    /// Of a benchmark: sizes that add up to `extent`, from next to nothing to several times their mean.
    static void DealUnevenly(const TensorRef& sizes, int64_t extent);
    /// The attribute, and each signature with either type of list.
    static void Declare(Operator& op);
};

struct GroupedTiling : ProductTiling {
    Groups groups;
    bool byK;
};

Operator DefineGroupedMatmul();

} // namespace kukri::ops
