// What the aclnn entry points that `kukri build` generates call.
#pragma once

#include <variant>

#include "aclnn/acl_meta.h"
#include "kukri/sim/project/kernel_table.hpp"

namespace kukri::sim {

struct Package;

using AclnnArgument = std::variant<const aclTensor*, const aclTensorList*, const aclScalar*, const aclIntArray*,
                                   const aclFloatArray*, const aclBoolArray*, bool, int64_t, double, const char*>;

/// The arguments are the inputs, the attributes, and the outputs that overwrite no input.
aclnnStatus PlanAclnn(const Package& package, const KernelTable& kernels, size_t definition,
                      const std::vector<AclnnArgument>& arguments, uint64_t* workspaceBytes, aclOpExecutor** executor);
aclnnStatus RunAclnn(const char* type, void* workspace, uint64_t workspaceBytes, aclOpExecutor* executor,
                     aclrtStream stream);

} // namespace kukri::sim
