#include "runtime/grid.hpp"

#include <algorithm>

#include "kukri/sim/chip.hpp"
#include "kukri/simd/threads.hpp"

namespace kukri::sim {

Grid::Grid(const LaunchConfig& launch, void (*entry)(const void*), const void* arguments)
    : config(launch),
      entry_(entry),
      arguments_(arguments),
      maxResident_(launch.type.cubeCores > 0 ? CurrentChip().cubeCores : CurrentChip().vectorCores)
{
}

std::optional<Finding> Grid::Run()
{
    const auto threads = std::min({static_cast<uint32_t>(simd::NumThreads()), config.blocks, maxResident_});
    simd::Parallel(static_cast<int>(threads), [this](int /*worker*/) { Work(); });
    return std::move(fault_);
}

void Grid::Work()
{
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
            if (!fault_ && !resident_.empty()) fault_ = DescribeDeadlock();
            over_ = true;
            changed_.notify_all();
        } else {
            changed_.wait(lock);
        }
    }
}

/// A new block starts only when this thread has nothing else to run, so most kernels keep one set of buffers hot.
Core* Grid::NextCore(std::list<Block>& own)
{
    for (Block& block : own) {
        for (Core& core : block.cores) {
            if (core.Runnable()) return &core;
        }
    }
    if (fault_ || started_ == config.blocks || resident_.size() == maxResident_) return nullptr;
    Block& block = own.emplace_back();
    if (config.type.cubeCores > 0) block.cores.emplace_back(*this, block, CoreId{started_, true, 0});
    for (int i = 0; i < config.type.vectorCores; ++i) {
        block.cores.emplace_back(*this, block, CoreId{started_, false, static_cast<uint8_t>(i)});
    }
    ++started_;
    resident_.push_back(&block);
    return &block.cores.front();
}

void Grid::Retire(std::list<Block>& own, Core& core)
{
    if (core.fault) {
        const uint32_t rank = core.id.block * 3 + (core.id.cube ? 0 : 1 + core.id.subBlock);
        if (!fault_ || rank < faultRank_) {
            fault_ = core.fault;
            faultRank_ = rank;
        }
    }
    const Block* block = &core.block;
    if (!std::all_of(block->cores.begin(), block->cores.end(), std::mem_fn(&Core::Finished))) return;
    resident_.erase(std::find(resident_.begin(), resident_.end(), block));
    own.remove_if([&](const Block& other) { return &other == block; });
    changed_.notify_all();
}

bool Grid::Stuck() const
{
    return busyThreads_ == 0 && std::none_of(resident_.begin(), resident_.end(), [](const Block* block) {
               return std::any_of(block->cores.begin(), block->cores.end(), std::mem_fn(&Core::Runnable));
           });
}

Finding Grid::DescribeDeadlock() const
{
    std::vector<Remark> waits;
    for (const Block* block : resident_) {
        for (const Core& core : block->cores) {
            if (!core.waiting) continue;
            const CallStack& stack = core.waiting->stack;
            const auto samePlace = [&](const Remark& other) {
                return std::equal(stack.frames.begin(), stack.frames.begin() + stack.depth, other.stack.frames.begin(),
                                  other.stack.frames.begin() + other.stack.depth);
            };
            if (std::none_of(waits.begin(), waits.end(), samePlace)) waits.push_back(*core.waiting);
        }
    }
    if (started_ < config.blocks) {
        waits[0].text += Concat("; only ", maxResident_, " of the ", config.blocks, " blocks fit on the chip at once");
    }
    return {Problem::Deadlock, waits[0], {waits.begin() + 1, waits.end()}};
}

} // namespace kukri::sim
