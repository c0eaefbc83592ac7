// The scalar unit's time: the C++ between calls, and its own loads and stores.
#include "runtime/grid.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim::timing {
namespace {

constexpr size_t kCacheLines = 512; // 32 KiB

} // namespace

void Recorder::OnBasicBlock(uintptr_t address)
{
    countsBlocks_ = true;
    scalar_ += timing.scalar.block;
    if (std::exchange(recentBlocks_[address / 8 % recentBlocks_.size()], address) == address || !coldCode_) return;
    if (seenBlocks_.insert(address).second) scalar_ += timing.scalar.coldBlock;
}

void Recorder::OnPointerAccess(uint64_t address, int64_t bytes, bool write)
{
    constexpr uint64_t kPage = 4096;
    if (core_.OwnsStack(address) || address / kPage == hostPage_) return;
    if (address == discounted_) return void(discounted_ = 0);
    Operand element{Memory::UB, Type::Other, 1, address - reinterpret_cast<uint64_t>(core_.Data({Memory::UB})),
                    0,          true};
    if (element.address > static_cast<uint64_t>(LargestOf(Memory::UB) - bytes)) {
        if (AllocationAt(address) == nullptr)
            return void(hostPage_ = FindNearestAllocation(address) ? 0 : address / kPage);
        element = {Memory::GM, Type::Other, 1, address, address, true};
    }
    Instruction instruction;
    instruction.name = write ? "a store through a pointer" : "a load through a pointer";
    instruction.accesses.push_back({"the element", element, Bytes(bytes), write, 1});
    instruction.stack = core_.Stack();
    instruction.cached = element.memory == Memory::GM;
    core_.call = instruction.name;
    OnInstruction(instruction);
}

void Recorder::NeedData()
{
    trace_.dependsOnData = true;
    core_.Caution(
        "reads a value that --timing-only has not computed; if the kernel's control flow or addresses depend on this "
        "data, its time is wrong, so profile it without --timing-only");
}

void Recorder::OnResultRegister()
{
    AwaitPipe(PIPE_V, LineOf(core_.call, core_.Stack(), PIPE_S));
    if (known_ != nullptr) NeedData();
}

void Recorder::AddScalarAccess(const Instruction& instruction, const Access& access)
{
    const uint32_t line = LineOf(instruction.name, instruction.stack, PIPE_S);
    const bool global = access.operand.memory == Memory::GM;
    ++trace_.lines[line].scalarAccesses;
    if (global && !instruction.cached) return AddWork(instruction, ShapeIdOf(instruction));
    global ? UseCache(instruction, access, line) : AwaitPipes(access, line);
    const double cycles = global ? timing.scalar.cacheHit : timing.scalar.ubAccess;
    scalar_ += cycles;
    trace_.lines[line].busy += cycles;
    ++trace_.lines[line].count;
}

/// The flags that the vendor's compiler inserts.
void Recorder::AwaitPipes(const Access& access, uint32_t line)
{
    if (!core_.grid.program.autoSync || access.operand.raw) return;
    const auto address = static_cast<int64_t>(access.operand.address);
    const auto clashes = [&](const PendingUse& use) {
        return (use.write || access.write) && use.begin <= address && address < use.end;
    };
    for (auto use = pendingUses_.begin();
         (use = std::find_if(pendingUses_.begin(), pendingUses_.end(), clashes)) != pendingUses_.end();) {
        AwaitPipe(use->pipe, line);
    }
}

void Recorder::AwaitPipe(pipe_t pipe, uint32_t line)
{
    Imply(Shape::Kind::Set, pipe, line, nullptr, timing.sync.flag, PIPE_S);
    Imply(Shape::Kind::Wait, PIPE_S, line, nullptr, 0, pipe);
    Forget(pipe);
}

void Recorder::Forget(pipe_t pipe)
{
    pendingUses_.erase(std::remove_if(pendingUses_.begin(), pendingUses_.end(),
                                      [&](const PendingUse& use) { return use.pipe == pipe; }),
                       pendingUses_.end());
}

void Recorder::UseCache(const Instruction& instruction, const Access& access, uint32_t line)
{
    const uint64_t address = access.operand.address;
    const uint64_t end = address + access.footprint.bytes;
    if (!access.write) AwaitPublished(address, end, PIPE_S, line);
    cache_.resize(kCacheLines);
    const Allocation& allocation = *AllocationAt(address);
    CacheLine& cached = cache_[(address - allocation.address + allocation.physical) / kCacheLine % kCacheLines];
    if (cached.address != address / kCacheLine * kCacheLine) {
        WriteBack(cached, instruction.name, instruction.stack);
        cached.address = address / kCacheLine * kCacheLine;
        MoveCacheLine(instruction.name, instruction.stack, cached.address, false);
    }
    if (!access.write) return;
    cached.dirtyBegin = std::min(cached.dirtyBegin, address);
    cached.dirtyEnd = std::max(cached.dirtyEnd, end);
}

void Recorder::CleanCache(std::optional<uint64_t> address)
{
    for (CacheLine& line : cache_) {
        if (line.address != 0 && (!address || line.address == *address / kCacheLine * kCacheLine))
            WriteBack(line, core_.call, core_.Stack());
    }
}

/// Also empties the line.
void Recorder::WriteBack(CacheLine& line, const char* call, const CallStack& stack)
{
    if (line.dirtyEnd > 0) {
        MoveCacheLine(call, stack, line.address, true);
        Publish(line.dirtyBegin, line.dirtyEnd, PIPE_S, LineOf(call, stack, PIPE_S));
    }
    line = {};
}

void Recorder::MoveCacheLine(const char* call, const CallStack& stack, uint64_t address, bool write)
{
    Instruction instruction;
    instruction.name = call;
    instruction.stack = stack;
    instruction.accesses.push_back({"the line", {Memory::GM}, Bytes(kCacheLine), write, 1});
    const Allocation& allocation = *AllocationAt(address);
    Push(ShapeIdOf(instruction), address - allocation.address + allocation.physical);
}

} // namespace kukri::sim::timing

// `kukri profile` compiles device code with -fsanitize-coverage, which calls these.
namespace {

kukri::sim::timing::Recorder* RunningRecorder()
{
    kukri::sim::Core* core = kukri::sim::Core::Running();
    return core != nullptr ? core->recorder.get() : nullptr;
}

void OnDivision()
{
    if (auto* recorder = RunningRecorder()) recorder->Spend(recorder->timing.scalar.division);
}

void OnAccess(const void* address, int64_t bytes, bool write)
{
    if (auto* recorder = RunningRecorder())
        recorder->OnPointerAccess(reinterpret_cast<uint64_t>(address), bytes, write);
}

} // namespace

#define KUKRI_SIM_ACCESSES(bytes)                                                              \
    void __sanitizer_cov_load##bytes(const void* address) { OnAccess(address, bytes, false); } \
    void __sanitizer_cov_store##bytes(const void* address) { OnAccess(address, bytes, true); }

extern "C" {

void __sanitizer_cov_trace_pc()
{
    if (auto* recorder = RunningRecorder())
        recorder->OnBasicBlock(reinterpret_cast<uintptr_t>(__builtin_return_address(0)));
}

void __sanitizer_cov_trace_div4(uint32_t /*divisor*/) { OnDivision(); }
void __sanitizer_cov_trace_div8(uint64_t /*divisor*/) { OnDivision(); }

KUKRI_SIM_ACCESSES(1)
KUKRI_SIM_ACCESSES(2)
KUKRI_SIM_ACCESSES(4)
KUKRI_SIM_ACCESSES(8)
KUKRI_SIM_ACCESSES(16)
}
