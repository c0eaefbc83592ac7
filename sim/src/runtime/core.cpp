#include "runtime/core.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>

#include "check/core_checker.hpp"
#include "runtime/grid.hpp"
#include "source_lines.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {
namespace {

thread_local Core* running = nullptr;
thread_local std::vector<std::unique_ptr<Hardware>> spareHardware;

} // namespace

Core* Core::Running() { return running; }

Core& Enter(const char* name)
{
    Core* const core = running;
    if (core == nullptr) {
        std::fprintf(stderr, "kukri: %s is device code, and was called outside a kernel\n", name);
        std::exit(2);
    }
    if (!core->unsettled_.empty()) core->Settle();
    core->call = name;
    core->flagged_ = false;
    if (core->overtime_ != 0) core->OnOvertime();
    if (const auto& calls = core->generation.calls; !calls.empty()) {
        const auto restricted = calls.find(name);
        core->typesOfCall_ = restricted == calls.end() ? nullptr : &restricted->second;
        if (core->typesOfCall_ != nullptr && core->typesOfCall_->Empty()) core->Lack("this call");
    }
    return *core;
}

Core::Core(Grid& owner, Block& parent, CoreId identity)
    : grid(owner),
      block(parent),
      id(identity),
      generation(owner.generation),
      blockLocals_(owner.program.blockLocals, owner.program.blockLocalsEnd)
{
    if (grid.checker != nullptr) checker = std::make_unique<CoreChecker>(*this, *grid.checker);
    if (grid.recording != nullptr) recorder = std::make_unique<timing::Recorder>(*this, *grid.recording);
    if (spareHardware.empty()) spareHardware.push_back(std::make_unique<Hardware>());
    hardware_ = std::move(spareHardware.back());
    spareHardware.pop_back();
    hardware_->buffers.Reset(checker != nullptr, grid.recording == nullptr || grid.recording->known == nullptr);
    hardware_->fiber.Prepare(&Core::Main);
}

Core::~Core() { spareHardware.push_back(std::move(hardware_)); }

void Core::Main()
{
    Core& core = *running;
    try {
        const Program& program = core.grid.program;
        (core.id.cube && program.cubeEntry != nullptr ? program.cubeEntry : program.vectorEntry)(program.arguments);
        if (!core.unsettled_.empty()) core.Settle();
        core.finished_ = true;
    } catch (const std::exception& error) {
        core.fault = Finding{Severity::Error, Problem::Parameter,
                             core.Here(Concat("an exception left the kernel: ", error.what()))};
    }
}

void Core::Run()
{
    const auto swapBlockLocals = [&] {
        std::swap_ranges(blockLocals_.begin(), blockLocals_.end(), grid.program.blockLocals);
    };
    swapBlockLocals();
    running = this;
    hardware_->fiber.Resume();
    running = nullptr;
    swapBlockLocals();
    if (crash_) fault = Explain(*crash_);
}

void Core::Abandon()
{
    while (true) hardware_->fiber.Suspend();
}

void Core::WaitUntil(std::function<bool()> ready, std::string reason)
{
    ready_ = std::move(ready);
    waiting = Here(reason);
    std::string().swap(reason); // this frame is never unwound if the wait turns out to be a deadlock
    hardware_->fiber.Suspend();
    ready_ = nullptr;
    waiting.reset();
}

void Core::Yield()
{
    yieldedAt = grid.NextTicket();
    hardware_->fiber.Suspend();
    yieldedAt = 0;
}

void Core::Poll(uint64_t address)
{
    const auto tag = static_cast<uint32_t>(address) | 1U;
    // Two to a set, or the two looks of one loop could evict each other for ever.
    auto& [newer, older] = readsSinceStore_[address * 0x9E3779B97F4A7C15U >> 58];
    readAgain_ = newer == tag || older == tag;
    if (!readAgain_) older = std::exchange(newer, tag);
    if (readAgain_ && ++repeatedReads_ % kSpin == 0) Yield();
}

void Core::Settle()
{
    for (const std::function<void()>& action : std::exchange(unsettled_, {})) action();
}

bool Core::Ignore()
{
    if ((id.cube ? grid.config.type.vectorCores : grid.config.type.cubeCores) == 0) {
        Warn("this call does nothing: it is for ", id.cube ? "vector" : "cube", " cores, and the kernel has none");
    }
    return false;
}

Remark Core::Here(const std::string& text) const { return {Stack(), Concat(call, ": ", text, " (", id, ")")}; }

SiteId Core::Site() const { return checker == nullptr ? kNoSite : checker->Intern(call, Stack()); }

void Core::Record(std::optional<Problem> problem, const std::function<std::string()>& text)
{
    if (problem && std::exchange(flagged_, true)) return notes_.clear(); // a call gets its first error only
    const Severity severity = problem && checker != nullptr ? Severity::Error : Severity::Warning;
    grid.findings.Add(Hash(Stack()), id, [&] {
        return LaunchFindings::Entry{{severity, problem, Here(text()), notes_}};
    });
    notes_.clear();
    if (severity == Severity::Error && problem != Problem::Race) checker->DistrustShadows();
}

