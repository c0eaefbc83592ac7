// Builds the text of messages.
#pragma once

#include <sstream>
#include <string>

#include "kukri/sim/instruction.hpp"

namespace kukri::sim {

std::ostream& operator<<(std::ostream& out, Memory memory);
std::ostream& operator<<(std::ostream& out, Type type);
std::ostream& operator<<(std::ostream& out, const CoreId& core);
/// Without the prefix: "MTE2".
const char* NameOf(pipe_t pipe);

/// "a, b or c".
template <class Range>
std::string Alternatives(const Range& choices)
{
    std::ostringstream text;
    size_t left = std::size(choices);
    for (const auto& choice : choices) {
        --left;
        text << choice << (left > 1 ? ", " : (left == 1 ? " or " : ""));
    }
    return text.str();
}

template <class... Parts>
std::string Concat(const Parts&... parts)
{
    std::ostringstream text;
    const auto append = [&](const auto& part) {
        if constexpr (std::is_same_v<decltype(part), const uint8_t&> || std::is_same_v<decltype(part), const int8_t&>) {
            text << int{part};
        } else {
            text << part;
        }
    };
    (append(parts), ...);
    return text.str();
}

} // namespace kukri::sim
