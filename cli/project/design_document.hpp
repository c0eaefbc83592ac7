// An operator's design as Markdown.
#pragma once

#include "project/checklist.hpp"

namespace kukri::project {

std::string DesignDocument(const Project& project, const Design& design, const std::vector<Check>& checks);

} // namespace kukri::project
