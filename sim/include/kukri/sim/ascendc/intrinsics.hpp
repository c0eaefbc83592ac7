// The compiler's built-ins, which take pointers. They have no guard for the kind of core, and get no automatic sync.
#pragma once

#include "kukri/sim/ascendc/core.hpp"
#include "kukri/sim/ascendc/data_copy.hpp"
#include "kukri/sim/ascendc/sync.hpp"
#include "kukri/sim/ascendc/vector/arithmetic.hpp"
#include "kukri/sim/ascendc/vector/cast.hpp"
#include "kukri/sim/ascendc/vector/move.hpp"
#include "kukri/sim/ascendc/vector/reduce.hpp"

namespace kukri::sim {

KUKRI_SIM_CALL void RequirePipes(const char* call, pipe_t first, pipe_t second);

template <class T>
KUKRI_SIM_CALL Operand Ub(__ubuf__ T* pointer)
{
    RequirePipes("a vector built-in", PIPE_V, PIPE_V);
    return InUb<T>(reinterpret_cast<uint64_t>(pointer), true);
}

/// The copies take any pointer, and move bytes.
KUKRI_SIM_CALL inline Operand UbBytes(const __ubuf__ void* pointer)
{
    return Ub(static_cast<const __ubuf__ uint8_t*>(pointer));
}
KUKRI_SIM_CALL inline Operand GmBytes(const __gm__ void* pointer)
{
    return {Memory::GM, Type::UInt8, 1, reinterpret_cast<uint64_t>(pointer), reinterpret_cast<uint64_t>(pointer), true};
}

/// Objects and not macros, since kernels give their own variables these names.
template <bool kIndex>
struct BlockRegister {
    KUKRI_SIM_CALL operator int64_t() const
    {
        return kIndex ? AscendC::GetBlockIdx() / AscendC::GetSubBlockNum() : AscendC::GetBlockNum();
    }
};

} // namespace kukri::sim

inline constexpr kukri::sim::BlockRegister<true> block_idx{};
inline constexpr kukri::sim::BlockRegister<false> block_num{};

KUKRI_SIM_CALL inline int64_t get_block_idx() { return kukri::sim::BlockRegister<true>{}; }
KUKRI_SIM_CALL inline int64_t get_block_num() { return AscendC::GetBlockNum(); }
KUKRI_SIM_CALL inline int64_t get_subblockid() { return AscendC::GetSubBlockIdx(); }
KUKRI_SIM_CALL inline int64_t get_subblockdim() { return AscendC::GetSubBlockNum(); }

KUKRI_SIM_CALL inline void pipe_barrier(pipe_t pipe)
{
    kukri::sim::RequirePipes("pipe_barrier", pipe, pipe);
    kukri::sim::PipeBarrier(pipe);
}

KUKRI_SIM_CALL inline void set_flag(pipe_t from, pipe_t to, int32_t id)
{
    kukri::sim::RequirePipes("set_flag", from, to);
    kukri::sim::SetFlag(kukri::sim::EventBetween(from, to), id);
}

KUKRI_SIM_CALL inline void wait_flag(pipe_t from, pipe_t to, int32_t id)
{
    kukri::sim::RequirePipes("wait_flag", from, to);
    kukri::sim::WaitFlag(kukri::sim::EventBetween(from, to), id);
}

KUKRI_SIM_CALL inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message)
{
    kukri::sim::CrossCoreSetFlag(message >> 4 & 3, pipe, message >> 8 & 15);
}
KUKRI_SIM_CALL inline void wait_flag_dev(int64_t id) { kukri::sim::CrossCoreWaitFlag(id); }
KUKRI_SIM_CALL inline void set_ffts_base_addr(uint64_t address) { AscendC::SetSyncBaseAddr(address); }

KUKRI_SIM_CALL inline void set_vector_mask(uint64_t high, uint64_t low) { kukri::sim::SetMaskBits(high, low); }
KUKRI_SIM_CALL inline void set_mask_count() { AscendC::SetMaskCount(); }
KUKRI_SIM_CALL inline void set_mask_norm() { AscendC::SetMaskNorm(); }
KUKRI_SIM_CALL inline void set_atomic_none() { AscendC::DisableDmaAtomic(); }
KUKRI_SIM_CALL inline int64_t get_acc_val() { return AscendC::GetAccVal<uint32_t>(); }

