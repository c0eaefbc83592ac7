// Finds the unwritten bytes that an instruction reads, and reports those that come to matter.
#include "check/core_checker.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {

uint8_t* CoreChecker::GlobalShadow(const Operand& operand)
{
    // An operand may start outside the allocation that its footprint lies in.
    const GlobalShadows::Region* region = checker_.shadows.Find(operand.anchor);
    if (region == nullptr) region = checker_.shadows.Find(FindNearestAllocation(operand.address)->address);
    return region->At(operand.address);
}

bool CoreChecker::FollowShadows(const Instruction& instruction)
{
    const auto regionOf = [&](const Access& access) {
        return access.operand.memory == Memory::GM
                   ? checker_.shadows.Find(access.operand.address + access.footprint.Begin())
                   : nullptr;
    };
    const auto isWritten = [&](const Access& access, const GlobalShadows::Region* region) {
        return region != nullptr &&
               access.operand.address + access.footprint.End() <= region->address + region->writtenPrefix;
    };

    bool tainted = false;
    for (const Access& access : instruction.accesses) {
        const GlobalShadows::Region* region = regionOf(access);
        if ((access.write && !(instruction.atomic && region != nullptr)) || isWritten(access, region)) continue;
        uint8_t* const shadow = region != nullptr ? region->At(access.operand.address) : core_.Shadow(access.operand);
        const bool exposed = region != nullptr || core_.Exposed(access.operand.memory);
        access.footprint.ForEachRun([&](int64_t offset, int64_t bytes) {
            if ((tainted && !exposed) || AllWritten(shadow + offset, bytes)) return;
            if (exposed) NoticeRawStores(core_.Data(access.operand) + offset, shadow + offset, bytes);
            tainted |= !AllWritten(shadow + offset, bytes);
        });
    }

    for (const Access& access : instruction.accesses) {
        if (!access.write) continue;
        GlobalShadows::Region* region = regionOf(access);
        if (tainted || isWritten(access, region)) continue;
        uint8_t* const shadow = region != nullptr ? region->At(access.operand.address) : core_.Shadow(access.operand);
        access.footprint.ForEachRun([&](int64_t offset, int64_t bytes) { std::memset(shadow + offset, 0, bytes); });
    }
    return tainted;
}

void CoreChecker::ReportUnwritten(uint8_t shadow, const char* event)
{
    if (!trustsShadows_ || (shadow < kFreshOnChip && !checker_.trustsGlobalShadows)) return;
    core_.grid.findings.Add(uint64_t{shadow} << 56 | site_, core_.id, [&] {
        Finding finding = checker_.origins.Describe(shadow, Describe(site_, event), checker_.sites);
        finding.what.text += Concat(" (", core_.id, ')');
        return LaunchFindings::Entry{finding, 0, shadow < kFreshOnChip};
    });
}

void CoreChecker::OnScalarLoad(const uint8_t* shadow, int64_t bytes)
{
    if (const uint8_t worst = *std::max_element(shadow, shadow + bytes)) ReportUnwritten(worst, "reads bytes");
}

void CoreChecker::OnTaintedStore(uint64_t address, const uint8_t* source, int64_t bytes, bool wholeBlocks)
{
    GlobalShadows::Region& region = *checker_.shadows.Find(address);
    region.writtenPrefix = std::min(region.writtenPrefix, address - region.address);
    uint8_t* const shadow = region.At(address);
    const bool atomic = core_.Current().atomic;
    uint8_t reported = 0;
    for (int64_t i = 0; i < bytes; ++i) {
        const uint8_t value = std::max<uint8_t>(source[i], atomic ? core_.Derive(shadow[i]) : 0);
        const bool padding =
            (wholeBlocks && source[i / kBlock * kBlock] == 0) || address + i >= region.address + region.bytes;
        if (value >= kFreshOnChip && !padding) {
            if (value != reported) ReportUnwritten(reported = value, "stores bytes to GM");
            shadow[i] = 0;
        } else if (value == 0 || checker_.origins[value].computed == site_) {
            shadow[i] = value;
        } else {
            shadow[i] = checker_.origins.Stored(value, site_);
        }
    }
}

void CoreChecker::OnOverflow(float value)
{
    checker_.sawOverflow = true;
    core_.Warn("the result ", value, " overflows half, whose largest value is 65504; later overflows are not reported");
}

} // namespace kukri::sim
