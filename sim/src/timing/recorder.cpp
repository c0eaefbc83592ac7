#include "timing/recorder.hpp"

#include "runtime/grid.hpp"
#include "timing/costs.hpp"

namespace kukri::sim::timing {
namespace {

using Kind = Instruction::Kind;

constexpr int64_t kMostSteps = 100000000; // at 8 to 16 bytes each

class Digest {
public:
    explicit Digest(uint64_t seed) : value_(seed) {}

    /// The products are independent, so a long list costs little more than a short one.
    template <class... Values>
    Digest& Add(Values... values)
    {
        uint64_t sum = 0;
        uint64_t factor = 0xD6E8FEB86659FD93U;
        ((sum += static_cast<uint64_t>(values) * (factor *= 0xFF51AFD7ED558CCDU)), ...);
        value_ = (value_ ^ sum) * 0x9E3779B97F4A7C15U;
        value_ ^= value_ >> 32;
        return *this;
    }

    uint64_t Value() const { return value_; }

private:
    uint64_t value_;
};

/// Covers all that the instruction's shape depends on.
uint64_t KeyOf(const Instruction& instruction, bool cube)
{
    Digest digest(Hash(instruction.stack));
    digest.Add(cube, instruction.kind, instruction.pipe, instruction.atomic);
    if (instruction.kind != Kind::Work) return digest.Add(instruction.otherPipe, instruction.flagId).Value();
    const Effort& effort = instruction.effort;
    digest.Add(reinterpret_cast<uintptr_t>(instruction.name), effort.repeats, effort.patchRows, effort.scaleBytes,
               effort.product.m, effort.product.n, effort.product.k, effort.product.hf32);
    for (int i = 0; i < effort.sweepCount; ++i)
        digest.Add(effort.sweeps[i].address, effort.sweeps[i].blockStride, effort.sweeps[i].repeatStride);
    for (const Access& access : instruction.accesses) {
        const auto& [bytes, loops, offset] = access.footprint;
        digest.Add(access.operand.memory, access.operand.bypass, access.write, bytes, offset, loops[0].count,
                   loops[0].stride, loops[1].count, loops[1].stride, loops[2].count, loops[2].stride);
    }
    return digest.Value();
}

} // namespace

Recorder::Recorder(Core& core, Recording& recording)
    : timing(recording.chip.timing),
      core_(core),
      recording_(recording),
      trace_(recording.trace),
      own_(trace_.cores[core.id.Index()]),
      coldCode_(core.id.block <
                (core.grid.config.type.cubeCores > 0 ? recording.chip.cubeCores : recording.chip.vectorCores))
{
    if (recording.known != nullptr) known_ = std::make_unique<KnownValues>(*recording.known);
}

bool Recorder::OnInstruction(const Instruction& instruction)
{
    if (!countsBlocks_) scalar_ += timing.scalar.unseenCode;
    if (instruction.timed) Add(instruction);
    if (known_ == nullptr || instruction.kind != Kind::Work) return true;
    for (const Access& access : instruction.accesses) {
        if (instruction.pipe == PIPE_S && !access.write && !known_->Has(access)) NeedData();
    }
    const bool admitted = known_->Admit(instruction);
    for (const Access& access : instruction.accesses) {
        if (access.write && access.operand.holder != 0)
            core_.HolderOf(access.operand).recorder->known_->Set(access, admitted);
    }
    return admitted;
}

void Recorder::Add(const Instruction& instruction)
{
    if (instruction.kind == Kind::Work && instruction.pipe == PIPE_S && !instruction.accesses.empty())
        return AddScalarAccess(instruction, instruction.accesses[0]);
    scalar_ += timing.scalar.issue;
    const uint32_t id = ShapeIdOf(instruction);
    if (instruction.kind == Kind::Work) return AddWork(instruction, id);
    if (instruction.pipe == PIPE_ALL) pendingUses_.clear();
    if (instruction.kind == Kind::WaitFlag && instruction.pipe == PIPE_S) Forget(instruction.otherPipe);
    if (instruction.kind == Kind::CrossCoreSet) sent_ = recording_.NewSignal();
    Signal* const signal = instruction.kind == Kind::CrossCoreWait ? std::exchange(expected_, nullptr) : sent_;
    if (instruction.kind != Kind::CrossCoreWait || signal != nullptr) Push(id, reinterpret_cast<uint64_t>(signal));
}

void Recorder::OnExit()
{
    Imply(Shape::Kind::Barrier, PIPE_ALL, LineOf("", {}, PIPE_S), nullptr, 0);
    own_.steps.shrink_to_fit();
}

void Recorder::AddWork(const Instruction& instruction, uint32_t id)
{
    const Shape& shape = trace_.shapes[id];
    NoteBuffers(instruction, trace_.lines[shape.line]);
    if (instruction.unitFlag != 0) PassUnitFlags(instruction, shape, true);
    if (const Access* global = instruction.Global()) {
        const uint64_t begin = global->operand.address + global->footprint.Begin();
        const int64_t extent = global->footprint.End() - global->footprint.Begin();
        if (!global->write && extent <= kLargestPoll) AwaitPublished(begin, begin + extent, shape.pipe, shape.line);
        // A card's allocations start on a line, and lie where they lay in the last run.
        const Allocation* allocation = AllocationAt(begin);
        Push(id, global->operand.address + (allocation != nullptr ? allocation->physical - allocation->address : 0));
        if (global->write && extent <= kLargestSignal) Publish(begin, begin + extent, shape.pipe, shape.line);
    } else {
        Push(id, 0);
    }
    if (instruction.unitFlag == 3) PassUnitFlags(instruction, shape, false);
}

void Recorder::NoteBuffers(const Instruction& instruction, Line& line)
{
    constexpr size_t kRemembered = 16;
    const bool loads = instruction.pipe == PIPE_MTE2;
    if (loads && std::exchange(computed_, false)) ++round_;
    computed_ |= !loads;
    for (const Access& access : instruction.accesses) {
        const Memory memory = access.operand.memory;
        if (memory == Memory::GM || (!access.write && memory != Memory::UB)) continue;
        const auto address = static_cast<int64_t>(access.operand.address);
        const int64_t end = address + access.footprint.End();
        int64_t& peak = trace_.peakBytes[static_cast<int>(memory)];
        peak = std::max(peak, end);
        if (loads && std::exchange(loadedInRound_[address << 3 | static_cast<int>(memory)], round_ + 1) == round_ &&
            round_ > 1)
            line.reloadedBytes += access.footprint.Size();
        if (memory != Memory::UB || access.operand.holder != 0) continue;
        if (pendingUses_.size() == kRemembered) pendingUses_.erase(pendingUses_.begin());
        pendingUses_.push_back({address + access.footprint.Begin(), end, instruction.pipe, access.write});
    }
}

/// The two pipes follow each other fractal by fractal: a store may start with the multiply before it, and the next
/// multiply may end with that store.
void Recorder::PassUnitFlags(const Instruction& instruction, const Shape& shape, bool before)
{
    const Access& sums = *std::find_if(instruction.accesses.begin(), instruction.accesses.end(),
                                       [](const Access& access) { return access.operand.memory == Memory::L0C; });
    const auto begin = static_cast<int64_t>(sums.operand.address);
    const int64_t end = begin + sums.footprint.End();
    const bool multiplies = shape.pipe == PIPE_M;
    if (!before) {
        unitFlags_.push_back({begin, end, shape.pipe, recording_.NewSignal()});
        return Imply(Shape::Kind::Raise, shape.pipe, shape.line, unitFlags_.back().signal,
                     multiplies ? -shape.occupancy : -recording_.chip.CyclesIn(timing.global.hitNs));
    }
    for (auto flag = unitFlags_.begin(); flag != unitFlags_.end();) {
        const bool meets = flag->pipe != shape.pipe && flag->begin < end && begin < flag->end;
        if (meets) Imply(Shape::Kind::Await, shape.pipe, shape.line, flag->signal, multiplies ? -shape.occupancy : 0);
        flag = meets ? unitFlags_.erase(flag) : flag + 1;
    }
}

void Recorder::Publish(uint64_t begin, uint64_t end, pipe_t pipe, uint32_t line)
{
    const LaunchConfig& config = core_.grid.config;
    if (config.blocks * (config.type.cubeCores + config.type.vectorCores) == 1) return;
    Signal* const signal = recording_.NewSignal();
    recording_.published[begin] = {end, core_.id.Index(), signal};
    Imply(Shape::Kind::Raise, pipe, line, signal, 0);
}

/// The read has seen these stores, so it cannot come before them, however few times it had to poll here.
void Recorder::AwaitPublished(uint64_t begin, uint64_t end, pipe_t pipe, uint32_t line)
{
    const auto& published = recording_.published;
    for (auto at = published.upper_bound(begin - kLargestSignal); at != published.end() && at->first < end; ++at) {
        const Recording::Published& store = at->second;
        if (store.end > begin && store.core != core_.id.Index() && awaited_.insert(store.signal).second)
            Imply(Shape::Kind::Await, pipe, line, store.signal, 0);
    }
}

uint32_t Recorder::LineOf(const char* call, const CallStack& stack, pipe_t pipe)
{
    const auto [found, fresh] =
        recording_.lineIds.try_emplace(Digest(Hash(stack)).Add(core_.id.cube, pipe).Value(), trace_.lines.size());
    if (fresh)
        trace_.lines.push_back({stack.depth == 0 ? kNoSite : trace_.sites.Intern(call, stack), core_.id.cube, pipe});
    return found->second;
}

uint32_t Recorder::ShapeIdOf(const Instruction& instruction)
{
    const auto [found, fresh] =
        recording_.shapeIds.try_emplace(KeyOf(instruction, core_.id.cube), trace_.shapes.size());
    if (fresh) {
        const uint32_t line =
            LineOf(instruction.name, instruction.stack, instruction.pipe == PIPE_ALL ? PIPE_S : instruction.pipe);
        trace_.shapes.emplace_back(ShapeOf(instruction, core_.id.cube, recording_.chip)).line = line;
    }
    return found->second;
}

void Recorder::Imply(Shape::Kind kind, pipe_t pipe, uint32_t line, Signal* signal, double latency, pipe_t other)
{
    const auto [found, fresh] = recording_.shapeIds.try_emplace(
        Digest(line).Add(kind, pipe, other, BitsOf(latency)).Value(), trace_.shapes.size());
    if (fresh) {
        Shape& shape = trace_.shapes.emplace_back();
        std::tie(shape.kind, shape.pipe, shape.otherPipe, shape.line, shape.latency) =
            std::tie(kind, pipe, other, line, latency);
        shape.flag = kCompilersFlag;
        shape.implied = true;
    }
    Push(found->second, reinterpret_cast<uint64_t>(signal));
}

void Recorder::Push(uint32_t shape, uint64_t operand)
{
    if (++recording_.steps == kMostSteps) {
        core_.stopsLaunch = true;
        core_.Fail(Problem::Capacity, "the kernel has issued ", kMostSteps,
                   " instructions, all that the timing model holds; if it does end, profile a smaller problem");
    }
    own_.steps.push_back({shape, static_cast<float>(std::exchange(scalar_, 0))});
    if (trace_.shapes[shape].HasOperand()) own_.operands.push_back(operand);
}

const Allocation* Recorder::AllocationAt(uint64_t address)
{
    for (const Allocation& allocation : allocations_) {
        if (allocation.Contains(address)) return &allocation;
    }
    const std::optional<Allocation> found = FindAllocation(address);
    return found ? &(allocations_[lookups_++ % allocations_.size()] = *found) : nullptr;
}

} // namespace kukri::sim::timing
