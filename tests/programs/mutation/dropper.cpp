// Linked into a program, it stands between that and the emulator, and drops the synchronisation that $DROP names: one
// flag with its waits, or the barrier at one return address. Without $DROP, it lists what there is to drop.
#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "kernel_operator.h"

namespace kukri::sim {
std::string NameOf(AscendC::HardEvent event);
}

namespace {

/// A dropper calls the emulator's function of its own name.
template <class... Args>
void Forward(void (*own)(Args...), const std::string& name, Args... args)
{
    const char* dropped = std::getenv("DROP");
    if (dropped == nullptr) std::printf("mutant %s\n", name.c_str());
    if (dropped != nullptr && name == dropped) return;
    Dl_info symbol{};
    dladdr(reinterpret_cast<void*>(own), &symbol);
    reinterpret_cast<void (*)(Args...)>(dlsym(RTLD_NEXT, symbol.dli_sname))(args...);
}

std::string FlagName(AscendC::HardEvent event, int32_t id)
{
    return "flag " + kukri::sim::NameOf(event) + ' ' + std::to_string(id);
}

} // namespace

namespace kukri::sim {

class Core;
using AscendC::HardEvent;

void SetFlag(HardEvent event, int32_t id) { Forward(SetFlag, FlagName(event, id), event, id); }
void WaitFlag(HardEvent event, int32_t id) { Forward(WaitFlag, FlagName(event, id), event, id); }

// Those that a queue implies.
void SetFlag(Core* core, HardEvent event, int32_t id) asm("_ZN5kukri3sim7SetFlagERNS0_4CoreEN7AscendC9HardEventEi");
void WaitFlag(Core* core, HardEvent event, int32_t id) asm("_ZN5kukri3sim8WaitFlagERNS0_4CoreEN7AscendC9HardEventEi");
void SetFlag(Core* core, HardEvent event, int32_t id) { Forward(SetFlag, FlagName(event, id), core, event, id); }
void WaitFlag(Core* core, HardEvent event, int32_t id) { Forward(WaitFlag, FlagName(event, id), core, event, id); }

void CrossCoreSetFlag(int mode, pipe_t pipe, uint16_t id)
{
    Forward(CrossCoreSetFlag, "cross-core " + std::to_string(id), mode, pipe, id);
}
void CrossCoreWaitFlag(uint16_t id, int mode, pipe_t pipe)
{
    Forward(CrossCoreWaitFlag, "cross-core " + std::to_string(id), id, mode, pipe);
}

/// At -O0, the caller is AscendC::PipeBarrier, and its caller is the kernel.
void PipeBarrier(pipe_t pipe)
{
    Forward(PipeBarrier, "barrier " + std::to_string(reinterpret_cast<uintptr_t>(__builtin_return_address(1)) - 1),
            pipe);
}

} // namespace kukri::sim
