// The scalar unit's loads and stores, and its data cache.
#include "check/core_checker.hpp"
#include "kukri/sim/ascendc/cache.hpp"
#include "kukri/sim/ascendc/tiling_macros.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {
namespace {

Operand ElementOf(Core& core, Operand tensor, uint64_t index)
{
    core.CheckMemory("the tensor", tensor, {Memory::GM, Memory::UB});
    tensor.address += tensor.type == Type::Int4 ? index / 2 : index * tensor.elementBytes;
    return tensor;
}

/// A cube core has no UB.
bool Reachable(Core& core, const Operand& element) { return element.memory == Memory::GM || core.OnVector(); }

void Begin(Core& core, const Operand& element, bool write, bool cached)
{
    Instruction& instruction = core.Begin(PIPE_S);
    instruction.accesses.push_back({"the element", element, Bytes(element.elementBytes), write, 1});
    instruction.cached = cached && element.memory == Memory::GM;
}

void Issue(Core& core, const Operand& element, bool write, bool cached, const CallStack* at = nullptr)
{
    Begin(core, element, write, cached);
    core.Issue(at);
    if (core.Tainted()) core.checker->OnScalarLoad(core.Shadow(element), element.elementBytes);
}

Operand Uncached(uint64_t address, uint16_t bytes) { return {Memory::GM, Type::Other, bytes, address, address, true}; }

} // namespace

void LoadScalar(void* value, const Operand& tensor, uint64_t index)
{
    Core& core = Enter("GetValue");
    const Operand element = ElementOf(core, tensor, index);
    if (!Reachable(core, element)) return void(std::memset(value, 0, element.elementBytes));
    Issue(core, element, false, true);
    if (element.type == Type::Int4) return Store(value, int4b_t(LoadNibble(core.Data(element), index % 2)));
    std::memcpy(value, core.Data(element), element.elementBytes);
}

void StoreScalar(const Operand& tensor, uint64_t index, const void* value)
{
    Core& core = Enter("SetValue");
    Operand element = ElementOf(core, tensor, index);
    if (!Reachable(core, element)) return;
    element.raw = element.memory == Memory::GM; // the compiler's list leaves out GlobalTensor::SetValue
    Issue(core, element, true, true);
    char* data = core.Data(element);
    if (element.type != Type::Int4) return void(std::memcpy(data, value, element.elementBytes));
    const uint64_t shift = index % 2 * 4;
    *data = static_cast<char>((*data & 0xF0 >> shift) | (Load<char>(value) & 0xF) << shift);
}

uint64_t ReferToScalar(const Operand& tensor, uint64_t index)
{
    Core& core = Enter("operator()");
    const Operand element = ElementOf(core, tensor, index);
    Begin(core, element, false, true);
    core.Validate();
    char* data = core.Data(element);
    if (!Reachable(core, element)) return reinterpret_cast<uint64_t>(std::memset(data, 0, element.elementBytes));
    if (core.recorder != nullptr) core.recorder->Discount(reinterpret_cast<uint64_t>(data));
    core.Afterwards([&core, element, data, before = std::string(data, element.elementBytes), stack = core.Stack()] {
        Issue(core, element, std::memcmp(data, before.data(), before.size()) != 0, true, &stack);
    });
    return reinterpret_cast<uint64_t>(data);
}

void LoadUncached(void* value, uint64_t address, uint16_t bytes)
{
    Issue(Enter("ReadGmByPassDCache"), Uncached(address, bytes), false, false);
    std::memcpy(value, reinterpret_cast<const void*>(address), bytes);
}

void StoreUncached(uint64_t address, const void* value, uint16_t bytes)
{
    Issue(Enter("WriteGmByPassDCache"), Uncached(address, bytes), true, false);
    std::memcpy(reinterpret_cast<void*>(address), value, bytes);
}

void ReadTiling(void* dst, uint64_t address, uint64_t bytes)
{
    Core& core = Enter("GET_TILING_DATA");
    core.Begin(PIPE_S).Reads("the tiling data", Uncached(address, 1), Bytes(bytes), 1);
    core.Issue();
    std::memcpy(dst, reinterpret_cast<const void*>(address), bytes);
}

void CleanCache(const Operand& tensor, bool everything)
{
    Core& core = Enter("DataCacheCleanAndInvalid");
    if (core.recorder != nullptr) core.recorder->CleanCache(everything ? std::nullopt : std::optional(tensor.address));
    if (core.checker != nullptr) everything ? core.checker->CleanAllLines() : core.checker->CleanLine(tensor.address);
    core.Poll(~tensor.address); // the loads of the loop may go through a raw pointer
    if (core.checker != nullptr) core.checker->PassRawSemaphore(tensor.address);
}

void PreloadCache(const Operand& tensor, int64_t offset)
{
    Core& core = Enter("DataCachePreload");
    if (core.checker != nullptr) core.checker->FetchLine(tensor.address + offset);
}

} // namespace kukri::sim
