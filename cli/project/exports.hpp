// The generated code through which a project's library is used: its contents, and its entry points.
#pragma once

#include "project/kernels.hpp"

namespace kukri::project {

/// The source that defines `kukri_library`. Given the host side, it also defines the entry points of its operators.
std::string LibrarySource(const std::vector<KernelStart>& starts, const ops::Library* host);

/// The text of each aclnn_NAME.h, by its name.
std::map<std::string, std::string> AclnnHeaders(const sim::Package& package);

} // namespace kukri::project
