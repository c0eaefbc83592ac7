// Chip files: the part of TOML that has sections and one `key = value  # source` to a line. The comments are kept.
#pragma once

#include <functional>

#include "kukri/sim/chip.hpp"

namespace kukri::sim {

/// `findBase` looks up the chip that the file builds on. Throws std::invalid_argument, naming `path` and the line.
Chip ParseChip(std::string_view text, const std::string& path,
               const std::function<const Chip&(std::string_view)>& findBase);

} // namespace kukri::sim
