// Reductions over pairs, blocks, repeats and whole tensors.
#include "kukri/sim/ascendc/vector/reduce.hpp"

#include <cmath>

#include "check/core_checker.hpp"
#include "execute/convert.hpp"
#include "execute/flags.hpp"
#include "execute/vector/lanes.hpp"

namespace kukri::sim::vec {
namespace {

using AscendC::ReduceOrder;
using AscendC::ReduceType;

struct Result {
    float value = 0;
    uint32_t index = 0;
    uint8_t shadow = 0;
    bool present = false;
};

class Reducer {
public:
    Reducer(Core& core, ReduceType type, const Lanes& lanes, const Stream& src)
        : core_(core), type_(type), lanes_(lanes), src_(src)
    {
    }

    void Load(int64_t repeat)
    {
        repeat_ = repeat;
        std::fill_n(values_, lanes_.perRepeat, -0.0F);
        std::fill_n(active_, lanes_.perRepeat, false);
        LoadRepeat(core_, src_, lanes_, repeat, values_);
        lanes_.ForEachRun(repeat, [&](Lanes::Run run) { std::fill_n(active_ + run.first, run.count, true); });
    }

    /// Of a group of the loaded repeat's lanes.
    Result Of(int64_t first, int64_t count)
    {
        Result result;
        result.present = std::find(active_ + first, active_ + first + count, true) != active_ + first + count;
        if (type_ == ReduceType::SUM) result.value = TreeSum(values_ + first, count);
        bool any = false;
        for (int64_t lane = first; type_ != ReduceType::SUM && lane < first + count; ++lane) {
            if (!active_[lane] || (std::exchange(any, true) && !Beats(values_[lane], result.value))) continue;
            result.value = values_[lane];
            result.index = lane;
        }
        for (int64_t lane = first; core_.Tainted() && lane < first + count; ++lane) {
            if (active_[lane])
                result.shadow =
                    std::max(result.shadow, core_.Derive(core_.Shadow(src_.operand)[src_.Offset(repeat_, lane)]));
        }
        return result;
    }

    /// Sums in sequence, and keeps the first extreme.
    void Accumulate(Result& total, const Result& next) const
    {
        const uint8_t shadow = std::max(total.shadow, next.shadow);
        if (!total.present || (type_ != ReduceType::SUM && Beats(next.value, total.value))) {
            total = next;
        } else if (type_ == ReduceType::SUM) {
            total.value += next.value;
            Round(&total.value, 1);
        }
        total.shadow = shadow;
    }

    /// A balanced tree over a power of two of values, which it destroys. Every node rounds to the element type.
    float TreeSum(float* values, int64_t count) const
    {
        for (count /= 2; count > 0; count /= 2) {
            for (int64_t i = 0; i < count; ++i) values[i] = values[2 * i] + values[2 * i + 1];
            Round(values, count);
        }
        return values[0];
    }

    uint32_t BitsOf(float value) const
    {
        uint32_t bits = 0;
        NarrowFloats(core_, reinterpret_cast<char*>(&bits), src_.operand.type, &value, 1);
        return bits;
    }

private:
    bool Beats(float value, float best) const
    {
        if (std::isnan(value) || std::isnan(best)) return !std::isnan(best);
        if (value == best)
            return std::signbit(value) != std::signbit(best) && std::signbit(value) == (type_ == ReduceType::MIN);
        return (value > best) == (type_ == ReduceType::MAX);
    }

    void Round(float* values, int64_t count) const
    {
        if (src_.operand.type != Type::Half) return;
        char halves[2 * kMaxLanes];
        NarrowFloats(core_, halves, Type::Half, values, count);
        WidenFloats(values, halves, Type::Half, count);
    }

    Core& core_;
    ReduceType type_;
    const Lanes& lanes_;
    const Stream& src_;
    int64_t repeat_ = 0;
    float values_[kMaxLanes];
    bool active_[kMaxLanes];
};

/// What one group of lanes leaves in the destination.
struct Record {
    Record(int64_t elementBytes, ReduceOrder fieldOrder)
        : size(elementBytes),
          order(fieldOrder),
          bytes(order == ReduceOrder::ORDER_ONLY_VALUE ? size : (order == ReduceOrder::ORDER_ONLY_INDEX ? 4 : 2 * size))
    {
    }

