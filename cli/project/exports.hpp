// The generated code through which a project's library is used: its contents, and the aclnn entry points.
#pragma once

#include "project/kernels.hpp"

namespace kukri::project {

/// The source that defines `kukri_library`. With a package, it also defines the entry points of its operators.
std::string LibrarySource(const std::vector<KernelStart>& starts, const sim::Package* package);

/// The text of each aclnn_NAME.h, by its name.
std::map<std::string, std::string> AclnnHeaders(const sim::Package& package);

} // namespace kukri::project
