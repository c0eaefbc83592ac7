// Filling, copying and gathering within UB.
#include "kukri/sim/ascendc/vector/move.hpp"

#include "execute/flags.hpp"
#include "execute/vector/elementwise.hpp"
#include "execute/vector/overlap.hpp"

namespace kukri::sim::vec {
namespace {

constexpr int64_t kBlocksPerRepeat = 8;

Footprint Blocks(int64_t repeats, Strides strides)
{
    return Bytes(kBlock).Repeat(kBlocksPerRepeat, strides.block * kBlock).Repeat(repeats, strides.repeat * kBlock);
}
int64_t BlockAt(int64_t index, Strides strides)
{
    return (index / kBlocksPerRepeat * strides.repeat + index % kBlocksPerRepeat * strides.block) * kBlock;
}

/// The pieces of `size` bytes at the offsets that a tensor holds.
class Sources {
public:
    Sources(Core& core, const Operand& src, const Operand& offsets, int64_t size)
        : core_(core), src_(src), offsets_(offsets), size_(size)
    {
    }

    int64_t Add(int64_t index, int64_t base)
    {
        const int64_t offset = base + Load<uint32_t>(core_.Data(offsets_) + 4 * index);
        if (offset % size_ != 0 || static_cast<int64_t>(src_.address) + offset + size_ > core_.Capacity(Memory::UB)) {
            if (core_.checker != nullptr && core_.Shadow(offsets_)[4 * index] != 0)
                core_.Fail(Problem::Uninitialized, "nothing has written offset ", index);
            if (offset % size_ != 0)
                core_.Fail(Problem::Alignment, "offset ", index, " is ", offset, " bytes; it must be a multiple of ",
                           size_);
            core_.Fail(Problem::Bounds, "offset ", index, " is ", offset, " bytes, which lies outside UB");
        }
        if (used_.size() <= static_cast<size_t>(offset / size_)) used_.resize(offset / size_ + 1);
        used_[offset / size_] = 1;
        return offset;
    }

