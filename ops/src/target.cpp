#include "target.hpp"

#include "backend/target_scope.hpp"
#include "kukri/simd/isa.hpp"

namespace kukri::ops {
namespace {

Platform PlatformOf(const sim::Chip& chip, int cores)
{
    const auto& memory = chip.timing.memory;
    return {chip.arch,
            cores,
            static_cast<int>(cores * chip.vectorCores / chip.cubeCores),
            {cores, chip.clockMhz, static_cast<double>(chip.l2Bytes), memory.l2TbS, memory.hbmReadTbS,
             memory.hbmWriteTbS, chip.arch}};
}

/// A variant that we have no file for is planned for as the first of its kind, with its own number of cores.
const sim::Chip& ChipInCard(const Backend& backend)
{
    const char* name = backend.DeviceName();
    if (name == nullptr) throw ValueError("target npu found no card; see whether npu-smi info lists one");
    try {
        return sim::FindChip(name);
    } catch (const std::invalid_argument&) {
        return sim::ChipOfArch(backend.Architecture());
    }
}

Device Card(const Operator& op, const sim::Chip* named)
{
    if (op.loaded)
        throw ValueError(op.name +
                         " has no kernel for the target npu; kukri build --target npu makes CANN's package of it");
    const Backend& backend = LoadCardBackend();
    const sim::Chip& chip = ChipInCard(backend);
    if (named != nullptr && named->arch != chip.arch)
        throw ValueError(Concat("the chip is to be a ", named->name, ", and the card has a ", chip.name));
    if (chip.arch != backend.Architecture()) {
        throw ValueError(Concat("the card has a ", chip.name, ", and the kernels are for the ",
                                sim::ChipOfArch(backend.Architecture()).name, "; run make npu CHIP=", chip.name));
    }
    Device device{backend, PlatformOf(chip, backend.CoreCount())};
    device.platform.card = &chip;
    return device;
}

Device VirtualNpu(const Operator& op, const sim::Chip* named)
{
    const sim::Chip* chip = named != nullptr ? named : &sim::CurrentChip();
    if (op.loaded && op.loaded->arch != chip->arch) {
        const sim::Chip& own = sim::ChipOfArch(op.loaded->arch);
        if (named != nullptr || chip != &sim::Chips().front())
            throw ValueError(Concat(op.name, " was built for the ", own.name, "; build it with --chip ", chip->name));
        chip = &own;
    }
    Device device{LoadBackend(chip->arch), PlatformOf(*chip, static_cast<int>(chip->cubeCores))};
    device.platform.chip = chip;
    return device;
}

Device Find(const Operator& op, const Target& target)
{
    simd::ActiveIsa();
    const sim::Chip* named = target.chip.empty() ? nullptr : &sim::FindChip(target.chip);
    const bool native = target.name == "cpu";
    if (op.onHost && !native) throw ValueError(Concat(op.name, " prepares data on the host; its target is cpu"));
    if (target.name == "npu") return Card(op, named);
    if (op.loaded && !(native ? op.loaded->onCpu : op.loaded->onChip))
        throw ValueError(
            Concat(op.name, " has no kernel for the target ", target.name, "; try ", native ? "sim" : "cpu"));
    if (!native) return VirtualNpu(op, named);
    const Backend& backend = LoadBackend(0);
    const int threads = backend.CoreCount();
    return {backend, {0, threads, threads}};
}

} // namespace

Device DeviceFor(const Operator& op, const Target& target)
{
    if (target.name != "cpu" && target.name != "sim" && target.name != "npu")
        throw ValueError(Concat("there is no target '", target.name, "'; the targets are cpu, sim and npu"));
    try {
        return Find(op, target);
    } catch (const std::invalid_argument& error) {
        throw ValueError(error.what());
    }
}

Platform PlatformFor(const Operator& op, const Target& target) { return DeviceFor(op, target).platform; }

} // namespace kukri::ops
