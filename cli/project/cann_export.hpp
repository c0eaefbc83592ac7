// Rewrites one of our projects in the vendor's style, with all of Kukri that it needs.
#pragma once

#include "project/builder.hpp"
#include "project/scaffold.hpp"

namespace kukri::project {

/// Throws std::invalid_argument if an operator uses something that an OpDef cannot say.
Files ExportForCann(const Project& project, Builder& builder);

} // namespace kukri::project
