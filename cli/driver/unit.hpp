// Compiles one source into one object, which holds its host code and its code for each kind of core.
#pragma once

#include "driver/toolchain.hpp"

namespace kukri::driver {

struct CompiledUnit {
    std::string warnings;
    std::set<SourceFile> files; ///< that it was made from
};

/// Throws CompileError.
CompiledUnit CompileUnit(const Toolchain& toolchain, const Options& options, const Options::Input& source,
                         const Path& object);

/// What the vector pass and then the cube pass see, before it is rewritten. Throws CompileError.
std::string DeviceText(const Toolchain& toolchain, const Options& options, const Options::Input& source);

/// Returns what the command printed. Throws CompileError with that if it fails.
std::string RunTool(const Command& command);

} // namespace kukri::driver
