#include "execute/vector/lanes.hpp"

#include "check/core_checker.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim {

void SetMaskBits(uint64_t high, uint64_t low)
{
    Core& core = Enter("SetVectorMask");
    if (!core.HasVectorUnit()) return;
    core.state.vector.SetMask(low, high);
    if (low != UINT64_MAX || (high != UINT64_MAX && high != 0)) core.state.vector.maskSite = core.Site();
}

void SetMaskLanes(int64_t count, int64_t lanesPerRepeat)
{
    Core& core = Enter("SetVectorMask");
    if (!core.HasVectorUnit()) return;
    core.CheckRange("the length", count, 0, INT32_MAX);
    vec::SetLanes(core.state.vector, count, lanesPerRepeat);
    if (count < lanesPerRepeat) core.state.vector.maskSite = core.Site();
}

namespace vec {

void SetLanes(VectorRegisters& registers, uint64_t count, uint64_t perRepeat)
{
    const auto low = [](uint64_t bits) { return bits >= 64 ? UINT64_MAX : (uint64_t{1} << bits) - 1; };
    if (count != 64 && count == perRepeat) count = kMaxLanes;
    registers.SetMask(low(count), count > 64 ? low(count - 64) : 0);
}

void RequireNormalMode(Core& core)
{
    if (core.state.vector.counting)
        core.Fail(Problem::Parameter,
                  "the mask is in counter mode, which this call does not work in; call SetMaskNorm first");
}

Lanes::Lanes(Core& core, const VectorShape& shape, int64_t widestBits, int64_t maxRepeats)
    : perRepeat(std::min(kRepeatBits / widestBits, kMaxLanes)), dense(shape.form == VectorShape::Form::Count)
{
    constexpr int64_t kMaxCount = 1 << 24;
    VectorRegisters& registers = core.state.vector;
    if (dense) {
        core.CheckRange("count", shape.count, 0, INT32_MAX);
        registers.ResetMask();
        TakeFirst(shape.count);
        return;
    }
    if (shape.form == VectorShape::Form::SetsMask && shape.mask.bitwise) {
        registers.SetMask(shape.mask.low, shape.mask.high);
    } else if (shape.form == VectorShape::Form::SetsMask) {
        if (shape.mask.low > static_cast<uint64_t>(perRepeat)) {
            core.Flag(Problem::Parameter, "mask is ", static_cast<int64_t>(shape.mask.low), "; a repeat has ",
                      perRepeat, " lanes of this type");
        }
        SetLanes(registers, shape.mask.low, perRepeat);
    }
    if (registers.counting) {
        if (registers.mask[0] > kMaxCount) {
            core.Fail(Problem::Parameter, "the mask is in counter mode and holds ", registers.mask[0],
                      "; set it with SetVectorMask<T, MaskMode::COUNTER>, and pass isSetMask = false");
        }
        TakeFirst(static_cast<int64_t>(registers.mask[0]));
        return;
    }
    core.CheckRange("repeatTime", shape.count, 0, maxRepeats);
    repeats = shape.count;
    TakeBits(registers.mask);
}

Lanes::Lanes(int64_t lanesPerRepeat, int64_t repeatCount, int64_t active)
    : perRepeat(lanesPerRepeat), repeats(repeatCount), active_(active)
{
    runs_[runCount_++] = {0, active_};
}

void Lanes::TakeFirst(int64_t count)
{
    repeats = CeilDiv(count, perRepeat);
    active_ = perRepeat;
    tail_ = count % perRepeat;
    runs_[runCount_++] = {0, active_};
}

void Lanes::TakeBits(const std::array<uint64_t, 2>& mask)
{
    for (int32_t lane = 0; lane < perRepeat;) {
        const uint64_t bits = mask[lane / 64] >> lane % 64;
        const bool active = (bits & 1U) != 0;
        const uint64_t unlike = active ? ~bits : bits;
        const auto count = std::min<int32_t>(
            {unlike == 0 ? 64 : __builtin_ctzll(unlike), 64 - lane % 64, static_cast<int32_t>(perRepeat) - lane});
        if (active) {
            if (runCount_ == 0 || runs_[runCount_ - 1].first + runs_[runCount_ - 1].count < lane)
                runs_[runCount_++] = {lane, 0};
            runs_[runCount_ - 1].count += count;
            active_ += count;
        }
        lane += count;
    }
}

int64_t Lanes::Count(int64_t firstRepeat, int64_t endRepeat) const
{
    return (endRepeat - firstRepeat) * active_ - (tail_ > 0 && endRepeat == repeats ? active_ - tail_ : 0);
}

Stream::Stream(Core& core, const char* name, const Operand& tensor, const Lanes& lanes, Strides given)
    : role(name), operand(tensor), strides(given), bits(WidthOf(tensor)), perBlock(8 * kBlock / bits)
{
    core.CheckMemory(role, operand, {Memory::UB});
    if (lanes.dense) strides = {1, lanes.perRepeat / perBlock};
    if (bits > 4) return;
    lanes.ForEachRectangle([&](int64_t /*first*/, int64_t /*repeats*/, Lanes::Run run) {
        if ((run.first | run.count) % 2 != 0)
            core.Fail(Problem::Parameter, "int4b_t lanes go in pairs, and the count or mask splits one");
    });
}

void Stream::Record(Instruction& instruction, const Lanes& lanes, bool write) const
{
    constexpr int64_t kBlocksPerRepeat = 8;
    Effort& effort = instruction.effort;
    // GatherMask's repeats may be longer than 256 bytes.
    effort.repeats = lanes.repeats * CeilDiv(std::max<int64_t>(1, lanes.Active()), lanes.perRepeat);
    effort.laneBits = kRepeatBits / lanes.perRepeat;
    if (effort.sweepCount < Effort::kMaxSweeps) {
        const int64_t blocks = std::min(CeilDiv(lanes.Count(0, 1), perBlock), kBlocksPerRepeat);
        effort.sweeps[effort.sweepCount++] = {static_cast<int64_t>(operand.address), blocks, strides.block,
                                              strides.repeat, write};
    }

    const auto add = [&](const Footprint& footprint) {
        write ? instruction.Writes(role, operand, footprint, kBlock)
              : instruction.Reads(role, operand, footprint, kBlock);
    };
    if (Contiguous(lanes)) return add(Bytes(lanes.Count(0, lanes.repeats) * bits / 8));
    lanes.ForEachRectangle([&](int64_t firstRepeat, int64_t repeats, Lanes::Run run) {
        const auto part = [&](int64_t lane, int64_t count, int64_t blocks) {
            add(Bytes(count * bits / 8)
                    .Repeat(blocks, strides.block * kBlock)
                    .Repeat(repeats, strides.repeat * kBlock)
                    .At(Offset(firstRepeat, lane)));
        };
        const int64_t end = run.first + run.count;
        const int64_t headEnd = Packed() ? end : std::min(end, RoundUp(run.first, perBlock));
        const int64_t blocks = (end - headEnd) / perBlock;
        part(run.first, headEnd - run.first, 1);
        part(headEnd, perBlock, blocks);
        part(headEnd + blocks * perBlock, (end - headEnd) % perBlock, 1);
    });
}

void LoadRepeat(const Core& core, const Stream& stream, const Lanes& lanes, int64_t repeat, float* values)
{
    const char* data = core.Data(stream.operand);
    lanes.ForEachRun(repeat, [&](Lanes::Run run) {
        for (int64_t lane = run.first, end = lane + run.count, next = 0; lane < end; lane = next) {
            next = stream.EndOfPiece(lane, end);
            simd::Widen(values + lane, data + stream.Offset(repeat, lane), DTypeOf(stream.operand.type), next - lane);
        }
    });
}

void ReadResultRegister(Core& core, uint8_t shadow)
{
    core.Begin(PIPE_S);
    core.Issue();
    if (core.recorder != nullptr) core.recorder->OnResultRegister();
    if (core.checker == nullptr) return;
    core.checker->UseResultRegister(false);
    core.checker->OnScalarLoad(&shadow, 1);
}

void UseScratch(Core& core)
{
    if (core.state.pipe.cursors[static_cast<int>(Memory::UB)] <= core.generation.scratchInUb) return;
    core.Warn("on a card this call overwrites part of UB above address ", core.generation.scratchInUb,
              ", which the TPipe has handed out");
}

} // namespace vec
} // namespace kukri::sim

void AscendC::SetMaskCount()
{
    kukri::sim::Core& core = kukri::sim::Enter("SetMaskCount");
    core.state.vector.counting = core.HasVectorUnit();
    core.state.vector.countingSite = core.Site();
}

void AscendC::SetMaskNorm() { kukri::sim::Enter("SetMaskNorm").state.vector.counting = false; }
