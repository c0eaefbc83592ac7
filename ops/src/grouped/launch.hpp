// A call's group list, as a kernel takes it.
#pragma once

#include "grouped/grouped.hpp"
#include "product/launch.hpp"

namespace kukri::ops {

inline GroupList ListOf(const KernelCall& call, const Groups& groups)
{
    const GroupList::Kind kind = groups.cumulative ? GroupList::Ends : GroupList::Sizes;
    if (groups.type == DType::Int32) return {In<int32_t>(call, Groups::kInput), groups.count, kind};
    return groups.type == DType::Int64 ? GroupList(In<int64_t>(call, Groups::kInput), groups.count, kind) : GroupList();
}

} // namespace kukri::ops