// NOLINTBEGIN(bugprone-macro-parentheses)
#define KUKRI_SIM_RAW_COPY(name, toSpace, To, fromSpace, From)                                                     \
    KUKRI_SIM_CALL inline void name(toSpace void* dst, const fromSpace void* src, uint8_t /*sid*/, uint16_t count, \
                                    uint16_t length, uint16_t srcGap, uint16_t dstGap)                             \
    {                                                                                                              \
        kukri::sim::CopyBursts(kukri::sim::To(dst), kukri::sim::From(src), {count, length, srcGap, dstGap});       \
    }

#define KUKRI_SIM_RAW_STRIDES \
    uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat
#define KUKRI_SIM_RAW_SHAPE Repeats(false, 0, repeats, {dstBlock, dstRepeat}, {srcBlock, srcRepeat})

#define KUKRI_SIM_RAW_UNARY(name, op)                                                 \
    template <class T>                                                                \
    KUKRI_SIM_CALL void name(__ubuf__ T* dst, __ubuf__ T* src, KUKRI_SIM_RAW_STRIDES) \
    {                                                                                 \
        using namespace kukri::sim;                                                   \
        Compute(vec::Op::op, Ub(dst), Ub(src), {}, 0, KUKRI_SIM_RAW_SHAPE);           \
    }

#define KUKRI_SIM_RAW_SCALAR(name, op)                                                                          \
    template <class T>                                                                                          \
    KUKRI_SIM_CALL void name(__ubuf__ T* dst, __ubuf__ T* src, AscendC::PrimT<T> scalar, KUKRI_SIM_RAW_STRIDES) \
    {                                                                                                           \
        using namespace kukri::sim;                                                                             \
        Compute(vec::Op::op, Ub(dst), Ub(src), {}, BitsOf(scalar), KUKRI_SIM_RAW_SHAPE);                        \
    }

#define KUKRI_SIM_RAW_BINARY(name, op)                                                                                \
    template <class T>                                                                                                \
    KUKRI_SIM_CALL void name(__ubuf__ T* dst, __ubuf__ T* src0, __ubuf__ T* src1, uint8_t repeats, uint8_t dstBlock,  \
                             uint8_t src0Block, uint8_t src1Block, uint8_t dstRepeat, uint8_t src0Repeat,             \
                             uint8_t src1Repeat)                                                                      \
    {                                                                                                                 \
        using namespace kukri::sim;                                                                                   \
        Compute(vec::Op::op, Ub(dst), Ub(src0), Ub(src1), 0,                                                          \
                Repeats(false, 0, repeats, {dstBlock, dstRepeat}, {src0Block, src0Repeat}, {src1Block, src1Repeat})); \
    }

#define KUKRI_SIM_RAW_CAST(name, From, To, mode)                                                 \
    KUKRI_SIM_CALL inline void name(__ubuf__ To* dst, __ubuf__ From* src, KUKRI_SIM_RAW_STRIDES) \
    {                                                                                            \
        using namespace kukri::sim;                                                              \
        vec::Cast(Ub(dst), Ub(src), AscendC::RoundMode::mode, KUKRI_SIM_RAW_SHAPE);              \
    }