    void Write(const Core& core, const Operand& dst, int64_t offset, uint64_t value, const Result& result) const
    {
        const uint64_t index = size == 2 ? result.index & 0xFFFFU : result.index;
        const uint64_t byOrder[] = {value | index << 8 * size, index | value << 8 * size, value, result.index};
        std::memcpy(core.Data(dst) + offset, &byOrder[static_cast<int>(order)], bytes);
        if (core.Tainted()) std::memset(core.Shadow(dst) + offset, result.shadow, bytes);
    }

    int64_t size;
    ReduceOrder order;
    int64_t bytes;
};

void CheckOperands(Core& core, ReduceType type, const Operand& dst, const Operand& src, const VectorShape& shape)
{
    core.CheckMemory("dst", dst, {Memory::UB});
    core.CheckType("src", src, kFloats);
    core.CheckType("dst", dst, {src.type});
    core.CheckRange("the ReduceType", static_cast<int>(type), 0, static_cast<int>(ReduceType::MIN));
    core.CheckRange("dstRepStride", shape.dst.repeat, 0, 65535);
    core.CheckRange("srcBlkStride", shape.src0.block, 0, 65535);
    core.CheckRange("srcRepStride", shape.src0.repeat, 0, 65535);
}

void SetResultRegister(Core& core, ReduceType type, uint32_t value, const Result& result)
{
    VectorRegisters& registers = core.state.vector;
    if (type == ReduceType::SUM) {
        std::tie(registers.sum, registers.sumShadow) = std::pair(value, result.shadow);
    } else {
        std::tie(registers.extreme, registers.extremeIndex, registers.extremeShadow) =
            std::tuple(value, result.index, result.shadow);
    }
    if (core.checker != nullptr) core.checker->UseResultRegister(true);
}

int64_t WorkElements(ReduceType type, bool withIndex, int64_t repeats, int64_t perRepeat)
{
    const auto up = [&](int64_t elements) { return RoundUp(elements, perRepeat / 8); };
    if (type == ReduceType::SUM) return up(repeats);
    const int64_t second = 2 * CeilDiv(2 * repeats, perRepeat);
    return up(2 * repeats) + (withIndex ? up(second) + (second > 2 ? up(2 * CeilDiv(second, perRepeat)) : 0) : 0);
}

} // namespace

void Reduce(const Reduction& reduction, const Operand& dst, const Operand& src, const VectorShape& shape)
{
    Core& core = Enter(reduction.name);
    if (!core.OnVector()) return;
    const auto [name, type, span, order] = reduction;
    CheckOperands(core, type, dst, src, shape);
    core.CheckRange("the order", static_cast<int>(order), 0, static_cast<int>(ReduceOrder::ORDER_ONLY_INDEX));
    if (span == Span::Pair && type != ReduceType::SUM) core.Fail(Problem::Parameter, "pairs can only be summed");
    const Lanes lanes(core, shape, WidthOf(src));
    if (lanes.Empty()) return;
    const Stream from(core, "src", src, lanes, shape.src0);

    const bool whole = span == Span::Repeat || span == Span::Accumulator;
    const Record record(src.elementBytes, whole && type != ReduceType::SUM ? order : ReduceOrder::ORDER_ONLY_VALUE);
    const int64_t group = whole ? lanes.perRepeat : (span == Span::Pair ? 2 : from.perBlock);
    const int64_t perRepeat = lanes.perRepeat / group * record.bytes;
    const int64_t pitch = shape.dst.repeat * perRepeat;
    Instruction& instruction = core.Begin(PIPE_V);
    from.Record(instruction, lanes, false);
    lanes.ForEachRectangle([&](int64_t first, int64_t repeats, Lanes::Run run) {
        const int64_t groups = CeilDiv(run.first + run.count, group) - run.first / group;
        const Footprint records =
            Bytes(groups * record.bytes).Repeat(repeats, pitch).At(first * pitch + run.first / group * record.bytes);
        if (reduction.span != Span::Accumulator) instruction.Writes("dst", dst, records, std::min(perRepeat, kBlock));
    });
    instruction.effort.timedAs = whole ? "ReduceRepeat" : (span == Span::Pair ? "ReducePairElem" : "ReduceDataBlock");
    if (!core.Issue()) return;

    Reducer reducer(core, type, lanes, from);
    Result total;
    for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        reducer.Load(repeat);
        for (int64_t lane = 0; lane < lanes.perRepeat; lane += group) {
            Result result = reducer.Of(lane, group);
            if (result.present && span != Span::Accumulator)
                record.Write(core, dst, repeat * pitch + lane / group * record.bytes, reducer.BitsOf(result.value),
                             result);
            result.index += repeat * lanes.perRepeat;
            if (whole && (type != ReduceType::SUM || span == Span::Accumulator)) reducer.Accumulate(total, result);
        }
    }
    if (total.present) SetResultRegister(core, type, reducer.BitsOf(total.value), total);
}

