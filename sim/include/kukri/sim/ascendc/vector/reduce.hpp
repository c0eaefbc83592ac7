// Reductions over pairs, blocks, repeats and whole tensors.
#pragma once

#include "kukri/sim/ascendc/vector/shape.hpp"

namespace AscendC {
enum class ReduceType : int8_t { NONE = -1, SUM, MAX, MIN };
enum class ReduceOrder : uint8_t { ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX };
} // namespace AscendC

namespace kukri::sim::vec {

enum class Span : uint8_t { Pair, Block, Repeat, Accumulator };

struct Reduction {
    const char* name;
    AscendC::ReduceType type;
    Span span;
    AscendC::ReduceOrder order = AscendC::ReduceOrder::ORDER_VALUE_INDEX;
};

/// The destination's repeat stride counts records.
KUKRI_SIM_CALL void Reduce(const Reduction& reduction, const Operand& dst, const Operand& src,
                           const VectorShape& shape);
KUKRI_SIM_CALL void ReduceTensor(AscendC::ReduceType type, const Operand& dst, const Operand& src, const Operand& work,
                                 bool withIndex, const VectorShape& shape);
KUKRI_SIM_CALL void ReadReduction(bool sum, void* value, void* index, uint32_t bytes);

} // namespace kukri::sim::vec

namespace AscendC {

// The calls differ in the order of `mask` and `repeats`, which each passes in as its last macro arguments.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_REDUCE_BODY(Name, type, span, order)           \
    using namespace kukri::sim;                                  \
    vec::Reduce({#Name, type, vec::Span::span, order}, dst, src, \
                Repeats(isSetMask, mask, repeats, {1, dstRepStride}, {srcBlkStride, srcRepStride}))

#define KUKRI_SIM_REDUCE(Name, type, span, ...)                                                                       \
    template <class T, bool isSetMask = true>                                                                         \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__, int32_t dstRepStride, \
                             int32_t srcBlkStride, int32_t srcRepStride,                                              \
                             ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)                                      \
    {                                                                                                                 \
        KUKRI_SIM_REDUCE_BODY(Name, ReduceType::type, span, order);                                                   \
    }

#define KUKRI_SIM_REDUCE_BY_TYPE(Name, span)                                                                    \
    template <ReduceType type, class T, class U, bool isSetMask = true>                                         \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<U>& src, kukri::sim::Mask mask,       \
                             int32_t repeats, int32_t dstRepStride, int32_t srcBlkStride, int32_t srcRepStride, \
                             ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX)                                \
    {                                                                                                           \
        KUKRI_SIM_REDUCE_BODY(Name, type, span, order);                                                         \
    }

#define KUKRI_SIM_REDUCE_TENSOR(Name, type)                                                                       \
    template <class T, bool isSetMask = true>                                                                     \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,    \
                             int32_t count, bool calIndex = false)                                                \
    {                                                                                                             \
        using namespace kukri::sim;                                                                               \
        vec::ReduceTensor(ReduceType::type, dst, src, work, calIndex,                                             \
                          isSetMask ? First(count) : Repeats(false, 0, 1, Strides{}));                            \
    }                                                                                                             \
    template <class T>                                                                                            \
    KUKRI_SIM_CALL void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,    \
                             kukri::sim::Mask mask, int32_t repeats, int32_t srcRepStride, bool calIndex = false) \
    {                                                                                                             \
        kukri::sim::vec::ReduceTensor(ReduceType::type, dst, src, work, calIndex,                                 \
                                      Repeats(true, mask, repeats, {}, {1, srcRepStride}));                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

KUKRI_SIM_REDUCE(BlockReduceSum, SUM, Block, int32_t repeats, kukri::sim::Mask mask)
KUKRI_SIM_REDUCE(BlockReduceMax, MAX, Block, int32_t repeats, kukri::sim::Mask mask)
KUKRI_SIM_REDUCE(BlockReduceMin, MIN, Block, int32_t repeats, kukri::sim::Mask mask)
KUKRI_SIM_REDUCE(PairReduceSum, SUM, Pair, int32_t repeats, kukri::sim::Mask mask)
KUKRI_SIM_REDUCE(WholeReduceSum, SUM, Repeat, kukri::sim::Mask mask, int32_t repeats)
KUKRI_SIM_REDUCE(WholeReduceMax, MAX, Repeat, kukri::sim::Mask mask, int32_t repeats)
KUKRI_SIM_REDUCE(WholeReduceMin, MIN, Repeat, kukri::sim::Mask mask, int32_t repeats)
KUKRI_SIM_REDUCE_BY_TYPE(ReducePairElem, Pair)
KUKRI_SIM_REDUCE_BY_TYPE(ReduceDataBlock, Block)
KUKRI_SIM_REDUCE_BY_TYPE(ReduceRepeat, Repeat)
KUKRI_SIM_REDUCE_TENSOR(ReduceSum, SUM)
KUKRI_SIM_REDUCE_TENSOR(ReduceMax, MAX)
KUKRI_SIM_REDUCE_TENSOR(ReduceMin, MIN)

template <class T, bool isSetMask = true>
KUKRI_SIM_CALL void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int32_t repeats, int32_t mask,
                                    int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride,
                                    int32_t srcRepStride)
{
    KUKRI_SIM_REDUCE_BODY(RepeatReduceSum, ReduceType::SUM, Repeat, ReduceOrder::ORDER_ONLY_VALUE);
}

template <class T>
KUKRI_SIM_CALL T GetAccVal()
{
    T sum;
    kukri::sim::vec::ReadReduction(true, &sum, nullptr, sizeof(T));
    return sum;
}

template <class T>
KUKRI_SIM_CALL T GetReduceRepeatSumSpr()
{
    return GetAccVal<T>();
}

template <class T>
KUKRI_SIM_CALL void GetReduceMaxMinCount(T& value, T& indexBits)
{
    kukri::sim::vec::ReadReduction(false, &value, &indexBits, sizeof(T));
}

template <class T>
KUKRI_SIM_CALL void GetReduceMaxMinCount(T& value)
{
    kukri::sim::vec::ReadReduction(false, &value, nullptr, sizeof(T));
}

template <class T>
KUKRI_SIM_CALL void GetReduceRepeatMaxMinSpr(T& value, T& indexBits)
{
    GetReduceMaxMinCount(value, indexBits);
}

} // namespace AscendC
