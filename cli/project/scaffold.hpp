// Writes new directories: a project from a template, or any other set of files.
#pragma once

#include <map>

#include "driver/toolchain.hpp"

namespace kukri::project {

/// Texts by their relative paths.
using Files = std::map<driver::Path, std::string>;

const driver::Command& Kinds();

/// Throws std::invalid_argument if `name` cannot be that of an operator of this kind.
Files Scaffold(const driver::Toolchain& toolchain, const std::string& name, const std::string& kind);

/// The directory appears whole or not at all. Throws std::invalid_argument if anything has its name.
void WriteDirectory(const driver::Path& directory, const Files& files);

} // namespace kukri::project
