#include "timing/known_values.hpp"

#include "execute/types.hpp"

namespace kukri::sim::timing {
namespace {

/// A load of any type, up to this size, may be a struct of parameters.
constexpr int64_t kLargestParameters = 4096;

std::pair<uint64_t, uint64_t> HullOf(const Access& access)
{
    return {access.operand.address + access.footprint.Begin(), access.operand.address + access.footprint.End()};
}

} // namespace

bool KnownValues::Has(const Access& access) const
{
    const auto [begin, end] = HullOf(access);
    if (access.operand.memory == Memory::GM) return global_.Has(begin, end);
    const auto* last = unknownBlocks_.begin() + CeilDiv(end, kBlock);
    return access.operand.memory == Memory::UB &&
           std::find(unknownBlocks_.begin() + begin / kBlock, last, true) == last;
}

void KnownValues::Set(const Access& access, bool known)
{
    const auto [begin, end] = HullOf(access);
    if (access.operand.memory == Memory::UB) {
        std::fill(unknownBlocks_.begin() + begin / kBlock, unknownBlocks_.begin() + CeilDiv(end, kBlock), !known);
    } else if (access.operand.memory == Memory::GM && (!known || access.footprint.loops[0].count == 1)) {
        global_.Set(begin, end, known);
    }
}

bool KnownValues::Admit(const Instruction& instruction)
{
    const auto matters = [&](const Access& access) {
        const Memory memory = access.operand.memory;
        const auto bytes = static_cast<uint64_t>(access.footprint.Size());
        const bool steers = IsFloating(access.operand.type)
                                ? instruction.pipe == PIPE_MTE2 && bytes <= kLargestParameters
                                : bytes <= KnownGlobal::kLargestUpload;
        return (memory == Memory::GM || memory == Memory::UB) && steers && (access.write || Has(access));
    };
    const bool admitted =
        instruction.pipe == PIPE_S || std::all_of(instruction.accesses.begin(), instruction.accesses.end(), matters);
    for (const Access& access : instruction.accesses) {
        if (access.write) Set(access, admitted);
    }
    return admitted;
}

} // namespace kukri::sim::timing
