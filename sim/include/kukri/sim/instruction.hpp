// The record of one instruction: all that a checker or a timing model needs to know about it.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "kukri/sim/operand.hpp"

namespace kukri::sim {

/// An exact set of bytes: runs of `bytes` at `offset + i * stride` over up to three nested loops.
struct Footprint {
    struct Loop {
        int64_t count = 1, stride = 0;
    };

    int64_t bytes = 0;
    std::array<Loop, 3> loops{}; // innermost first
    int64_t offset = 0;

    /// This footprint `count` times, `stride` bytes apart.
    Footprint Repeat(int64_t count, int64_t stride) const;
    Footprint At(int64_t start) const { return {bytes, loops, offset + start}; }

    bool Empty() const { return bytes == 0; }
    int64_t Size() const { return bytes * loops[0].count * loops[1].count * loops[2].count; }
    int64_t Begin() const;
    int64_t End() const;

    template <class Visitor>
    void ForEachRun(const Visitor& visit) const
    {
        for (int64_t k = 0; k < loops[2].count; ++k) {
            for (int64_t j = 0; j < loops[1].count; ++j) {
                const int64_t base = offset + k * loops[2].stride + j * loops[1].stride;
                for (int64_t i = 0; i < loops[0].count; ++i) visit(base + i * loops[0].stride, bytes);
            }
        }
    }
};

inline Footprint Bytes(int64_t count) { return {count}; }

struct Access {
    const char* role; ///< the operand's name in the call, such as "dst"
    Operand operand;
    Footprint footprint; ///< from the operand's address
    bool write;
    uint32_t alignment; ///< that the operand's address must have
};

/// Return addresses within the kernel, innermost first.
struct CallStack {
    std::array<uintptr_t, 40> frames;
    int depth = 0;
};

/// What an instruction's footprints do not say about its cost.
struct Effort {
    /// A vector operand's blocks in its first repeat. Strides are in blocks.
    struct Sweep {
        int64_t address, blocks, blockStride, repeatStride;
        bool write;
    };
    struct Product {
        int32_t m, n, k, bits;
        bool hf32, sparse;
    };
    static constexpr int kMaxSweeps = 4;

    /// For a new instruction. The sweeps need no clearing.
    void Reset(const char* call)
    {
        timedAs = call;
        highLevel = false;
        repeats = patchRows = scaleBytes = sweepCount = 0;
        laneBits = 8;
        product = {};
    }

    const char* timedAs = ""; ///< the name under which a chip file lists it
    bool highLevel = false;
    int64_t repeats = 0; ///< or 0, for one to each 256 bytes written
    int64_t laneBits = 8;
    int64_t patchRows = 0;  ///< over all fractals whose windows span several rows of the image, those rows
    int64_t scaleBytes = 0; ///< of MX scales, which no footprint shows on their way into L0
    int sweepCount = 0;
    std::array<Sweep, kMaxSweeps> sweeps{};
    Product product{};
};

struct Instruction {
    enum class Kind : uint8_t { Work, SetFlag, WaitFlag, Barrier, CrossCoreSet, CrossCoreWait };

    const char* name = "";
    Kind kind = Kind::Work;
    pipe_t pipe = PIPE_S;
    std::vector<Access> accesses;
    CallStack stack;

    pipe_t otherPipe = PIPE_S;                ///< a flag's other end
    static constexpr int kThroughMemory = -1; ///< the id of a signal that goes through GM
    int flagId = 0;
    int crossCoreMode = 0;
    uint8_t unitFlag = 0;
    bool atomic = false;      ///< its stores to GM combine with what is there
    bool cached = false;      ///< a scalar access through the data cache
    bool interlocked = false; ///< an Mmad so large that the hardware orders the next one behind it
    bool timed = true;        ///< false if other instructions stand for it in the timing model
    Effort effort;

    /// Its first access to GM, or null.
    const Access* Global() const
    {
        for (const Access& access : accesses) {
            if (access.operand.memory == Memory::GM) return &access;
        }
        return nullptr;
    }

    Instruction& Reads(const char* role, const Operand& operand, const Footprint& footprint, uint32_t alignment)
    {
        if (!footprint.Empty()) accesses.push_back({role, operand, footprint, false, alignment});
        return *this;
    }

    Instruction& Writes(const char* role, const Operand& operand, const Footprint& footprint, uint32_t alignment)
    {
        if (!footprint.Empty()) accesses.push_back({role, operand, footprint, true, alignment});
        return *this;
    }
};

struct CoreId {
    uint32_t block;
    bool cube;
    uint8_t subBlock;
    bool coupled = false; ///< a cube core that has a vector unit too

    /// Numbers the cores of a launch, block by block.
    uint32_t Index() const { return block * 3 + (cube ? 0 : 1 + subBlock); }
    static CoreId At(uint32_t index) { return {index / 3, index % 3 == 0, static_cast<uint8_t>(index % 3 / 2)}; }
};

/// Sees each legal instruction of the launches that its thread makes, just before it takes effect.
/// Cores run on several threads, so calls for different cores may overlap.
class Observer {
public:
    Observer();
    virtual ~Observer();
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;

    virtual void OnInstruction(const CoreId& core, const Instruction& instruction) = 0;

    static Observer* Current();

private:
    Observer* outer_;
};

} // namespace kukri::sim
