// Something wrong with a kernel, and where in the source it is.
#pragma once

#include <string>
#include <vector>

#include "kukri/sim/instruction.hpp"

namespace kukri::sim {

enum class Problem : uint8_t { Race, Deadlock, Bounds, Alignment, Uninitialized, Capacity, Parameter };

struct Remark {
    CallStack stack;
    std::string text;
};

struct Finding {
    Problem problem;
    Remark what;
    std::vector<Remark> notes;
};

/// `file:line: error: KIND: what happened`, then a line for each caller and note.
std::string Format(const Finding& finding);

} // namespace kukri::sim
