// Something wrong with a kernel, and where in the source it is.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kukri/sim/instruction.hpp"

namespace kukri::sim {

enum class Problem : uint8_t { Race, Deadlock, Bounds, Alignment, Uninitialized, Capacity, Parameter };
enum class Severity : uint8_t { Error, Warning };

struct Remark {
    CallStack stack;
    std::string text;
};

struct Finding {
    Severity severity;
    std::optional<Problem> problem; ///< every error has one
    Remark what;
    std::vector<Remark> notes = {};
    std::string kernel = {};
};

/// `file:line: error: KIND: what happened`, then a line for each caller and note.
std::string Format(const Finding& finding);

/// One line of JSON; docs/checker.md lists its fields.
std::string ToJson(const Finding& finding);

} // namespace kukri::sim
