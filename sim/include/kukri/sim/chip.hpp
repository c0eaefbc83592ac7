// The chips that the virtual NPU can be. sim/chips/910B1.toml says what each constant means, and where it comes from.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace kukri::sim {

struct ChipTiming {
    struct {
        double taskUs, blockStartUs, dispatchUs, hostUs;
    } launch;
    struct {
        double block, coldBlock, division, unseenCode, issue, queueCall, ubAccess, cacheHit, queueDepth;
    } scalar;
    struct {
        double flag, crossCoreNs;
    } sync;
    struct {
        double fp16Macs, int8Macs, int4Macs, hf32Macs, fp32Macs, gap, latency;
    } cube;
    struct {
        double l0aRate, l0bRate, tableRate, l0cRate, gap, latency;
    } local;
    struct {
        double l1Rate, ubRate, cubeStoreRate, vectorStoreRate, issue, cubeRequests, vectorRequests, hitNs, missNs,
            lineBytes, splitBytes;
    } global;
    struct {
        double l2TbS, hbmPeakTbS, hbmReadTbS, hbmWriteTbS, hbmChannels, hbmBurstBytes, sameLineWindowNs, sameLineL2Ns,
            sameLineHbmNs;
    } memory;
    struct {
        double start, writeConflict;
    } vector;
    struct {
        double constantStep, runtimeStep, load, setup, runtimeSetup;
    } matmul;

    /// By the name of a vector call, for 16-bit and 32-bit lanes.
    std::map<std::string, std::array<double, 2>, std::less<>> repeatCycles;
    /// By the name of a high-level call: the basic calls that stand for it.
    std::map<std::string, std::vector<std::string>, std::less<>> recipes;
};

struct Chip {
    double CyclesIn(double nanoseconds) const { return nanoseconds * clockMhz / 1e3; }
    double Microseconds(double cycles) const { return cycles / clockMhz; }
    /// The name to put beside a modelled time.
    std::string Label() const { return calibrated ? name : name + " (uncalibrated)"; }

    std::string name;
    std::string soc; ///< the vendor's name for it
    std::vector<std::string> aliases;
    int arch;        ///< the value of __NPU_ARCH__
    bool calibrated; ///< whether measurements of its architecture stand behind its timing
    uint32_t cubeCores, vectorCores;
    double clockMhz;
    uint64_t l2Bytes, hbmBytes;
    ChipTiming timing;
    /// A chip file that has all of this, each constant with its source.
    std::string description;
};

const std::vector<Chip>& Chips();

inline bool IsChipFile(std::string_view name) { return name.find_first_of("./") != name.npos; }

/// Takes our names and the vendor's (`Ascend910B1`) in any letter case, or the path of a chip file, which is read once.
/// Throws std::invalid_argument.
const Chip& FindChip(std::string_view name);

/// The first chip of an architecture. Throws std::invalid_argument.
const Chip& ChipOfArch(int arch);

/// The chip of this thread's launches: the innermost `ChipScope`, else $KUKRI_CHIP, else the first of the
/// architecture that the program was built for.
const Chip& CurrentChip();

class ChipScope {
public:
    explicit ChipScope(const Chip& chip);
    ~ChipScope();
    ChipScope(const ChipScope&) = delete;
    ChipScope& operator=(const ChipScope&) = delete;

private:
    const Chip* outer_;
};

} // namespace kukri::sim
