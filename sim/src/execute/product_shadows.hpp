// How unwritten bytes pass through a matrix product: a row of A taints a row of the result, a column of B a column.
#pragma once

#include "check/unwritten.hpp"
#include "runtime/core.hpp"

namespace kukri::sim {

/// The rows of A or the columns of B.
struct ShadowLines {
    const char* shadows;
    const char* values; ///< laid out alike; given for int8 only, where a zero cancels anything
    int64_t count, pitch, bytes;
};

inline std::vector<uint8_t> ShadowOfEachLine(const Core& core, const ShadowLines& own, const ShadowLines& other)
{
    std::vector<uint8_t> worst(own.count);
    std::vector<uint8_t> matters;
    for (int64_t line = 0; line < own.count; ++line) {
        const auto* shadow = reinterpret_cast<const uint8_t*>(own.shadows) + line * own.pitch;
        if (AllWritten(shadow, own.bytes)) continue;
        if (matters.empty()) {
            matters.resize(own.bytes, other.values == nullptr ? 0xFF : 0);
            for (int64_t i = 0; other.values != nullptr && i < other.count; ++i) {
                // A line that is unwritten from its start taints its own results.
                const char* theirs = other.shadows + i * other.pitch;
                for (int64_t q = 0; theirs[0] == 0 && q < own.bytes; ++q)
                    matters[q] |= (other.values[i * other.pitch + q] | theirs[q]) != 0 ? 0xFF : 0;
            }
        }
        worst[line] = shadow[0];
        for (int64_t q = 0; q < own.bytes; ++q) worst[line] = std::max<uint8_t>(worst[line], shadow[q] & matters[q]);
        worst[line] = core.Derive(worst[line]);
    }
    return worst;
}

} // namespace kukri::sim
