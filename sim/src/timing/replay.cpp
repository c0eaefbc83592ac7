#include "timing/replay.hpp"

#include <functional>
#include <queue>
#include <stdexcept>

#include "kukri/sim/interrupt.hpp"
#include "timing/requests.hpp"

namespace kukri::sim::timing {
namespace {

using Kind = Shape::Kind;

struct Entry {
    const Shape* shape = nullptr;
    double time = 0; ///< of its issue, and then of its leaving the queue
    uint64_t operand = 0;
};

struct Pipe {
    Entry& At(uint64_t index) { return queue[index & (queue.size() - 1)]; }
    bool Idle() const { return head == tail; }

    std::vector<Entry> queue;
    uint64_t head = 0, tail = 0;
    double free = 0;      ///< when it can start another instruction
    double done = 0;      ///< when all that it has started is complete
    bool blocked = false; ///< on memory or a signal, either of which will wake it

    // The transfer at the head of the queue.
    Requests requests;
    Batch batch;
    double started = 0, answered = 0;
    std::deque<std::pair<double, int>> inFlight; ///< when so many requests are answered
    int outstanding = 0;
};

/// The times of the sets that no wait has taken.
struct Flag {
    std::vector<double> sets;
    size_t taken = 0;
};

struct Core {
    Flag& FlagOf(pipe_t from, pipe_t to, int id) { return flags[(from * kPipeCount + to) * kFlagIds + id]; }

    uint32_t index;
    CoreTimes& times;
    std::array<Pipe, kPipeCount> pipes = {};
    std::vector<Flag> flags = std::vector<Flag>(kPipeCount * kPipeCount * kFlagIds);
    const Step *step = nullptr, *lastStep = nullptr;
    const uint64_t* operand = nullptr;
    double started = 0, now = 0, busySince = 0; ///< the last two are the scalar unit's
    bool charged = false;                       ///< `now` includes the next step's scalar time
    bool running = false;
};

class Simulation {
public:
    Simulation(Trace& trace, const LaunchConfig& config, const Chip& chip, L2Cache& l2, std::optional<size_t> spans)
        : trace_(trace),
          config_(config),
          chip_(chip),
          timing_(chip.timing),
          memory_(chip, l2),
          depth_(static_cast<uint64_t>(timing_.scalar.queueDepth)),
          perSlot_(config.type.cubeCores + config.type.vectorCores)
    {
        const uint32_t slots = std::min(config.blocks, config.type.cubeCores > 0 ? chip.cubeCores : chip.vectorCores);
        for (uint32_t i = 0; i < slots * perSlot_; ++i) {
            const int slot = i / perSlot_;
            const int vector = static_cast<int>(i % perSlot_) - config.type.cubeCores;
            CoreTimes& times = result_.cores.emplace_back(
                CoreTimes{vector < 0, vector < 0 ? slot : slot * config.type.vectorCores + vector});
            // Half of the spans go to the first block, so that one can be followed for long.
            if (spans)
                times.lanes.assign(kPipeCount, LaneHistory(*spans / 2 / (4 * perSlot_) / (slot == 0 ? 1 : slots)));
        }
        for (CoreTimes& times : result_.cores) {
            Core& core = cores_.emplace_back(Core{static_cast<uint32_t>(cores_.size()), times});
            for (Pipe& pipe : core.pipes) pipe.queue.resize(uint64_t{2} << (63 - __builtin_clzll(depth_)));
        }
        for (uint32_t slot = 0; slot < slots; ++slot) events_.push({0, slot * perSlot_, PIPE_ALL});
    }

