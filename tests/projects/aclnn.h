// What the programs that call aclnn share.
#pragma once

#include "../programs/language/host.h"
#include "aclnn/aclnn_base.h"

inline aclTensor* Describe(const std::vector<int64_t>& shape, aclDataType type, void* data,
                           const int64_t* strides = nullptr)
{
    return aclCreateTensor(shape.data(), shape.size(), type, strides, 0, ACL_FORMAT_ND, shape.data(), shape.size(),
                           data);
}

/// Both phases, and the wait.
template <class Plan, class Launch, class... Arguments>
aclnnStatus Call(Plan plan, Launch launch, Arguments... arguments)
{
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    if (const aclnnStatus status = plan(arguments..., &bytes, &executor)) return status;
    void* workspace = nullptr;
    if (bytes > 0) aclrtMalloc(&workspace, bytes, ACL_MEM_MALLOC_HUGE_FIRST);
    const aclnnStatus status = launch(workspace, bytes, executor, nullptr);
    return status != 0 ? status : aclrtSynchronizeStream(nullptr);
}
