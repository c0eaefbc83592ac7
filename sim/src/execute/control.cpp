// A core's identity, its control registers, and calls that move no data.
#include "kukri/sim/ascendc/core.hpp"

#include "kukri/sim/ascendc/list_tensor.hpp"
#include "kukri/sim/ascendc/tiling_macros.hpp"
#include "kukri/sim/compiled_kernel.hpp"
#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

constexpr uint64_t kSystemWorkspaceBytes = uint64_t{16} << 20;

bool& Setting(Core& core, Switch which)
{
    return which == Switch::SaturateFloats ? core.state.vector.saturateFloats : core.state.vector.saturateCasts;
}

void CheckFits(Core& core, Memory memory, uint64_t address, uint64_t bytes)
{
    if (address + bytes <= static_cast<uint64_t>(core.Capacity(memory))) return;
    core.Fail(Problem::Capacity, bytes, " bytes at address ", address, " need ", address + bytes, " bytes of ", memory,
              ", which has ", core.Capacity(memory));
}

} // namespace

bool OnCubeCore() { return Enter("ASCEND_IS_AIC").id.cube; }
void SetSwitch(Switch which, bool on) { Setting(Enter("SetSaturationFlag"), which) = on; }
bool GetSwitch(Switch which) { return Setting(Enter("GetSaturationFlag"), which); }
uint64_t TilingKey() { return Enter("TILING_KEY_IS").grid.program.tilingKey; }
uint64_t SystemWorkspace() { return Enter("GetSysWorkSpacePtr").state.workspace; }

uint64_t UserWorkspace(uint64_t fallback)
{
    const uint64_t base = Enter("GetUserWorkspace").state.workspace;
    return base == 0 ? fallback : base + kSystemWorkspaceBytes;
}

void SetSystemWorkspace(uint64_t address, bool replace)
{
    uint64_t& base = Enter("SetSysWorkspace").state.workspace;
    if (replace || base == 0) base = address;
}

uint64_t EnterWorkspace(uint64_t base)
{
    SetSystemWorkspace(base, true);
    return UserWorkspace(base);
}

void CheckListIndex(uint32_t index, uint32_t count)
{
    Enter("ListTensorDesc").CheckRange("the index", index, 0, int64_t{count} - 1);
}

void CheckStaticTensor(Memory memory, uint64_t address, uint64_t bytes)
{
    Core& core = Enter("LocalTensor");
    core.Require(Feature::StaticTensors, "tensors at a given address; take them from a TPipe");
    if (core.Capacity(memory) == 0) core.Fail(Problem::Parameter, "its position is not on the chip");
    CheckFits(core, memory, address, bytes);
}

uint64_t HostAddressOf(const Operand& tensor)
{
    Core& core = Enter("GetPhyAddr");
    if (core.Capacity(tensor.memory) == 0) core.Fail(Problem::Parameter, "the tensor is unbound");
    return reinterpret_cast<uint64_t>(core.Expose(tensor));
}

/// Arrays of a fixed size go up from address 0, and the one that the launch sizes lies at the top.
void* PlaceOnChip(int memory, size_t bytes, const void* key)
{
    Core& core = Enter("an on-chip array");
    Operand place{static_cast<Memory>(memory)};
    const int64_t dynamic = place.memory == Memory::UB ? RoundUp(core.grid.program.dynamicUbBytes, kBlock) : 0;
    int64_t& cursor = core.state.arrayCursors[memory];
    const auto [array, fresh] = core.state.arrays.try_emplace(key, RoundUp(cursor, AlignmentOf(place.memory)));
    if (fresh) {
        cursor = array->second + bytes;
        CheckFits(core, place.memory, array->second, bytes + dynamic);
    }
    place.address = bytes == 0 ? core.Capacity(place.memory) - dynamic : array->second;
    return core.Expose(place);
}

void SetAtomic(AtomicOp op, Type type)
{
    Core& core = Enter("SetAtomic");
    if (op != AtomicOp::None) core.CheckType("an atomic store", {Memory::GM, type}, core.generation.atomicTypes);
    if (core.id.coupled && (op == AtomicOp::Max || op == AtomicOp::Min)) core.Lack("atomic modes other than Add");
    AtomicMode& mode = core.state.atomic;
    mode = op == AtomicOp::Unchanged ? AtomicMode{mode.op, type, mode.site} : AtomicMode{op, type, core.Site()};
}

} // namespace kukri::sim

using kukri::sim::Core;
using kukri::sim::Enter;

int64_t AscendC::GetBlockIdx()
{
    const Core& core = Enter("GetBlockIdx");
    return core.id.block * int64_t{core.id.cube ? 1 : core.grid.config.type.vectorCores} + core.id.subBlock;
}

int64_t AscendC::GetBlockNum() { return Enter("GetBlockNum").grid.config.blocks; }
int64_t AscendC::GetSubBlockIdx() { return Enter("GetSubBlockIdx").id.subBlock; }

int64_t AscendC::GetSubBlockNum()
{
    const Core& core = Enter("GetSubBlockNum");
    return core.id.cube ? 1 : core.grid.config.type.vectorCores;
}

int64_t AscendC::GetSystemCycle() { return ++Enter("GetSystemCycle").state.cycles; }
int64_t AscendC::GetProgramCounter() { return reinterpret_cast<int64_t>(__builtin_return_address(0)); }
void AscendC::GetArchVersion(uint32_t& version) { version = Enter("GetArchVersion").grid.chip.arch; }

void AscendC::InitSocState() { Enter("InitSocState").state.ResetRegisters(); }
