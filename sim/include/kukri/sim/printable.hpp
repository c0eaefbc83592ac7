// Users' text on its way to a terminal.
#pragma once

#include <string>

namespace kukri::sim {

/// Replaces control characters, so that users' text stays on one line and cannot steer a terminal.
std::string Printable(std::string text);

} // namespace kukri::sim