void ReduceTensor(ReduceType type, const Operand& dst, const Operand& src, const Operand& work, bool withIndex,
                  const VectorShape& shape)
{
    const bool sums = type == ReduceType::SUM;
    Core& core = Enter(sums ? "ReduceSum" : (type == ReduceType::MAX ? "ReduceMax" : "ReduceMin"));
    if (!core.OnVector()) return;
    CheckOperands(core, type, dst, src, shape);
    const bool inSequence = sums && shape.form != VectorShape::Form::SetsMask;
    if (!inSequence) RequireNormalMode(core);
    const Lanes lanes(core, shape, WidthOf(src), LargestOf(Memory::UB) / kBlock);
    if (lanes.Empty()) return;
    const Stream from(core, "src", src, lanes, shape.src0);
    const Record record(src.elementBytes,
                        withIndex && !sums ? ReduceOrder::ORDER_VALUE_INDEX : ReduceOrder::ORDER_ONLY_VALUE);
    Instruction& instruction = core.Begin(PIPE_V);
    from.Record(instruction, lanes, false);
    instruction.Writes("dst", dst, Bytes(record.bytes), record.bytes);
    if (!inSequence) {
        core.CheckMemory("the work tensor", work, {Memory::UB});
        const int64_t repeats = lanes.dense ? std::max<int64_t>(1, shape.count / lanes.perRepeat) : lanes.repeats;
        instruction.Writes("the work tensor", work,
                           Bytes(WorkElements(type, withIndex, repeats, lanes.perRepeat) * src.elementBytes), kBlock);
    }
    instruction.effort.timedAs = "ReduceRepeat";
    const bool computes = core.Issue();

    Reducer reducer(core, type, lanes, from);
    Result total;
    std::vector<float> partial;
    for (int64_t repeat = 0; computes && repeat < lanes.repeats; ++repeat) {
        reducer.Load(repeat);
        Result result = reducer.Of(0, lanes.perRepeat);
        result.index += repeat * from.strides.repeat * from.perBlock;
        if (sums && !inSequence) partial.push_back(std::exchange(result.value, 0.0F));
        reducer.Accumulate(total, result);
    }
    while (partial.size() > 1) {
        const int64_t groups = CeilDiv(partial.size(), lanes.perRepeat);
        partial.resize(groups * lanes.perRepeat, -0.0F);
        for (int64_t i = 0; i < groups; ++i)
            partial[i] = reducer.TreeSum(&partial[i * lanes.perRepeat], lanes.perRepeat);
        partial.resize(groups);
    }
    const uint32_t value = reducer.BitsOf(partial.empty() ? total.value : partial[0]);
    record.Write(core, dst, 0, value, total);
    SetResultRegister(core, type, value, total);
    if (!inSequence) return;
    // The scalar unit fetches the sum and stores it, and kernels lean on those edges.
    HandOver(core, PIPE_V, PIPE_S);
    HandOver(core, PIPE_S, PIPE_V);
    HandOver(core, PIPE_S, PIPE_MTE3);
}

void ReadReduction(bool sum, void* value, void* index, uint32_t bytes)
{
    Core& core = Enter(sum ? "GetAccVal" : "GetReduceMaxMinCount");
    const VectorRegisters& registers = core.state.vector;
    core.CheckRange("the size of the result", bytes, 2, 4);
    ReadResultRegister(core, sum ? registers.sumShadow : registers.extremeShadow);
    std::memcpy(value, sum ? &registers.sum : &registers.extreme, bytes);
    if (index != nullptr) std::memcpy(index, &registers.extremeIndex, bytes);
}

} // namespace kukri::sim::vec
