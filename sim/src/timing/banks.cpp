#include "timing/banks.hpp"

#include <algorithm>

#include "execute/units.hpp"

namespace kukri::sim::timing {
namespace {

constexpr int64_t kGroups = 16; // on the 950, 8 groups that each serve two reads

/// The distinct blocks that one repeat reads, or writes.
class Blocks {
public:
    Blocks(const Effort& effort, int64_t repeat, bool write, int64_t blocksInBankRow)
        : blocksInBankRow_(blocksInBankRow)
    {
        for (int s = 0; s < effort.sweepCount; ++s) {
            const Effort::Sweep& sweep = effort.sweeps[s];
            if (sweep.write != write) continue;
            ++sweeps;
            for (int64_t i = 0; i < sweep.blocks; ++i)
                Add(sweep.address / kBlock + repeat * sweep.repeatStride + i * sweep.blockStride);
        }
    }

    int cycles = 1, sweeps = 0;
    uint64_t banks = 0;

private:
    void Add(int64_t block)
    {
        if (std::find(seen_.begin(), seen_.begin() + count_, block) != seen_.begin() + count_) return;
        seen_[count_++] = block;
        cycles = std::max(cycles, ++inGroup_[block % kGroups]);
        banks |= uint64_t{1} << (block / blocksInBankRow_ % 4 * kGroups + block % kGroups);
    }

    int64_t blocksInBankRow_;
    std::array<int64_t, Effort::kMaxSweeps * 8> seen_;
    int count_ = 0;
    std::array<int, kGroups> inGroup_{};
};

} // namespace

double ConflictCycles(const Effort& effort, double cyclesPerRepeat, double writeConflict, int64_t blocksInBankRow)
{
    // The pattern of groups recurs within 16 repeats.
    const int64_t sampled = effort.sweepCount == 0 ? 0 : std::min(effort.repeats, kGroups);
    double extra = 0;
    for (int64_t repeat = 0; repeat < sampled; ++repeat) {
        const Blocks reads(effort, repeat, false, blocksInBankRow);
        const Blocks writes(effort, repeat, true, blocksInBankRow);
        // A slow operation takes its two sources a part at a time, and each part meets the conflict.
        const double reading = reads.sweeps > 1 ? cyclesPerRepeat * reads.cycles : reads.cycles;
        const double cycles = std::max({cyclesPerRepeat, reading, static_cast<double>(writes.cycles)});
        // A repeat's write falls beside the next one's reads, and a cycle that the reads leave idle absorbs it.
        const bool meets = effort.repeats > 1 && cycles == 1 &&
                           (writes.banks & Blocks(effort, repeat + 1, false, blocksInBankRow).banks) != 0;
        extra += cycles - cyclesPerRepeat + (meets ? writeConflict : 0);
    }
    return sampled == 0 ? 0 : extra * effort.repeats / sampled;
}

} // namespace kukri::sim::timing
