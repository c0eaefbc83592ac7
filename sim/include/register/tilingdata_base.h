// The macros with which host code defines a tiling struct with accessors.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

namespace kukri::sim {
/// Prints an error, and writes nothing, if there is no room.
void SaveTiling(void* buffer, size_t capacity, const void* tiling, size_t bytes);
} // namespace kukri::sim

// NOLINTBEGIN(bugprone-macro-parentheses)
#define BEGIN_TILING_DATA_DEF(Name)                                         \
    struct alignas(8) Name {                                                \
        size_t GetDataSize() const { return sizeof *this; }                 \
        void SaveToBuffer(void* buffer, size_t capacity) const              \
        {                                                                   \
            ::kukri::sim::SaveTiling(buffer, capacity, this, sizeof *this); \
        }

#define TILING_DATA_FIELD_DEF(Type, name)            \
    Type name##_ = {};                               \
    void set_##name(Type value) { name##_ = value; } \
    Type get_##name() const { return name##_; }

#define TILING_DATA_FIELD_DEF_ARR(Type, count, name)                                      \
    Type name##_[count] = {};                                                             \
    void set_##name(const Type* values) { std::memcpy(name##_, values, sizeof name##_); } \
    Type* get_##name() { return name##_; }

#define TILING_DATA_FIELD_DEF_STRUCT(Type, name) Type name;
#define END_TILING_DATA_DEF \
    }                       \
    ;
#define REGISTER_TILING_DATA_CLASS(Operator, Name)
// NOLINTEND(bugprone-macro-parentheses)
