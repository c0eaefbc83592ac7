// A core's identity, and calls that move no data.
#include "kukri/sim/ascendc/core.hpp"

#include "runtime/grid.hpp"

using kukri::sim::Core;
using kukri::sim::Enter;

bool kukri::sim::OnCubeCore() { return Enter("ASCEND_IS_AIC").id.cube; }

void kukri::sim::CheckStaticTensor(Memory memory, uint64_t address, uint64_t bytes)
{
    Core& core = Enter("LocalTensor");
    if (CapacityOf(memory) == 0) core.Fail(Problem::Parameter, "its position is not on the chip");
    if (address + bytes > static_cast<uint64_t>(CapacityOf(memory))) {
        core.Fail(Problem::Capacity, bytes, " bytes at address ", address, " need ", address + bytes, " bytes of ",
                  memory, ", which has ", CapacityOf(memory));
    }
}

uint64_t kukri::sim::HostAddressOf(const Operand& tensor)
{
    Core& core = Enter("GetPhyAddr");
    if (CapacityOf(tensor.memory) == 0) core.Fail(Problem::Parameter, "the tensor is unbound");
    return reinterpret_cast<uint64_t>(core.Expose(tensor));
}

int64_t AscendC::GetBlockIdx()
{
    const Core& core = Enter("GetBlockIdx");
    return core.id.block * GetSubBlockNum() + core.id.subBlock;
}

int64_t AscendC::GetBlockNum() { return Enter("GetBlockNum").grid.config.blocks; }
int64_t AscendC::GetSubBlockIdx() { return Enter("GetSubBlockIdx").id.subBlock; }

int64_t AscendC::GetSubBlockNum()
{
    const Core& core = Enter("GetSubBlockNum");
    return core.id.cube ? 1 : core.grid.config.type.vectorCores;
}

void AscendC::InitSocState() { Enter("InitSocState").state.loadPadding = 0; }
