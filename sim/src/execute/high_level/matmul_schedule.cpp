#include "execute/high_level/matmul_schedule.hpp"

#include "runtime/grid.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim::matmul {
namespace {

using Kind = Instruction::Kind;

// A flag's sets and waits pair up in order, so one id serves a whole ring.
constexpr int kFirstId = timing::kCompilersFlag + 1;

Operand OnChip(Memory memory, int64_t address) { return {memory, Type::Other, 1, static_cast<uint64_t>(address)}; }

/// A result on its way to UB passes through the system workspace.
Operand WorkspaceOf(const Core& caller)
{
    constexpr uint64_t kBeyondAllocations = uint64_t{1} << 40;
    return {Memory::GM, Type::Other, 1, kBeyondAllocations + caller.id.Index() * LargestOf(Memory::UB)};
}

} // namespace

/// One operand on its way through L1, in chunks of `stride` K steps.
struct Schedule::Feed {
    const Source& source;
    int side;
    Span lines;
    int64_t stride, slots, base;
    bool resident = false;
    int64_t fetched = 0; ///< K steps
};

Schedule::Schedule(Core& caller, const Object& object)
    : caller_(caller),
      cube_(caller.block.cores.front().id.cube ? caller.block.cores.front() : caller),
      recorder_(*cube_.recorder),
      server_(cube_.state.matmul),
      object_(object),
      tiling_(object.tiling),
      steps_(CeilDiv(tiling_.singleCoreK, tiling_.baseK))
{
    instruction_.name = caller.call;
    instruction_.stack = caller.Stack();
    if (&caller == &cube_) return;
    Begin(PIPE_S, Kind::CrossCoreSet).flagId = Instruction::kThroughMemory;
    caller.recorder->Add(instruction_);
    recorder_.Expect(caller.recorder->Sent());
    recorder_.Add(Begin(PIPE_S, Kind::CrossCoreWait));
}

void Schedule::SetUp()
{
    const auto& costs = recorder_.timing.matmul;
    if (!std::exchange(server_.planned, true))
        recorder_.Spend(costs.setup + (object_.constantTiling ? 0 : costs.runtimeSetup));
}

void Schedule::Multiply(const Source& a, const Source& b, Span rows, Span cols)
{
    const auto feedOf = [&](const Source& source, int side, Span lines, int64_t stepK, int64_t tiles, int64_t base) {
        // Without multiple loads, the published times are those of one buffer of one base tile, whatever the depth.
        const int64_t stride = object_.multipleLoads ? std::max<int64_t>(1, stepK) : 1;
        Feed feed{source, side, lines, stride, object_.multipleLoads ? std::max<int64_t>(1, tiles / stride) : 1, base};
        const std::pair<uint64_t, int64_t> key{source.layout.operand.address, lines.first};
        feed.resident = std::exchange(server_.resident[side], key) == key && tiles >= steps_;
        return feed;
    };
    const int64_t aBytes = int64_t{tiling_.depthA1} * tiling_.baseM * tiling_.baseK * object_.operandBits / 8;
    std::array<Feed, 2> feeds{feedOf(a, 0, rows, tiling_.stepKa, tiling_.depthA1, 0),
                              feedOf(b, 1, cols, tiling_.stepKb, tiling_.depthB1, aBytes)};
    ++server_.tiles;
    for (int64_t step = 0; step < steps_; ++step) Step(feeds, step);
}

void Schedule::Step(std::array<Feed, 2>& feeds, int64_t step)
{
    const auto& costs = recorder_.timing.matmul;
    recorder_.Spend(object_.constantTiling ? costs.constantStep : costs.runtimeStep);
    for (const bool ahead : {false, true}) {
        for (Feed& feed : feeds) {
            if (feed.fetched < steps_ && feed.fetched <= step + (ahead && feed.slots > 1 ? feed.stride : 0))
                Fetch(feed);
        }
    }
    const int64_t depth = std::min<int64_t>(tiling_.baseK, tiling_.singleCoreK - step * tiling_.baseK);
    const int64_t buffers = std::min(tiling_.dbL0A, tiling_.dbL0B) == 2 ? 2 : 1;
    Acquire(server_.operandsTaken, buffers, PIPE_M, PIPE_MTE1, kFirstId);
    for (const Feed& feed : feeds) {
        if (step % feed.stride == 0) Wait(PIPE_MTE2, PIPE_MTE1, kFirstId + feed.side);
    }
    for (const Feed& feed : feeds) {
        const int64_t bytes = RoundUp(feed.lines.count, kLines) * RoundUp(depth * object_.operandBits / 8, kBlock);
        recorder_.Add(Begin(PIPE_MTE1).Writes(
            "dst", OnChip(feed.side == 0 ? Memory::L0A : Memory::L0B, step % buffers * bytes), Bytes(bytes), 1));
    }
    for (const Feed& feed : feeds) {
        if ((step + 1) % feed.stride == 0 || step + 1 == steps_) Set(PIPE_MTE1, PIPE_MTE2, kFirstId + feed.side);
    }
    Set(PIPE_MTE1, PIPE_M, kFirstId);
    Wait(PIPE_MTE1, PIPE_M, kFirstId);

    const auto m = static_cast<int32_t>(feeds[0].lines.count);
    const auto n = static_cast<int32_t>(feeds[1].lines.count);
    Begin(PIPE_M).Writes("dst", Sums(), Bytes(RoundUp(m, kLines) * RoundUp(n, kLines) * 4), 1);
    instruction_.effort.product = {m,    n, static_cast<int32_t>(depth), object_.operandBits, cube_.state.cube.hf32,
                                   false};
    if (object_.unitFlag) instruction_.unitFlag = step + 1 == steps_ ? 3 : 2;
    recorder_.Add(instruction_);
    Set(PIPE_M, PIPE_MTE1, kFirstId);
}

