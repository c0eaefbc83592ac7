// Turns preprocessed Ascend C into C++ for one pass. kukri/sim/compiled_kernel.hpp describes the result.
#pragma once

#include <cstdint>

#include "driver/tokens.hpp"

namespace kukri::driver {

enum class Pass : uint8_t { Host, Cube, Vector };

struct RewriteOptions {
    Pass pass;
    uint64_t unit = 0;
    bool autoSync = true;
    /// A launch project's HAVE_WORKSPACE: which parameter is the workspace, counted from the last as 1. 0 is none.
    size_t workspaceFromEnd = 0;
    int arch = 2201;
};

struct Rewritten {
    std::string text;
    /// Whether any code of this text may run on the pass's kind of core; for the host pass, on any core.
    bool hasDeviceCode;
};

/// Without one of these in the user's own text, a kernel of unstated type has no cube work, and needs no cube pass.
bool SuggestsCubeWork(std::string_view word);

/// Every token stays on its line. Throws CompileError.
Rewritten Rewrite(Tokens& tokens, const RewriteOptions& options);

} // namespace kukri::driver
