// The macros with which host code defines a tiling struct with accessors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace kukri::sim {
/// Prints an error, and writes nothing, if there is no room.
void SaveTiling(void* buffer, size_t capacity, const void* tiling, size_t bytes);
} // namespace kukri::sim

// In an operator project the macros also list the fields, so that the kernel can be given a plain struct of them.
#ifdef KUKRI_OP_HOST
#include "register/op_def_registry.h"
#define KUKRI_SIM_LIST_STRUCT(Name) static inline auto& kukriStruct = ::kukri::sim::ThisPackage().structs[#Name];
#define KUKRI_SIM_LIST_FIELD(Type, name, count, nested) \
    static inline const bool kukriField_##name = kukriStruct.Add({#Type, #name, count, nested});
#define REGISTER_TILING_DATA_CLASS(Operator, Name) \
    KUKRI_SIM_ON_LOAD = ::kukri::sim::ThisPackage().tilingClasses[#Operator] = #Name;
#else
#define KUKRI_SIM_LIST_STRUCT(Name)
#define KUKRI_SIM_LIST_FIELD(Type, name, count, nested)
#define REGISTER_TILING_DATA_CLASS(Operator, Name)
#endif

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(Name)                                         \
    struct alignas(8) Name {                                                \
        KUKRI_SIM_LIST_STRUCT(Name)                                         \
        size_t GetDataSize() const { return sizeof *this; }                 \
        void SaveToBuffer(void* buffer, size_t capacity) const              \
        {                                                                   \
            ::kukri::sim::SaveTiling(buffer, capacity, this, sizeof *this); \
        }

#define TILING_DATA_FIELD_DEF(Type, name)            \
    KUKRI_SIM_LIST_FIELD(Type, name, 0, false)       \
    Type name##_ = {};                               \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                      \
    KUKRI_SIM_LIST_FIELD(Type, name, count, false)                                        \
    Type name##_[count] = {};                                                             \
    void set_##name(const Type* values) { std::memcpy(name##_, values, sizeof name##_); } \
    Type* get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) KUKRI_SIM_LIST_FIELD(Type, name, 0, true) Type name;
#define END_TILING_DATA_DEF \
    }                       \
    ;
// NOLINTEND(bugprone-macro-parentheses)