    Replayed Run()
    {
        while (!events_.empty()) {
            if (InterruptScope::Requested()) return std::move(result_);
            const Event event = events_.top();
            events_.pop();
            Core& core = cores_[event.core];
            event.pipe == PIPE_ALL ? StartBlock(event.core, event.time) : Stream(core, event.pipe, event.time);
            while (!woken_.empty()) {
                Core& next = cores_[woken_.back()];
                woken_.pop_back();
                Advance(next);
            }
        }
        if (std::any_of(cores_.begin(), cores_.end(), std::mem_fn(&Core::running)))
            throw std::logic_error("the timing model cannot finish a kernel that has run");
        result_.cycles += chip_.CyclesIn(timing_.launch.taskUs * 1e3);
        result_.traffic = memory_.traffic;
        return std::move(result_);
    }

private:
    /// A pipe's next requests are ready, or with PIPE_ALL, the cores from this one on can take a block.
    struct Event {
        bool operator<(const Event& other) const
        {
            return std::tie(time, core, pipe) > std::tie(other.time, other.core, other.pipe);
        }

        double time;
        uint32_t core;
        pipe_t pipe;
    };

    void StartBlock(uint32_t first, double time)
    {
        if (nextBlock_ == config_.blocks) return;
        time = std::max(time, dispatcherFree_);
        dispatcherFree_ = time + chip_.CyclesIn(timing_.launch.dispatchUs * 1e3);
        for (uint32_t i = 0; i < perSlot_; ++i) {
            Core& core = cores_[first + i];
            const CoreTrace& own =
                trace_.cores[CoreId{nextBlock_, core.times.cube, static_cast<uint8_t>(i - config_.type.cubeCores)}
                                 .Index()];
            core.step = own.steps.data();
            core.lastStep = core.step + own.steps.size();
            core.operand = own.operands.data();
            core.started = core.busySince = time;
            core.now = time + chip_.CyclesIn(timing_.launch.blockStartUs * 1e3);
            core.running = true;
            woken_.push_back(core.index);
        }
        ++nextBlock_;
    }

    void FinishCore(Core& core)
    {
        HoldScalar(core, core.now);
        core.running = false;
        core.times.active += core.now - core.started;
        for (Flag& flag : core.flags) {
            flag.sets.clear();
            flag.taken = 0;
        }
        const uint32_t first = core.index / perSlot_ * perSlot_;
        double end = 0;
        for (uint32_t i = first; i < first + perSlot_; ++i) {
            if (cores_[i].running) return;
            end = std::max(end, cores_[i].now);
        }
        result_.cycles = std::max(result_.cycles, end);
        events_.push({end, first, PIPE_ALL});
    }

    void Advance(Core& core)
    {
        for (bool moved = true; moved && core.running;) {
            moved = false;
            while (core.step != core.lastStep && Issue(core)) moved = true;
            for (int pipe = 0; pipe < kPipeCount; ++pipe) {
                while (!core.pipes[pipe].Idle() && !core.pipes[pipe].blocked &&
                       Execute(core, static_cast<pipe_t>(pipe)))
                    moved = true;
            }
            if (core.step == core.lastStep) FinishCore(core); // the last step is a full barrier
        }
    }

    /// The scalar unit's next step. Returns false if it must wait.
    bool Issue(Core& core)
    {
        const Pipe& own = core.pipes[PIPE_S];
        if (!own.Idle()) return false;
        if (const double resumes = std::max(own.free, own.done); resumes > core.now)
            core.now = core.busySince = resumes;
        if (!std::exchange(core.charged, true)) core.now += core.step->scalar;
        const Shape& shape = trace_.shapes[core.step->shape];
        if (shape.pipe == PIPE_ALL) {
            if (!AwaitAllPipes(core, shape)) return false;
        } else {
            Pipe& pipe = core.pipes[shape.pipe];
            if (pipe.tail - pipe.head == depth_) return false;
            const double room = pipe.At(pipe.tail - depth_).time;
            if (room > core.now || shape.pipe == PIPE_S) HoldScalar(core, room);
            pipe.At(pipe.tail++) = {&shape, core.now, shape.HasOperand() ? *core.operand++ : 0};
        }
        Line& line = trace_.lines[shape.line];
        line.count += shape.implied ? 0 : 1;
        line.conflicts += shape.conflicts;
        result_.flops += shape.flops;
        result_.cubeCycles += shape.cubeCycles;
        result_.vectorOperations += shape.vectorOperations;
        ++core.step;
        core.charged = false;
        return true;
    }