Operand Core::InCubeCore(Operand operand)
{
    if (grid.config.type.cubeCores == 0) Fail(Problem::Parameter, "it needs a mixed kernel, whose cube core has L1");
    operand.holder = id.cube ? 0 : 1;
    return operand;
}

Operand Core::InVectorCore(Operand operand, int subBlock)
{
    if (subBlock >= grid.config.type.vectorCores)
        Fail(Problem::Parameter, "it needs the UB of vector core ", subBlock, ", and the kernel has no such core");
    operand.holder = static_cast<uint8_t>(2 + subBlock);
    return operand;
}

Core& Core::HolderOf(const Operand& operand) const
{
    const int own = id.cube ? 0 : grid.config.type.cubeCores + id.subBlock;
    return *std::next(block.cores.begin(), operand.holder == 0 ? own : operand.holder - 1);
}

void Core::CheckTypesOfCall()
{
    for (const Access& access : instruction_.accesses) {
        if (typesOfCall_->Has(access.operand.type)) continue;
        Fail(Problem::Parameter, access.role, " cannot hold ", access.operand.type, " on the ", generation.name,
             "; it must hold ", Alternatives(typesOfCall_->Members()));
    }
}

void Core::CheckType(const char* role, const Operand& operand, TypeSet allowed)
{
    if (allowed.Has(operand.type)) return;
    Fail(Problem::Parameter, role, " cannot hold ", operand.type, " here; it must hold ",
         Alternatives(allowed.Members()));
}

Instruction& Core::Begin(pipe_t pipe, Instruction::Kind kind)
{
    if (!unsettled_.empty()) Settle();
    instruction_.name = call;
    instruction_.kind = kind;
    instruction_.pipe = pipe;
    instruction_.unitFlag = 0;
    instruction_.atomic = instruction_.cached = instruction_.interlocked = false;
    instruction_.timed = true;
    instruction_.effort.Reset(call);
    instruction_.accesses.clear();
    validated_ = tainted_ = false;
    return instruction_;
}

void Core::Validate()
{
    validated_ = true;
    if (typesOfCall_ != nullptr) CheckTypesOfCall();
    if (id.coupled && instruction_.effort.highLevel)
        Fail(Problem::Parameter, "the virtual NPU has no high-level calls for the ", generation.name);
    for (const Access& access : instruction_.accesses) {
        if (Capacity(access.operand.memory) == 0 && access.operand.memory != Memory::GM) {
            if (access.operand.memory == Memory::None) Fail(Problem::Parameter, access.role, " is unbound");
            Lack(Concat(access.operand.memory).c_str());
        }
        if (const uint64_t excess = access.operand.address % access.alignment; excess != 0) {
            Fail(Problem::Alignment, access.role, " starts ", excess, " bytes past a boundary in ",
                 access.operand.memory, "; it must be aligned to ", access.alignment, " bytes");
        }
    }
    for (const Access& access : instruction_.accesses) {
        access.operand.memory == Memory::GM ? CheckGlobalBounds(access) : CheckLocalBounds(access);
    }
}

bool Core::Issue(const CallStack* at)
{
    if (!validated_) Validate();
    for (const Access& access : instruction_.accesses) {
        if (access.operand.memory != Memory::GM) continue;
        std::atomic_thread_fence(std::memory_order_acq_rel); // a semaphore in GM may guard data of another thread
        if (access.write) {
            instruction_.atomic = state.atomic.op != AtomicOp::None && instruction_.pipe != PIPE_S;
            readsSinceStore_.fill({});
            repeatedReads_ = 0;
        } else if (access.footprint.End() - access.footprint.offset <= LaunchChecker::kLargestPoll) {
            Poll(access.operand.address + access.footprint.offset);
        }
    }
    if (checker == nullptr && grid.observer == nullptr && recorder == nullptr) return true;
    instruction_.stack = at != nullptr ? *at : Stack();
    if (checker != nullptr) tainted_ = checker->OnInstruction(instruction_, flagged_);
    if (grid.observer != nullptr) grid.observer->OnInstruction(id, instruction_);
    return recorder == nullptr || recorder->OnInstruction(instruction_);
}

char* Core::Expose(const Operand& operand)
{
    hardware_->buffers.Touch(operand.memory, Capacity(operand.memory));
    exposed_.set(static_cast<int>(operand.memory));
    return Data(operand);
}

uint8_t* Core::Shadow(const Operand& operand) const
{
    if (operand.memory == Memory::GM) return checker->GlobalShadow(operand);
    return reinterpret_cast<uint8_t*>(Data(operand)) + Buffers::kShadowOffset;
}

uint8_t Core::Derive(uint8_t shadow) const { return IsFresh(shadow) ? checker->Derive(shadow) : shadow; }

void Core::Spoil(const Operand& operand, int64_t offset, int64_t bytes) const
{
    Poison(Data(operand) + offset, bytes);
    if (checker != nullptr) std::memset(Shadow(operand) + offset, kFreshOnChip, bytes);
}

} // namespace kukri::sim