#define KUKRI_SIM_RAW_ROUNDINGS(name, From, To)       \
    KUKRI_SIM_RAW_CAST(name##r, From, To, CAST_RINT)  \
    KUKRI_SIM_RAW_CAST(name##f, From, To, CAST_FLOOR) \
    KUKRI_SIM_RAW_CAST(name##c, From, To, CAST_CEIL)  \
    KUKRI_SIM_RAW_CAST(name##a, From, To, CAST_ROUND) \
    KUKRI_SIM_RAW_CAST(name##z, From, To, CAST_TRUNC)

#define KUKRI_SIM_RAW_REDUCE(name, type, span, order, ...)                                                             \
    template <class T>                                                                                                 \
    KUKRI_SIM_CALL void name(__ubuf__ T* dst, __ubuf__ T* src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock, \
                             uint16_t srcRepeat, ##__VA_ARGS__)                                                        \
    {                                                                                                                  \
        using namespace kukri::sim;                                                                                    \
        using vec::Span;                                                                                               \
        vec::Reduce({#name, AscendC::ReduceType::type, span, static_cast<AscendC::ReduceOrder>(order)}, Ub(dst),       \
                    Ub(src), Repeats(false, 0, repeats, {1, dstRepeat}, {srcBlock, srcRepeat}));                       \
    }
// NOLINTEND(bugprone-macro-parentheses)

KUKRI_SIM_RAW_COPY(copy_gm_to_ubuf, __ubuf__, UbBytes, __gm__, GmBytes)
KUKRI_SIM_RAW_COPY(copy_ubuf_to_gm, __gm__, GmBytes, __ubuf__, UbBytes)
KUKRI_SIM_RAW_COPY(copy_ubuf_to_ubuf, __ubuf__, UbBytes, __ubuf__, UbBytes)

KUKRI_SIM_RAW_UNARY(vexp, Exp)
KUKRI_SIM_RAW_UNARY(vln, Ln)
KUKRI_SIM_RAW_UNARY(vabs, Abs)
KUKRI_SIM_RAW_UNARY(vsqrt, Sqrt)
KUKRI_SIM_RAW_UNARY(vrsqrt, Rsqrt)
KUKRI_SIM_RAW_UNARY(vrec, Reciprocal)
KUKRI_SIM_RAW_UNARY(vrelu, Relu)
KUKRI_SIM_RAW_SCALAR(vadds, Adds)
KUKRI_SIM_RAW_SCALAR(vmuls, Muls)
KUKRI_SIM_RAW_SCALAR(vmaxs, Maxs)
KUKRI_SIM_RAW_SCALAR(vmins, Mins)
KUKRI_SIM_RAW_BINARY(vadd, Add)
KUKRI_SIM_RAW_BINARY(vsub, Sub)
KUKRI_SIM_RAW_BINARY(vmul, Mul)
KUKRI_SIM_RAW_BINARY(vdiv, Div)
KUKRI_SIM_RAW_BINARY(vmax, Max)
KUKRI_SIM_RAW_BINARY(vmin, Min)

KUKRI_SIM_RAW_CAST(vconv_f162f32, half, float, CAST_NONE)
KUKRI_SIM_RAW_CAST(vconv_bf162f32, bfloat16_t, float, CAST_NONE)
KUKRI_SIM_RAW_CAST(vconv_f322f16, float, half, CAST_NONE)
KUKRI_SIM_RAW_CAST(vconv_s322f32, int32_t, float, CAST_NONE)
KUKRI_SIM_RAW_CAST(vconv_s82f16, int8_t, half, CAST_NONE)
KUKRI_SIM_RAW_CAST(vconv_u82f16, uint8_t, half, CAST_NONE)
KUKRI_SIM_RAW_CAST(vconv_f162s8, half, int8_t, CAST_NONE)
KUKRI_SIM_RAW_ROUNDINGS(vconv_f322f16, float, half)
KUKRI_SIM_RAW_ROUNDINGS(vconv_f322bf16, float, bfloat16_t)
KUKRI_SIM_RAW_ROUNDINGS(vconv_f322f32, float, float)
KUKRI_SIM_RAW_ROUNDINGS(vconv_f322s32, float, int32_t)
KUKRI_SIM_RAW_ROUNDINGS(vconv_f162s32, half, int32_t)
KUKRI_SIM_RAW_ROUNDINGS(vconv_f162s8, half, int8_t)
KUKRI_SIM_RAW_ROUNDINGS(vconv_s322f32, int32_t, float)

KUKRI_SIM_RAW_REDUCE(vcpadd, SUM, Span::Pair, 0)
KUKRI_SIM_RAW_REDUCE(vcgadd, SUM, Span::Block, 0)
KUKRI_SIM_RAW_REDUCE(vcgmax, MAX, Span::Block, 0)
KUKRI_SIM_RAW_REDUCE(vcgmin, MIN, Span::Block, 0)
KUKRI_SIM_RAW_REDUCE(vcadd, SUM, toAccumulator ? Span::Accumulator : Span::Repeat, 0, bool toAccumulator)
KUKRI_SIM_RAW_REDUCE(vcmax, MAX, Span::Repeat, order, Order_t order)
KUKRI_SIM_RAW_REDUCE(vcmin, MIN, Span::Repeat, order, Order_t order)

template <class T>
KUKRI_SIM_CALL void vector_dup(__ubuf__ T* dst, AscendC::PrimT<T> value, KUKRI_SIM_RAW_STRIDES)
{
    using namespace kukri::sim;
    vec::Duplicate(Ub(dst), BitsOf(value), KUKRI_SIM_RAW_SHAPE);
}
