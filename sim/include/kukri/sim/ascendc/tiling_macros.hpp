// How an operator project's kernel reads its tiling data and key.
#pragma once

#include "kukri/sim/ascendc/language.hpp"

namespace kukri::sim {

KUKRI_SIM_CALL uint64_t TilingKey();
KUKRI_SIM_CALL void ReadTiling(void* dst, uint64_t address, uint64_t bytes);

template <class... Keys>
KUKRI_SIM_CALL constexpr bool IsOneOfKeys(uint64_t key, Keys... keys)
{
    return ((key == static_cast<uint64_t>(keys)) || ...);
}

} // namespace kukri::sim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define __tiling_data_ptr__
#define REGISTER_TILING_DEFAULT(Struct) using KukriDefaultTiling [[maybe_unused]] = Struct
#define REGISTER_TILING_FOR_TILINGKEY(expression, Struct)
#define REGISTER_NONE_TILING

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, address) \
    Struct name;                                           \
    ::kukri::sim::ReadTiling(&name, (uint64_t)(address), sizeof name)
#ifndef GET_TILING_DATA
#define GET_TILING_DATA(name, address) GET_TILING_DATA_WITH_STRUCT(KukriDefaultTiling, name, address)
#endif
#define GET_TILING_DATA_MEMBER(Struct, member, name, address) \
    GET_TILING_DATA_WITH_STRUCT(decltype(Struct::member), name, (uint64_t)(address) + offsetof(Struct, member))
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, address) COPY_TILING_WITH_STRUCT(Struct, address, name)
#define COPY_TILING_WITH_STRUCT(Struct, address, name)        \
    GET_TILING_DATA_WITH_STRUCT(Struct, name##Copy, address); \
    const Struct* name = &name##Copy
#define COPY_TILING_WITH_ARRAY(T, count, address, name)                           \
    T name##Copy[count];                                                          \
    ::kukri::sim::ReadTiling(name##Copy, (uint64_t)(address), sizeof name##Copy); \
    const T(*name)[count] = &name##Copy
// NOLINTEND(bugprone-macro-parentheses)

// `kukri build` first scans a kernel for its keys, and may then compile it for each of them.
#if defined(KUKRI_SCAN)
#define TILING_KEY_LIST(...) __tiling_keys__(__VA_ARGS__)
#elif defined(KUKRI_TILING_KEY)
#define TILING_KEY_VAR KUKRI_TILING_KEY
#define TILING_KEY_IS(key) (KUKRI_TILING_KEY == (key))
#define TILING_KEY_LIST(...) (::kukri::sim::IsOneOfKeys(KUKRI_TILING_KEY, __VA_ARGS__))
#else
#define TILING_KEY_VAR (::kukri::sim::TilingKey())
#define TILING_KEY_LIST(...) (::kukri::sim::IsOneOfKeys(TILING_KEY_VAR, __VA_ARGS__))
#endif
#ifndef TILING_KEY_IS
#define TILING_KEY_IS(key) TILING_KEY_LIST(key)
#endif
