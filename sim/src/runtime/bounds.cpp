// Holds each access to its tensor or its allocation.
#include "check/launch_checker.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

const char* Verb(const Access& access) { return access.write ? "writes " : "reads "; }

} // namespace

void Core::CheckGlobalBounds(const Access& access)
{
    const Operand& operand = access.operand;
    const uint64_t first = operand.address + access.footprint.Begin();
    const auto holdsAnchor = [&](const Allocation& other) { return other.Contains(operand.anchor); };
    auto* allocation = std::find_if(recent_.begin(), recent_.end(), holdsAnchor);
    if (allocation == recent_.end()) {
        std::optional<Allocation> found = FindNearestAllocation(operand.anchor);
        if (!found) found = FindNearestAllocation(first);
        if (!found) {
            Fail(Problem::Bounds, access.role,
                 operand.anchor == 0 ? " is a null pointer"
                                     : " is not device memory: it lies far outside every allocation of aclrtMalloc");
        }
        if (found->freed) {
            Note({found->site, "it was freed here"});
            Fail(Problem::Bounds, Verb(access), access.role, grid.NameOf(*found), " after its GM allocation was freed");
        }
        allocation = &(recent_[lookups_++ % recent_.size()] = *found);
    }

    const auto begin = static_cast<int64_t>(first - allocation->address);
    const int64_t end = begin + access.footprint.End() - access.footprint.Begin();
    const int64_t excess = end - static_cast<int64_t>(allocation->bytes);
    uint64_t limit = allocation->reserved;
    if (grid.checker != nullptr && grid.checker->checker.options.pooled) {
        // A coupled core cannot help reading whole blocks, from wherever a row starts.
        const uint64_t readable = id.coupled ? allocation->bytes + kBlock - 1 : RoundUp(allocation->bytes, kBlock);
        limit = access.write ? allocation->bytes : std::min(limit, readable);
    }
    if (begin >= 0 && end <= static_cast<int64_t>(limit)) {
        if (excess > 0 && access.write) {
            Warn("writes ", excess, " bytes past a GM allocation of ", allocation->bytes,
                 " bytes; only the padding that aclrtMalloc adds makes that safe");
        }
        return;
    }
    Note({allocation->site, "it was allocated here"});
    if (begin < 0)
        Fail(Problem::Bounds, Verb(access), access.role, grid.NameOf(*allocation), " from ", -begin,
             " bytes before its GM allocation");
    Fail(Problem::Bounds, Verb(access), access.role, grid.NameOf(*allocation), " up to ", excess,
         " bytes past its GM allocation of ", allocation->bytes, " bytes");
}

void Core::CheckLocalBounds(const Access& access)
{
    const Operand& operand = access.operand;
    const auto address = static_cast<int64_t>(operand.address);
    const int64_t capacity = Capacity(operand.memory);
    const int64_t limit = std::min(static_cast<int64_t>(operand.anchor), capacity);
    const int64_t end = address + access.footprint.End();
    if (address + access.footprint.Begin() < 0)
        Fail(Problem::Bounds, Verb(access), access.role, " before the start of ", operand.memory);
    if (end > limit) {
        const std::string overrun =
            Concat(Verb(access), access.role, " up to ", end - limit, " bytes past its tensor, which has ",
                   std::max<int64_t>(limit - address, 0), " bytes at address ", address, " of ", operand.memory);
        if (end > capacity) Fail(Problem::Bounds, overrun);
        Flag(Problem::Bounds, overrun);
    }
    (operand.holder == 0 ? *this : HolderOf(operand)).hardware_->buffers.Touch(operand.memory, end);
}

} // namespace kukri::sim
