#include "runtime/core.hpp"

#include <cstdio>
#include <cstdlib>

#include "kukri/sim/ascendc/core.hpp"
#include "runtime/grid.hpp"
#include "source_lines.hpp"

namespace kukri::sim {
namespace {

thread_local Core* running = nullptr;
thread_local std::vector<std::unique_ptr<Hardware>> spareHardware;

template <class T>
std::string Alternatives(std::initializer_list<T> choices)
{
    std::string text;
    for (const T& choice : choices) {
        text += Concat(text.empty() ? "" : (&choice + 1 == choices.end() ? " or " : ", "), choice);
    }
    return text;
}

const char* Verb(const Access& access) { return access.write ? "writes " : "reads "; }

} // namespace

Core& Enter(const char* name)
{
    if (running == nullptr) {
        std::fprintf(stderr, "kukri: %s is device code, and was called outside a kernel\n", name);
        std::exit(2);
    }
    running->call = name;
    return *running;
}

Core::Core(Grid& owner, Block& parent, CoreId identity) : grid(owner), block(parent), id(identity)
{
    if (spareHardware.empty()) spareHardware.push_back(std::make_unique<Hardware>());
    hardware_ = std::move(spareHardware.back());
    spareHardware.pop_back();
    hardware_->buffers.Reset();
    hardware_->fiber.Prepare(&Core::Main);
}

Core::~Core() { spareHardware.push_back(std::move(hardware_)); }

void Core::Main()
{
    Core& core = *running;
    try {
        core.grid.RunKernel();
        core.finished_ = true;
    } catch (const std::exception& error) {
        core.fault = Finding{Problem::Parameter, core.Here(Concat("an exception left the kernel: ", error.what())), {}};
    }
}

void Core::Run()
{
    running = this;
    hardware_->fiber.Resume();
    running = nullptr;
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

Remark Core::Here(const std::string& text) const
{
    return {CaptureStack(hardware_->fiber.StackTop()), Concat(call, ": ", text, " (", id, ")")};
}

void Core::CheckMemory(const char* role, const Operand& operand, std::initializer_list<Memory> allowed)
{
    if (std::find(allowed.begin(), allowed.end(), operand.memory) != allowed.end()) return;
    Fail(Problem::Parameter, role, " is in ", operand.memory, "; it must be in ", Alternatives(allowed));
}

void Core::CheckType(const char* role, const Operand& operand, std::initializer_list<Type> allowed)
{
    if (std::find(allowed.begin(), allowed.end(), operand.type) != allowed.end()) return;
    Fail(Problem::Parameter, role, " cannot hold ", operand.type, " here; it must hold ", Alternatives(allowed));
}

Instruction& Core::Begin(pipe_t pipe, Instruction::Kind kind)
{
    instruction_.name = call;
    instruction_.kind = kind;
    instruction_.pipe = pipe;
    instruction_.unitFlag = 0;
    instruction_.accesses.clear();
    return instruction_;
}

void Core::Issue()
{
    for (const Access& access : instruction_.accesses) {
        if (const uint64_t excess = access.operand.address % access.alignment; excess != 0) {
            Fail(Problem::Alignment, access.role, " starts ", excess, " bytes past a boundary in ",
                 access.operand.memory, "; it must be aligned to ", access.alignment, " bytes");
        }
    }
    for (const Access& access : instruction_.accesses) {
        access.operand.memory == Memory::GM ? CheckGlobalBounds(access) : CheckLocalBounds(access);
    }
    if (Observer* observer = grid.observer) {
        instruction_.stack = CaptureStack(hardware_->fiber.StackTop());
        observer->OnInstruction(id, instruction_);
    }
}

void Core::CheckGlobalBounds(const Access& access)
{
    const Operand& operand = access.operand;
    if (!recent_.Contains(operand.anchor)) {
        recent_ = FindAllocation(operand.anchor).value_or(Allocation{});
        if (recent_.reserved == 0) {
            Fail(Problem::Bounds, access.role,
                 operand.anchor == 0 ? " is a null pointer"
                                     : " is not device memory: it was freed, or never came from aclrtMalloc");
        }
    }
    const auto start = static_cast<int64_t>(operand.address - recent_.address);
    const int64_t begin = start + access.footprint.Begin();
    const int64_t end = start + access.footprint.End();
    if (begin < 0)
        Fail(Problem::Bounds, Verb(access), access.role, " from ", -begin, " bytes before its GM allocation");
    if (end > static_cast<int64_t>(recent_.reserved)) {
        Fail(Problem::Bounds, Verb(access), access.role, " up to ", end - recent_.bytes,
             " bytes past its GM allocation of ", recent_.bytes, " bytes");
    }
}

void Core::CheckLocalBounds(const Access& access)
{
    const Operand& operand = access.operand;
    const auto address = static_cast<int64_t>(operand.address);
    const int64_t limit = std::min(static_cast<int64_t>(operand.anchor), CapacityOf(operand.memory));
    const int64_t end = address + access.footprint.End();
    if (address + access.footprint.Begin() < 0)
        Fail(Problem::Bounds, Verb(access), access.role, " before the start of ", operand.memory);
    if (end > limit) {
        Fail(Problem::Bounds, Verb(access), access.role, " up to ", end - limit, " bytes past its tensor, which has ",
             std::max<int64_t>(limit - address, 0), " bytes at address ", address, " of ", operand.memory);
    }
    hardware_->buffers.Touch(operand.memory, end);
}

char* Core::Expose(const Operand& operand)
{
    hardware_->buffers.Touch(operand.memory, CapacityOf(operand.memory));
    return Data(operand);
}

char* Core::Data(const Operand& operand) const
{
    if (operand.memory == Memory::GM) return reinterpret_cast<char*>(operand.address);
    return hardware_->buffers.Base(operand.memory) + operand.address;
}

} // namespace kukri::sim
