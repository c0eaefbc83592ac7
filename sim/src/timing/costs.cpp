#include "timing/costs.hpp"

#include "execute/units.hpp"
#include "timing/banks.hpp"

namespace kukri::sim::timing {
namespace {

constexpr int64_t kRepeatBytes = 256;

int64_t BytesWritten(const Instruction& instruction)
{
    int64_t bytes = 0;
    for (const Access& access : instruction.accesses) bytes += access.write ? access.footprint.Size() : 0;
    return bytes;
}

double CyclesPerRepeat(const ChipTiming& timing, std::string_view call, int64_t laneBits)
{
    const auto listed = timing.repeatCycles.find(call);
    return listed == timing.repeatCycles.end() ? 1 : listed->second[laneBits > 16 ? 1 : 0];
}

void CostRecipe(Shape& shape, const Instruction& instruction, const ChipTiming& timing)
{
    auto recipe = timing.recipes.find(instruction.effort.timedAs);
    if (recipe == timing.recipes.end()) recipe = timing.recipes.find("default");
    for (const std::string& call : recipe->second) {
        shape.occupancy += timing.vector.start + instruction.effort.repeats * CyclesPerRepeat(timing, call, 32);
        shape.vectorOperations += instruction.effort.repeats * kRepeatBytes / 4.0;
    }
}

void CostVector(Shape& shape, const Instruction& instruction, const Chip& chip)
{
    const ChipTiming& timing = chip.timing;
    const Effort& effort = instruction.effort;
    if (effort.highLevel) return CostRecipe(shape, instruction, timing);
    const int64_t repeats = effort.repeats > 0 ? effort.repeats : CeilDiv(BytesWritten(instruction), kRepeatBytes);
    const double each = CyclesPerRepeat(timing, effort.timedAs, effort.laneBits);
    shape.conflicts =
        ConflictCycles(effort, each, timing.vector.writeConflict, FindGeneration(chip.arch)->blocksInBankRow);
    shape.occupancy = timing.vector.start + repeats * each + shape.conflicts;
    shape.vectorOperations = repeats * kRepeatBytes * 8.0 / effort.laneBits;
}

void CostProduct(Shape& shape, const Instruction& instruction, const ChipTiming& timing)
{
    const Effort::Product& product = instruction.effort.product;
    const auto& cube = timing.cube;
    double rate = product.bits == 16 ? cube.fp16Macs : (product.bits == 8 ? cube.int8Macs : cube.int4Macs);
    if (product.bits == 32) rate = product.hf32 ? cube.hf32Macs : cube.fp32Macs;
    if (product.sparse) rate *= 2;
    const int64_t padded =
        RoundUp(product.m, kLines) * RoundUp(product.n, kLines) * RoundUp(product.k, 8 * kBlock / product.bits);
    shape.occupancy = padded / rate + cube.gap;
    shape.latency = cube.latency;
    shape.flops = 2.0 * product.m * product.n * product.k;
    shape.cubeCycles = shape.flops / 2 / rate;
}

void CostLocalCopy(Shape& shape, const Instruction& instruction, const ChipTiming& timing)
{
    const auto& local = timing.local;
    for (const Access& access : instruction.accesses) {
        const Memory memory = access.operand.memory;
        const auto bytes = static_cast<double>(access.footprint.Size());
        if (memory == Memory::L0C) shape.occupancy += bytes / local.l0cRate;
        if (memory == Memory::UB && instruction.pipe != PIPE_FIX) shape.occupancy += bytes / local.l0bRate;
        if (!access.write) continue;
        if (memory == Memory::L0A) shape.occupancy += bytes / local.l0aRate;
        if (memory == Memory::L0B) shape.occupancy += bytes / local.l0bRate;
        if (memory == Memory::BT || memory == Memory::FB) shape.occupancy += bytes / local.tableRate;
        if (memory == Memory::L1 && instruction.pipe == PIPE_MTE2) shape.occupancy += bytes / local.l0aRate; // a fill
    }
    // Each UB takes half of what L0C can give.
    if (const Access& last = instruction.accesses.back();
        instruction.pipe == PIPE_FIX && last.operand.memory == Memory::UB)
        shape.occupancy = std::max(shape.occupancy, 2 * last.footprint.Size() / local.l0cRate);
    shape.occupancy += local.gap + instruction.effort.patchRows + instruction.effort.scaleBytes / local.tableRate;
    shape.latency = local.latency;
}

void CostTransfer(Shape& shape, const Instruction& instruction, bool cube, const ChipTiming& timing)
{
    for (const Access& access : instruction.accesses) cube &= access.operand.memory != Memory::UB;
    const auto& global = timing.global;
    const Access& first = *instruction.Global();
    Transfer& transfer = shape.transfer;
    for (const Access& access : instruction.accesses) {
        if (access.operand.memory == Memory::GM)
            transfer.footprints.push_back(access.footprint.At(access.operand.address - first.operand.address));
    }
    transfer.rate =
        first.write ? (cube ? global.cubeStoreRate : global.vectorStoreRate) : (cube ? global.l1Rate : global.ubRate);
    transfer.write = first.write;
    transfer.bypass = (first.operand.bypass & (first.write ? Operand::kWritesBypassL2 : Operand::kReadsBypassL2)) != 0;
    transfer.atomic = instruction.atomic;
    shape.kind = Shape::Kind::Transfer;
    shape.occupancy = global.issue;
    for (const Access& access : instruction.accesses) {
        if (access.operand.memory == Memory::L0C) shape.occupancy += access.footprint.Size() / timing.local.l0cRate;
    }
}

} // namespace

Shape ShapeOf(const Instruction& instruction, bool cube, const Chip& chip)
{
    using Kind = Instruction::Kind;
    const ChipTiming& timing = chip.timing;
    Shape shape;
    shape.pipe = instruction.pipe;
    switch (instruction.kind) {
        case Kind::SetFlag:
        case Kind::WaitFlag:
            shape.kind = instruction.kind == Kind::SetFlag ? Shape::Kind::Set : Shape::Kind::Wait;
            shape.otherPipe = instruction.otherPipe;
            shape.flag = instruction.flagId;
            shape.latency = timing.sync.flag;
            break;
        case Kind::Barrier: shape.kind = Shape::Kind::Barrier; break;
        case Kind::CrossCoreSet:
            shape.kind = Shape::Kind::Raise;
            // Through GM, a store and then a poll.
            shape.latency =
                chip.CyclesIn(timing.sync.crossCoreNs +
                              (instruction.flagId == Instruction::kThroughMemory ? 2 * timing.global.hitNs : 0));
            break;
        case Kind::CrossCoreWait: shape.kind = Shape::Kind::Await; break;
        case Kind::Work:
            if (instruction.Global() != nullptr) {
                CostTransfer(shape, instruction, cube, timing);
            } else if (instruction.pipe == PIPE_V) {
                CostVector(shape, instruction, chip);
            } else if (instruction.pipe == PIPE_M) {
                CostProduct(shape, instruction, timing);
            } else if (instruction.pipe != PIPE_S && !instruction.accesses.empty()) {
                CostLocalCopy(shape, instruction, timing);
            }
    }
    return shape;
}

} // namespace kukri::sim::timing
