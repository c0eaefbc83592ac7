// Does what a `kukri cc` command line asks.
#pragma once

#include "driver/toolchain.hpp"

namespace kukri::driver {

/// Says what clang's and the linker's words mean here.
std::string WithHints(std::string errors);

/// Prints warnings, and returns the files that the product was made from. Throws CompileError.
std::set<SourceFile> Build(const Toolchain& toolchain, const Options& options);

} // namespace kukri::driver