void Schedule::Fetch(Feed& feed)
{
    const int64_t first = feed.fetched * tiling_.baseK;
    const Span depth{first, std::min(feed.stride * tiling_.baseK, tiling_.singleCoreK - first)};
    feed.fetched += feed.stride;
    Acquire(server_.fetchesTaken[feed.side], feed.slots, PIPE_MTE1, PIPE_MTE2, kFirstId + feed.side);
    if (!feed.resident) {
        recorder_.Spend(recorder_.timing.matmul.load);
        const int64_t bytes =
            RoundUp(feed.lines.count, kLines) * RoundUp(depth.count * object_.operandBits / 8, kBlock);
        const bool along = feed.source.depthRunsAlongRows;
        Begin(PIPE_MTE2);
        if (feed.source.layout.operand.memory == Memory::GM)
            feed.source.layout.Record(instruction_, "src", along ? feed.lines : depth, along ? depth : feed.lines,
                                      false);
        recorder_.Add(instruction_.Writes(
            "dst", OnChip(Memory::L1, feed.base + server_.fetches[feed.side]++ % feed.slots * bytes), Bytes(bytes), 1));
    }
    Set(PIPE_MTE2, PIPE_MTE1, kFirstId + feed.side);
}

void Schedule::Store(const Layout& c, Span rows, Span cols, bool atomic)
{
    if (!object_.unitFlag) {
        Set(PIPE_M, PIPE_FIX, kFirstId);
        Wait(PIPE_M, PIPE_FIX, kFirstId);
    }
    Begin(PIPE_FIX).Reads("src", Sums(), Bytes(RoundUp(rows.count, kLines) * RoundUp(cols.count, kLines) * 4), 1);
    const int64_t bytes = rows.count * cols.count * c.operand.elementBytes;
    if (c.operand.memory == Memory::GM) {
        c.Record(instruction_, "dst", rows, cols, true);
    } else {
        instruction_.Writes("dst", WorkspaceOf(caller_),
                            Bytes(bytes).At(std::exchange(stagedBytes_, stagedBytes_ + bytes)), 1);
    }
    instruction_.atomic = atomic;
    instruction_.unitFlag = object_.unitFlag ? 3 : 0;
    recorder_.Add(instruction_);
    if (object_.unitFlag) return;
    // For the next tile.
    Set(PIPE_FIX, PIPE_M, kFirstId);
    if (++server_.sumsTaken >= (tiling_.dbL0C == 2 ? 2 : 1)) Wait(PIPE_FIX, PIPE_M, kFirstId), --server_.sumsTaken;
}

timing::Signal* Schedule::Answer()
{
    if (&caller_ == &cube_) return nullptr;
    recorder_.Add(Begin(PIPE_FIX, Kind::CrossCoreSet));
    timing::Signal* const answer = recorder_.Sent();
    if (stagedBytes_ > 0) {
        Await(caller_, answer);
        caller_.recorder->Add(Begin(PIPE_MTE2).Reads("src", WorkspaceOf(caller_), Bytes(stagedBytes_), 1));
    }
    // The cube serves requests in the order in which they are recorded, so the block's other vector core goes next.
    caller_.Yield();
    return answer;
}

void Schedule::Await(Core& caller, timing::Signal* answer)
{
    if (answer == nullptr) return;
    Instruction wait;
    wait.name = caller.call;
    wait.kind = Kind::CrossCoreWait;
    wait.stack = caller.Stack();
    caller.recorder->Expect(answer);
    caller.recorder->Add(wait);
}

Instruction& Schedule::Begin(pipe_t pipe, Kind kind)
{
    instruction_.kind = kind;
    instruction_.pipe = pipe;
    instruction_.flagId = instruction_.unitFlag = 0;
    instruction_.atomic = false;
    instruction_.effort.Reset(instruction_.name);
    instruction_.accesses.clear();
    return instruction_;
}

void Schedule::Flag(Kind kind, pipe_t pipe, pipe_t other, int id)
{
    Begin(pipe, kind).otherPipe = other;
    instruction_.flagId = id;
    recorder_.Add(instruction_);
}

void Schedule::Acquire(int64_t& taken, int64_t slots, pipe_t consumer, pipe_t producer, int id)
{
    for (; taken >= slots; --taken) Wait(consumer, producer, id);
    ++taken;
}

Operand Schedule::Sums() const
{
    return OnChip(Memory::L0C, tiling_.dbL0C == 2 ? server_.tiles % 2 * tiling_.baseM * tiling_.baseN * 4 : 0);
}

} // namespace kukri::sim::matmul
