// The qualifiers and macros that the vendor's compiler supplies.
#pragma once

#if defined(KUKRI_SIM_PASS)
// `kukri cc` needs to see these, and takes them out itself.
#define __global__ __global__
#define __aicore__ __aicore__
#define __cube__ __cube__
#define __vector__ __vector__
#define __mix__ __mix__
#define __kfc_workspace__ __kfc_workspace__
#define __ubuf__ __ubuf__
#define __cbuf__ __cbuf__
#define __ca__ __ca__
#define __cb__ __cb__
#define __cc__ __cc__
#ifdef KUKRI_TASK_TYPE // of the one tiling key that is being compiled
#define KERNEL_TASK_TYPE_DEFAULT(type) __task_type__(KUKRI_TASK_TYPE)
#define KERNEL_TASK_TYPE(key, type) __task_type__(KUKRI_TASK_TYPE)
#else
#define KERNEL_TASK_TYPE_DEFAULT(type) __task_type__(type)
#endif
#define __BLOCK_LOCAL__ [[block_local]]
#else
#define __cube__
#define __vector__
#define __mix__(cubeCores, vectorCores)
#define __kfc_workspace__
#define __ca__
#define __cb__
#define __cc__
#define KERNEL_TASK_TYPE_DEFAULT(type)
#endif

// The dialect check brings its own, which make a compiler refuse what a card would.
#ifndef KUKRI_DIALECT_CHECK
#ifndef KUKRI_SIM_PASS
#define __global__
#define __aicore__
#define __ubuf__
#define __cbuf__
#endif
#define __host__
#define __gm__
#endif

#define ASCENDC_EXTERN_C extern "C"
#define __host_aicore__ __host__ __aicore__
#define __fbuf__
#define __biasbuf__
#define __ssbuf__
#define __forceinline__ inline
#define __schedmode__(mode)
#define __inout_pipe__(...)
#define __in_pipe__(...)
#define __out_pipe__(...)
#define __sync_alias__
#define __disable_kernel_type_autoinfer__
#define __simd_vf__
#define __simd_callee__
#define __simt_vf__
#define __VEC_SCOPE__
#if !defined(KUKRI_SCAN) && !defined(KERNEL_TASK_TYPE)
#define KERNEL_TASK_TYPE(key, type)
#endif

#ifndef GM_ADDR
#define GM_ADDR __gm__ uint8_t*
#endif
#ifndef likely
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#endif