    void Record(Instruction& instruction) const
    {
        for (auto run = std::find(used_.begin(), used_.end(), 1); run != used_.end();) {
            const auto end = std::find(run, used_.end(), 0);
            instruction.Reads("src", src_, Bytes((end - run) * size_).At((run - used_.begin()) * size_), kBlock);
            run = std::find(end, used_.end(), 1);
        }
    }

private:
    Core& core_;
    const Operand &src_, &offsets_;
    int64_t size_;
    std::vector<uint8_t> used_;
};

} // namespace

void Duplicate(const Operand& dst, uint64_t value, const VectorShape& shape)
{
    Core& core = Enter("Duplicate");
    if (!core.OnVector()) return;
    core.CheckType("dst", dst, kTwoOrFourBytes);
    const Lanes lanes(core, shape, WidthOf(dst));
    Elementwise{lanes, {core, "dst", dst, lanes, shape.dst}}.Run(
        core, [&](char* to, const char* /*none*/, const char* /*none*/, int64_t count) {
            FillWith(to, count * dst.elementBytes, value, dst.elementBytes);
        });
}

void Copy(const Operand& dst, const Operand& src, const VectorShape& shape)
{
    Core& core = Enter("Copy");
    if (!core.OnVector()) return;
    core.CheckType("dst", dst, kTwoOrFourBytes);
    core.CheckRange("dstRepeatSize", shape.dst.repeat, 0, 4095);
    core.CheckRange("srcRepeatSize", shape.src0.repeat, 0, 4095);
    Lanes lanes(core, shape, WidthOf(dst));
    // Its counter counts within each repeat.
    if (core.state.vector.counting) lanes = Lanes(lanes.perRepeat, shape.count, lanes.Count(0, lanes.repeats));
    Elementwise call{lanes, {core, "dst", dst, lanes, shape.dst}, Stream(core, "src", src, lanes, shape.src0)};
    call.computes = false;
    call.Run(core, [&](char* to, const char* from, const char* /*none*/, int64_t count) {
        std::memmove(to, from, count * dst.elementBytes);
    });
}

void Brcb(const Operand& dst, const Operand& src, int64_t repeats, Strides strides)
{
    Core& core = Enter("Brcb");
    if (!core.OnVector()) return;
    core.CheckMemory("dst", dst, {Memory::UB});
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckType("dst", dst, kTwoOrFourBytes);
    core.CheckRange("dstBlkStride", strides.block, 1, 65535);
    core.state.vector.SetMask(UINT64_MAX, UINT64_MAX);
    const int64_t size = src.elementBytes;
    core.Begin(PIPE_V)
        .Reads("src", src, Bytes(repeats * kBlocksPerRepeat * size), kBlock)
        .Writes("dst", dst, Blocks(repeats, strides), kBlock);
    if (!IssueDisjoint(core)) return;
    core.Move(dst, src, [&](char* to, const char* from) {
        for (int64_t i = 0; i < repeats * kBlocksPerRepeat; ++i)
            FillWith(to + BlockAt(i, strides), kBlock,
                     size == 2 ? Load<uint16_t>(from + 2 * i) : Load<uint32_t>(from + 4 * i), size);
    });
}

void Enumerate(const Operand& dst, uint64_t first, const VectorShape& shape)
{
    Core& core = Enter("CreateVecIndex");
    if (!core.OnVector()) return;
    core.CheckType("dst", dst, kNumbers);
    RequireNormalMode(core);
    const Lanes lanes(core, shape, WidthOf(dst));
    const Stream to(core, "dst", dst, lanes, shape.dst);
    HandOver(core, PIPE_S, PIPE_V);
    to.Record(core.Begin(PIPE_V), lanes, true);
    if (!core.Issue()) return;
    lanes.ForEach([&](int64_t repeat, int64_t lane) {
        const int64_t index = repeat * lanes.perRepeat + lane;
        const uint64_t integer = first + index;
        const float value = LoadAsFloat(&first, dst.type) + static_cast<float>(index);
        const uint64_t bits =
            dst.type == Type::Half ? BitsOf(half(value)) : (dst.type == Type::Float ? BitsOf(value) : integer);
        std::memcpy(core.Data(dst) + to.Offset(repeat, lane), &bits, dst.elementBytes);
    });
}

void Gather(const Operand& dst, const Operand& src, const Operand& offsets, uint32_t base, const VectorShape& shape)
{
    Core& core = Enter("Gather");
    if (!core.OnVector()) return;
    core.CheckMemory("src", src, {Memory::UB});
    core.CheckType("dst", dst, kTwoOrFourBytes);
    RequireNormalMode(core);
    const Lanes lanes(core, shape, WidthOf(dst));
    if (lanes.dense) core.CheckRange("count", shape.count, 0, 256 * lanes.perRepeat - 1);
    if (lanes.dense && shape.count % lanes.perRepeat != 0)
        SetLanes(core.state.vector, shape.count % lanes.perRepeat, lanes.perRepeat);
    const Stream to(core, "dst", dst, lanes, shape.dst);
    const Stream indices(core, "the offsets", offsets, lanes, {1, lanes.perRepeat / 8});
    Instruction& instruction = core.Begin(PIPE_V);
    indices.Record(instruction, lanes, false);
    to.Record(instruction, lanes, true);
    core.Validate();

    const int64_t size = dst.elementBytes;
    Sources sources(core, src, offsets, size);
    std::vector<int64_t> places;
    lanes.ForEach(
        [&](int64_t repeat, int64_t lane) { places.push_back(sources.Add(repeat * lanes.perRepeat + lane, base)); });
    sources.Record(instruction);
    if (!IssueDisjoint(core)) return;
    core.Move(dst, src, [&](char* target, const char* source) {
        const int64_t* place = places.data();
        lanes.ForEach([&](int64_t repeat, int64_t lane) {
            size == 2 ? Store(target + to.Offset(repeat, lane), Load<uint16_t>(source + *place++))
                      : Store(target + to.Offset(repeat, lane), Load<uint32_t>(source + *place++));
        });
    });
}

void GatherBlocks(const Operand& dst, const Operand& src, const Operand& offsets, int64_t repeats, Strides strides)
{
    Core& core = Enter("Gatherb");
    if (!core.OnVector()) return;
    for (const Operand* operand : {&dst, &src, &offsets}) core.CheckMemory("each operand", *operand, {Memory::UB});
    core.CheckType("dst", dst, {Type::UInt16, Type::UInt32});
    core.state.vector.SetMask(UINT64_MAX, UINT64_MAX);
    strides.block = std::max<int64_t>(strides.block, 1);
    Instruction& instruction = core.Begin(PIPE_V)
                                   .Reads("the offsets", offsets, Bytes(repeats * kBlock), kBlock)
                                   .Writes("dst", dst, Blocks(repeats, strides), kBlock);
    core.Validate();

    Sources sources(core, src, offsets, kBlock);
    std::vector<int64_t> places(repeats * kBlocksPerRepeat);
    for (size_t i = 0; i < places.size(); ++i) places[i] = sources.Add(i, 0);
    sources.Record(instruction);
    if (!IssueDisjoint(core)) return;
    core.Move(dst, src, [&](char* to, const char* from) {
        for (size_t i = 0; i < places.size(); ++i) std::memmove(to + BlockAt(i, strides), from + places[i], kBlock);
    });
}

} // namespace kukri::sim::vec
