#include "runtime/grid.hpp"

#include <algorithm>

#include "check/core_checker.hpp"
#include "kukri/simd/threads.hpp"
#include "runtime/crash.hpp"
#include "source_lines.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {

Grid::Grid(const LaunchConfig& launch, const Program& kernel, LaunchChecker* launchChecker,
           timing::Recording* launchRecording)
    : config(launch),
      program(kernel),
      checker(launchChecker),
      recording(launchRecording),
      maxResident_(launch.type.cubeCores > 0 ? chip.cubeCores : chip.vectorCores)
{
}

std::vector<Finding> Grid::Run()
{
    // The copies of a block-local variable take turns at one address.
    const bool serial = checker != nullptr || recording != nullptr || program.blockLocals != program.blockLocalsEnd;
    const auto threads =
        serial ? 1 : std::min({static_cast<uint32_t>(simd::NumThreads()), config.blocks, maxResident_});
    simd::Parallel(static_cast<int>(threads), [this](int /*worker*/) { Work(); });

    std::vector<Finding> faults;
    for (auto& [core, fault] : faults_) faults.push_back(std::move(fault));
    // Which of the later blocks got to run depends on the threads.
    if (!serial && !faults.empty()) faults.resize(1);
    return faults;
}

std::string Grid::NameOf(const Allocation& allocation) const
{
    std::vector<std::string> names;
    for (const Program::Pointer& pointer : program.pointers) {
        if (allocation.Contains(pointer.address)) names.push_back(pointer.name);
    }
    return names.empty() ? "" : Concat(" (kernel argument ", Alternatives(names), ')');
}

void Grid::Work()
{
    const CrashGuard guard(program.timeout);
    std::list<Block> own;
    std::unique_lock lock(mutex_);
    while (!over_) {
        if (Core* core = NextCore(own)) {
            ++busyThreads_;
            lock.unlock();
            core->Run();
            lock.lock();
            --busyThreads_;
            Retire(own, *core);
        } else if (Stuck()) {
            DescribeWaits();
            over_ = true;
            changed_.notify_all();
        } else {
            changed_.wait(lock);
        }
    }
}

/// After a fault, a core that polls might never see what it waits for.
bool Grid::CanRun(const Core& core) const
{
    return !halted_ && core.Runnable() && (faults_.empty() || core.yieldedAt == 0);
}

/// A new block starts only when this thread has nothing else to run, so most kernels keep one set of buffers hot.
Core* Grid::NextCore(std::list<Block>& own)
{
    Core* yielded = nullptr;
    for (Block& block : own) {
        for (Core& core : block.cores) {
            if (!CanRun(core)) continue;
            if (core.yieldedAt == 0) return &core;
            if (yielded == nullptr || core.yieldedAt < yielded->yieldedAt) yielded = &core;
        }
    }
    // The checker goes on after a fault, since other blocks may stop at other lines.
    const bool stopped = halted_ || (!faults_.empty() && checker == nullptr);
    return stopped || started_ == config.blocks || resident_.size() == maxResident_ ? yielded : StartBlock(own);
}

Core* Grid::StartBlock(std::list<Block>& own)
{
    Block& block = own.emplace_back();
    if (config.type.cubeCores > 0)
        block.cores.emplace_back(*this, block, CoreId{started_, true, 0, generation.Has(Feature::CoupledCore)});
    for (int i = 0; i < config.type.vectorCores; ++i) {
        block.cores.emplace_back(*this, block, CoreId{started_, false, static_cast<uint8_t>(i)});
    }
    ++started_;
    resident_.push_back(&block);
    return &block.cores.front();
}

void Grid::Retire(std::list<Block>& own, Core& core)
{
    if (core.fault) faults_.emplace(core.id.Index(), *core.fault);
    halted_ |= core.stopsLaunch;
    Block* block = &core.block;
    if (!std::all_of(block->cores.begin(), block->cores.end(), std::mem_fn(&Core::Finished))) return;
    for (Core& done : block->cores) {
        if (done.checker != nullptr) done.checker->OnExit();
        if (done.recorder != nullptr) done.recorder->OnExit();
    }
    resident_.erase(std::find(resident_.begin(), resident_.end(), block));
    own.remove_if([&](const Block& other) { return &other == block; });
    changed_.notify_all();
}

bool Grid::Stuck() const
{
    return busyThreads_ == 0 && std::none_of(resident_.begin(), resident_.end(), [&](const Block* block) {
               return std::any_of(block->cores.begin(), block->cores.end(),
                                  [&](const Core& core) { return CanRun(core); });
           });
}

/// Adds every distinct place at which a core waits to the deadlock, or makes one of them.
void Grid::DescribeWaits()
{
    std::map<uint32_t, const Remark*> waits;
    for (const Block* block : resident_) {
        for (const Core& core : block->cores) {
            if (core.waiting && !core.Runnable()) waits[core.id.Index()] = &*core.waiting;
        }
    }
    if (waits.empty()) return;
    if (faults_.empty()) {
        Finding deadlock{Severity::Error, Problem::Deadlock, *waits.begin()->second};
        if (started_ < config.blocks) {
            deadlock.what.text +=
                Concat("; only ", maxResident_, " of the ", config.blocks, " blocks fit on the chip at once");
        }
        faults_.emplace(0, deadlock);
    }
    Finding& first = faults_.begin()->second;
    if (first.problem != Problem::Deadlock) return;
    std::vector<uint64_t> places{Hash(first.what.stack)};
    for (const auto& [core, wait] : waits) {
        if (std::find(places.begin(), places.end(), Hash(wait->stack)) != places.end()) continue;
        places.push_back(Hash(wait->stack));
        first.notes.push_back(*wait);
    }
}

} // namespace kukri::sim
