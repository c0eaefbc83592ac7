// Sources that are not UTF-8. In GBK a character may end in a backslash, which would join a comment to the next line.
#pragma once

#include <optional>
#include <string>

namespace kukri::driver {

/// Converts GBK, and what has a byte-order mark. Returns nothing for plain UTF-8, or for what it cannot place.
std::optional<std::string> ToUtf8(const std::string& bytes);

} // namespace kukri::driver
