// A place in a user's source.
#pragma once

#include <string>

namespace kukri::sim {

struct SourceLine {
    std::string file;
    int line;
};

} // namespace kukri::sim
