// Reads the commands of a CMakeLists.txt, without running it.
#pragma once

#include <map>

#include "driver/system.hpp"

namespace kukri::project {

struct CMakeCommand {
    /// The arguments after `keyword`, up to the next of `keywords`.
    driver::Command After(std::string_view keyword, const driver::Command& keywords) const;

    std::string name; ///< in lower case
    driver::Command arguments;
    driver::Path file;
    int line;
};

/// Those that run whatever the configuration, so none within an `if`, a loop or a function. Variables are those of
/// `set` and of the source directories, and an argument with any other is left out. Empty if there is no such file.
/// Throws std::runtime_error.
std::vector<CMakeCommand> ReadCMakeFile(const driver::Path& file, const driver::Path& projectRoot);

} // namespace kukri::project
