// Which lanes of which repeats a vector instruction works on, and where each operand keeps them.
#pragma once

#include "kukri/sim/ascendc/vector/shape.hpp"
#include "runtime/core.hpp"

namespace kukri::sim::vec {

constexpr int64_t kRepeatBits = 2048, kMaxLanes = 128;

/// Sets the mask register as a number of lanes does.
void SetLanes(VectorRegisters& registers, uint64_t count, uint64_t perRepeat);
void RequireNormalMode(Core& core);

class Lanes {
public:
    struct Run {
        int32_t first, count;
    };

    /// Follows the call's shape and the mask register, and leaves the register as the call does.
    Lanes(Core& core, const VectorShape& shape, int64_t widestBits, int64_t maxRepeats = 255);
    /// The first `active` lanes of every repeat.
    Lanes(int64_t lanesPerRepeat, int64_t repeatCount, int64_t active);

    bool Empty() const { return Count(0, repeats) == 0; }
    int64_t Count(int64_t firstRepeat, int64_t endRepeat) const;
    /// Whether the active lanes are the first `Count` of the first repeats.
    bool Prefix() const { return runCount_ == 1 && runs_[0].first == 0; }
    int64_t Active() const { return active_; }

    /// Calls visit(firstRepeat, repeats, run) for rectangles that together are the active lanes.
    template <class Visitor>
    void ForEachRectangle(const Visitor& visit) const
    {
        const int64_t whole = tail_ > 0 ? repeats - 1 : repeats;
        for (int i = 0; whole > 0 && i < runCount_; ++i) visit(0, whole, runs_[i]);
        if (tail_ > 0) visit(whole, 1, Run{0, tail_});
    }

    template <class Visitor>
    void ForEachRun(int64_t repeat, const Visitor& visit) const
    {
        if (tail_ > 0 && repeat == repeats - 1) return visit(Run{0, tail_});
        for (int i = 0; i < runCount_; ++i) visit(runs_[i]);
    }

    /// Calls visit(repeat, lane).
    template <class Visitor>
    void ForEach(const Visitor& visit) const
    {
        for (int64_t repeat = 0; repeat < repeats; ++repeat) {
            ForEachRun(repeat, [&](Run run) {
                for (int64_t lane = run.first; lane < run.first + run.count; ++lane) visit(repeat, lane);
            });
        }
    }

    int64_t perRepeat, repeats = 0;
    bool dense = false; ///< the call has no strides of its own

private:
    void TakeFirst(int64_t count);
    void TakeBits(const std::array<uint64_t, 2>& mask);

    std::array<Run, kMaxLanes / 2> runs_;
    int runCount_ = 0;
    int32_t active_ = 0; // in a whole repeat
    int32_t tail_ = 0;   // in the last one, if that is not whole
};

/// An operand in UB, laid over the lanes.
struct Stream {
    Stream(Core& core, const char* name, const Operand& tensor, const Lanes& lanes, Strides given);

    int64_t Offset(int64_t repeat, int64_t lane) const
    {
        const int64_t block = lane >> __builtin_ctzll(perBlock);
        return kBlock * (repeat * strides.repeat + block * strides.block) + (lane & (perBlock - 1)) * bits / 8 + lead;
    }

    bool Packed() const { return strides.block == 1 && perBlock * bits == 8 * kBlock; }
    int64_t EndOfPiece(int64_t lane, int64_t end) const
    {
        return Packed() ? end : std::min(end, (lane / perBlock + 1) * perBlock);
    }
    /// Whether all the active lanes lie one after another.
    bool Contiguous(const Lanes& lanes) const
    {
        return Packed() && lanes.Prefix() && (lanes.repeats == 1 || strides.repeat * perBlock == lanes.Active());
    }

    /// Calls visit(offset, bytes) for the active lanes of one repeat, in order.
    template <class Visitor>
    void ForEachPiece(const Lanes& lanes, int64_t repeat, const Visitor& visit) const
    {
        lanes.ForEachRun(repeat, [&](Lanes::Run run) {
            for (int64_t lane = run.first, end = lane + run.count, next = 0; lane < end; lane = next) {
                next = EndOfPiece(lane, end);
                visit(Offset(repeat, lane), (next - lane) * bits / 8);
            }
        });
    }

    void Record(Instruction& instruction, const Lanes& lanes, bool write) const;

    const char* role;
    Operand operand;
    Strides strides;
    int64_t bits, perBlock;
    int64_t lead = 0; ///< bytes that each block leaves unused at its start
};

/// Puts the active lanes of one repeat of half or float at their places in `values`.
void LoadRepeat(const Core& core, const Stream& stream, const Lanes& lanes, int64_t repeat, float* values);

/// The scalar unit takes what a reduction or a merge has left.
void ReadResultRegister(Core& core, uint8_t shadow);

/// Warns if the kernel keeps tensors where the vendor's library keeps its scratch.
void UseScratch(Core& core);

} // namespace kukri::sim::vec
