// What memory holds before anything writes it.
#pragma once

#include <cstdint>
#include <cstring>

namespace kukri::sim {

/// A card leaves the last kernel's data behind. Here it is a NaN in every floating-point type, and an integer that
/// programs rarely store.
constexpr char PoisonAt(uintptr_t address) { return static_cast<char>(address % 2 == 0 ? 0xE5 : 0xFF); }

inline void Poison(char* begin, int64_t bytes)
{
    char pattern[32];
    for (size_t i = 0; i < sizeof pattern; ++i) pattern[i] = PoisonAt(reinterpret_cast<uintptr_t>(begin) + i);
    for (; bytes >= 32; bytes -= 32, begin += 32) std::memcpy(begin, pattern, 32);
    std::memcpy(begin, pattern, bytes);
}

/// Under the checker each byte has a shadow, which is 0 once it is written: see check/unwritten.hpp.
constexpr uint8_t kFreshInGlobal = 1, kFreshOnChip = 128;
constexpr bool IsFresh(uint8_t shadow) { return shadow == kFreshInGlobal || shadow == kFreshOnChip; }

} // namespace kukri::sim