    bool AwaitAllPipes(Core& core, const Shape& shape)
    {
        if (!std::all_of(core.pipes.begin(), core.pipes.end(), std::mem_fn(&Pipe::Idle))) return false;
        const auto end = [](const Pipe& pipe) { return std::max(pipe.free, pipe.done); };
        auto* last =
            std::max_element(core.pipes.begin(), core.pipes.end(), [&](auto& a, auto& b) { return end(a) < end(b); });
        const double from = core.now;
        HoldScalar(core, end(*last));
        NoteStall(core, PIPE_S, shape, from, core.now, LaneOf(core, last - core.pipes.begin()), false);
        return true;
    }

    /// Ends a stretch of scalar work.
    void HoldScalar(Core& core, double until)
    {
        core.times.busy[PIPE_S] += core.now - core.busySince;
        if (!core.times.lanes.empty()) core.times.lanes[PIPE_S].Add({core.busySince, core.now, -1, -1, false});
        core.times.stall[PIPE_S] += std::max(0.0, until - core.now);
        core.now = core.busySince = std::max(core.now, until);
    }

    /// The instruction at the head of a pipe's queue. Returns false if it cannot leave yet.
    bool Execute(Core& core, pipe_t id)
    {
        Pipe& pipe = core.pipes[id];
        Entry& entry = pipe.At(pipe.head);
        const Shape& shape = *entry.shape;
        const double start = std::max(entry.time, pipe.free);
        const double drained = std::max(start, pipe.done);
        const auto hold = [&](double until, int lane) {
            NoteStall(core, id, shape, drained, until, lane, true);
            pipe.free = std::max(start, until);
        };
        pipe.free = start;
        switch (shape.kind) {
            case Kind::Work:
                pipe.free += shape.occupancy;
                Complete(core, id, shape, start, pipe.free + shape.latency);
                break;
            case Kind::Transfer:
                pipe.blocked = true;
                pipe.started = pipe.answered = start;
                pipe.requests.Start(shape.transfer, entry.operand);
                Prepare(core, id);
                return false;
            case Kind::Set: core.FlagOf(id, shape.otherPipe, shape.flag).sets.push_back(drained + shape.latency); break;
            case Kind::Wait: {
                Flag& flag = core.FlagOf(shape.otherPipe, id, shape.flag);
                if (flag.sets.empty()) return false;
                hold(flag.sets[flag.taken], LaneOf(core, shape.otherPipe));
                if (++flag.taken == flag.sets.size()) flag.sets.clear(), flag.taken = 0;
                break;
            }
            case Kind::Barrier: pipe.free = drained; break;
            case Kind::Raise:
                Raise(*reinterpret_cast<Signal*>(entry.operand), drained + shape.latency, LaneOf(core, id));
                break;
            case Kind::Await: {
                Signal& signal = *reinterpret_cast<Signal*>(entry.operand);
                pipe.blocked = signal.senders > 0;
                if (pipe.blocked) return signal.waiters.push_back(LaneOf(core, id)), false;
                hold(signal.time + shape.latency, signal.lane);
            }
        }
        entry.time = shape.kind == Kind::Work ? start : pipe.free;
        ++pipe.head;
        return true;
    }

    void Raise(Signal& own, double time, int lane)
    {
        Signal& signal = own.joint != nullptr ? *own.joint : own;
        if (time >= signal.time) std::tie(signal.time, signal.lane) = std::tie(time, lane);
        if (--signal.senders > 0) return;
        for (const uint32_t waiter : std::exchange(signal.waiters, {}))
            Wake(cores_[waiter / kPipeCount], waiter % kPipeCount);
    }

    void Wake(Core& core, size_t pipe)
    {
        core.pipes[pipe].blocked = false;
        woken_.push_back(core.index);
    }

    /// Schedules the transfer's next requests for when the pipe may have that many more in flight, or completes it.
    void Prepare(Core& core, pipe_t id)
    {
        Pipe& pipe = core.pipes[id];
        Entry& entry = pipe.At(pipe.head);
        const auto& global = timing_.global;
        const auto window = static_cast<int>(core.times.cube ? global.cubeRequests : global.vectorRequests);
        pipe.requests.Take(pipe.batch, std::min(window, Batch::kCapacity), global.lineBytes, global.splitBytes,
                           trace_.lines[entry.shape->line]);
        if (pipe.batch.count == 0) {
            pipe.free = std::max(pipe.free, pipe.started + entry.shape->occupancy);
            Complete(core, id, *entry.shape, pipe.started, std::max(pipe.answered, pipe.free));
            entry.time = pipe.started;
            ++pipe.head;
            return Wake(core, id);
        }
        for (pipe.outstanding += pipe.batch.count; pipe.outstanding > window; pipe.inFlight.pop_front()) {
            pipe.free = std::max(pipe.free, pipe.inFlight.front().first);
            pipe.outstanding -= pipe.inFlight.front().second;
        }
        events_.push({pipe.free, core.index, id});
    }

    void Stream(Core& core, pipe_t id, double now)
    {
        Pipe& pipe = core.pipes[id];
        const Shape& shape = *pipe.At(pipe.head).shape;
        Line& line = trace_.lines[shape.line];
        line.bytes += pipe.batch.bytes;
        pipe.free = now + std::max<double>(pipe.batch.count, pipe.batch.bytes / shape.transfer.rate);
        const double answered = memory_.Serve(now, pipe.free, pipe.batch, shape.transfer, core.index, line);
        pipe.inFlight.emplace_back(answered, pipe.batch.count);
        pipe.answered = std::max(pipe.answered, answered);
        Prepare(core, id);
    }

    /// Instructions that overlap count once.
    void Complete(Core& core, pipe_t id, const Shape& shape, double start, double end)
    {
        Pipe& pipe = core.pipes[id];
        start = std::max(start, pipe.done);
        if (end <= start) return;
        pipe.done = end;
        core.times.busy[id] += end - start;
        trace_.lines[shape.line].busy += end - start;
        if (!core.times.lanes.empty())
            core.times.lanes[id].Add({start, end, static_cast<int32_t>(shape.line), -1, false});
    }

    void NoteStall(Core& core, pipe_t id, const Shape& shape, double start, double end, int heldBy, bool countsForPipe)
    {
        if (end <= start) return;
        if (countsForPipe) core.times.stall[id] += end - start;
        trace_.lines[shape.line].stall += end - start;
        if (!core.times.lanes.empty())
            core.times.lanes[id].Add({start, end, static_cast<int32_t>(shape.line), heldBy, true});
    }

    static int LaneOf(const Core& core, int64_t pipe) { return core.index * kPipeCount + pipe; }

    Trace& trace_;
    const LaunchConfig& config_;
    const Chip& chip_;
    const ChipTiming& timing_;
    MemorySystem memory_;
    const uint64_t depth_;
    const uint32_t perSlot_;

    Replayed result_;
    std::deque<Core> cores_;
    std::priority_queue<Event> events_;
    std::vector<uint32_t> woken_;
    uint32_t nextBlock_ = 0;
    double dispatcherFree_ = 0;
};

} // namespace

Replayed Replay(Trace& trace, const LaunchConfig& config, const Chip& chip, L2Cache& l2, std::optional<size_t> spans)
{
    return Simulation(trace, config, chip, l2, spans).Run();
}

} // namespace kukri::sim::timing
