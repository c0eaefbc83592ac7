// Comparisons, and choosing lanes by their results.
#include "kukri/sim/ascendc/vector/select.hpp"

#include "check/core_checker.hpp"
#include "execute/vector/overlap.hpp"
#include "timing/recorder.hpp"

namespace kukri::sim::vec {
namespace {

using AscendC::CMPMODE;
using AscendC::SELMODE;
using Kind = Source::Kind;

bool BitAt(const void* bits, int64_t index)
{
    return (static_cast<const uint8_t*>(bits)[index / 8] >> index % 8 & 1) != 0;
}

/// A NaN gives 0 in every mode.
bool Holds(CMPMODE mode, float a, float b)
{
    switch (mode) {
        case CMPMODE::LT: return a < b;
        case CMPMODE::GT: return a > b;
        case CMPMODE::EQ: return a == b;
        case CMPMODE::LE: return a <= b;
        case CMPMODE::GE: return a >= b;
        default: return a < b || a > b;
    }
}

/// Into a tensor, the mask plays no part and every repeat is whole.
Lanes WholeRepeats(Core& core, const VectorShape& shape, const Operand& src)
{
    const int64_t perRepeat = kRepeatBits / WidthOf(src);
    const bool counts = shape.form == VectorShape::Form::Count;
    if (counts && shape.count % perRepeat != 0) {
        core.Flag(Problem::Parameter, "count is ", shape.count, "; it must be a multiple of ", perRepeat,
                  ", so the last ", shape.count % perRepeat, " bits are not written");
    }
    Lanes lanes(perRepeat, counts ? shape.count / perRepeat : shape.count, perRepeat);
    lanes.dense = counts;
    return lanes;
}

/// A byte of bits counts as unwritten only if all eight are: comparisons must cover padding, and it is often discarded.
void ShadeBits(const Core& core, uint8_t* shadows, const Lanes& lanes, const Stream& a, const std::optional<Stream>& b)
{
    lanes.ForEach([&](int64_t repeat, int64_t lane) {
        const uint8_t shadow = core.Derive(std::max<uint8_t>(core.Shadow(a.operand)[a.Offset(repeat, lane)],
                                                             b ? core.Shadow(b->operand)[b->Offset(repeat, lane)] : 0));
        uint8_t& byte = shadows[(repeat * lanes.perRepeat + lane) / 8];
        byte = lane % 8 == 0 ? shadow : std::min(byte, shadow);
    });
}

Source BitsFor(Core& core, const Source& bits, SELMODE mode)
{
    if (bits.kind == Kind::Tensor) core.CheckMemory("selMask", bits.tensor, {Memory::UB});
    if (bits.kind == Kind::Tensor || mode == SELMODE::VSEL_CMPMASK_SPR) return bits;
    return TensorSource(InUb<uint8_t>(Load<uint32_t>(core.state.vector.compareMask.data()), false));
}

} // namespace

void Compare(const Source& dst, const Operand& src0, const Source& src1, CMPMODE mode, const VectorShape& shape)
{
    Core& core = Enter(src1.kind == Kind::Scalar ? "CompareScalar" : "Compare");
    if (!core.OnVector()) return;
    const bool toTensor = dst.kind == Kind::Tensor;
    core.CheckType("src0", src0, toTensor ? kFloats | TypeSet{Type::Int32} : kFloats);
    if (toTensor) core.CheckMemory("dst", dst.tensor, {Memory::UB});
    if (toTensor) core.CheckType("dst", dst.tensor, kBytes);
    core.CheckRange("the mode", static_cast<int>(mode), 0, static_cast<int>(CMPMODE::NE));
    const bool integers = src0.type == Type::Int32;
    if (integers && mode != CMPMODE::EQ)
        core.Flag(Problem::Parameter, "int32_t can be compared for equality only; any other mode acts as EQ");

    const Lanes lanes = toTensor ? WholeRepeats(core, shape, src0) : Lanes(core, shape, WidthOf(src0));
    if (!toTensor) core.CheckRange("the number of repeats", lanes.repeats, 0, 1);
    const Stream a(core, "src0", src0, lanes, shape.src0);
    std::optional<Stream> b;
    if (src1.kind == Kind::Tensor) b.emplace(core, "src1", src1.tensor, lanes, shape.src1);
    Instruction& instruction = core.Begin(PIPE_V);
    a.Record(instruction, lanes, false);
    if (b) b->Record(instruction, lanes, false);
    if (toTensor) instruction.Writes("dst", dst.tensor, Bytes(lanes.repeats * lanes.perRepeat / 8), kBlock);
    if (!core.Issue()) return;

    uint8_t* bits = toTensor ? reinterpret_cast<uint8_t*>(core.Data(dst.tensor)) : core.state.vector.compareMask.data();
    float x[kMaxLanes];
    float y[kMaxLanes];
    std::fill_n(y, kMaxLanes, integers ? Load<float>(&src1.scalar) : LoadAsFloat(&src1.scalar, src0.type));
    for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat, bits += lanes.perRepeat / 8) {
        LoadRepeat(core, a, lanes, repeat, x);
        if (b) LoadRepeat(core, *b, lanes, repeat, y);
        lanes.ForEachRun(repeat, [&](Lanes::Run run) {
            for (int lane = run.first; lane < run.first + run.count; ++lane) {
                const bool holds =
                    integers ? Load<int32_t>(&x[lane]) == Load<int32_t>(&y[lane]) : Holds(mode, x[lane], y[lane]);
                bits[lane / 8] = (bits[lane / 8] & ~(1 << lane % 8)) | (holds ? 1 : 0) << lane % 8;
            }
        });
    }
    if (toTensor && core.Tainted()) ShadeBits(core, core.Shadow(dst.tensor), lanes, a, b);
}

void MoveCompareMask(const Operand& tensor, bool store)
{
    Core& core = Enter(store ? "GetCmpMask" : "SetCmpMask");
    if (!core.OnVector()) return;
    core.CheckMemory("the tensor", tensor, {Memory::UB});
    auto& mask = core.state.vector.compareMask;
    core.Begin(PIPE_V).accesses.push_back({"the tensor", tensor, Bytes(mask.size()), store, 16});
    if (!core.Issue()) return;
    store ? std::memcpy(core.Data(tensor), mask.data(), mask.size())
          : std::memcpy(mask.data(), core.Data(tensor), mask.size());
}

void Select(const Operand& dst, const Source& selector, const Operand& src0, const Source& src1, SELMODE mode,
            const VectorShape& shape)
{
    Core& core = Enter("Select");
    if (!core.OnVector()) return;
    core.CheckType("dst", dst, kFloats);
    if ((src1.kind == Kind::Tensor) == (mode == SELMODE::VSEL_TENSOR_SCALAR_MODE)) {
        core.Flag(Problem::Parameter,
                  "VSEL_TENSOR_SCALAR_MODE goes with a scalar src1, and the other modes with a tensor");
    }
    const bool reusesBits = mode == SELMODE::VSEL_CMPMASK_SPR;
    if (!reusesBits) core.Require(Feature::SelectModes, "the modes other than VSEL_CMPMASK_SPR");
    if (!reusesBits && selector.kind == Kind::Tensor && src1.kind != Kind::Register) UseScratch(core);
    const Source bits = BitsFor(core, selector, mode);
    const Lanes lanes(core, shape, WidthOf(dst));
    if (lanes.Empty()) return;
    const Stream to(core, "dst", dst, lanes, shape.dst);
    const Stream a(core, "src0", src0, lanes, shape.src0);
    std::optional<Stream> b;
    if (src1.kind == Kind::Tensor) b.emplace(core, "src1", src1.tensor, lanes, shape.src1);
    const int64_t bitPitch = reusesBits ? 0 : lanes.perRepeat;
    int64_t bitCount = 0;
    lanes.ForEachRectangle([&](int64_t first, int64_t repeats, Lanes::Run run) {
        bitCount = std::max(bitCount, (first + repeats - 1) * bitPitch + run.first + run.count);
    });

    Instruction& instruction = core.Begin(PIPE_V);
    if (bits.kind == Kind::Tensor)
        instruction.Reads("selMask", bits.tensor, Bytes(CeilDiv(bitCount, 8)), reusesBits ? 16 : kBlock);
    a.Record(instruction, lanes, false);
    if (b) b->Record(instruction, lanes, false);
    to.Record(instruction, lanes, true);
    core.Validate();
    for (const Stream* src : {&a, b ? &std::as_const(*b) : nullptr}) {
        if (src != nullptr && Entangled(lanes, to, *src)) CheckOverlap(core, lanes, to, *src, false);
    }
    if (!core.Issue()) return;

    const auto& registerBits = core.state.vector.compareMask;
    const uint8_t* first =
        bits.kind == Kind::Tensor ? reinterpret_cast<uint8_t*>(core.Data(bits.tensor)) : registerBits.data();
    const std::vector<uint8_t> choices(first, first + CeilDiv(bitCount, 8)); // dst may overwrite them
    const void* scalar = src1.kind == Kind::Scalar ? static_cast<const void*>(&src1.scalar) : registerBits.data();
    lanes.ForEach([&](int64_t repeat, int64_t lane) {
        const int64_t bit = repeat * bitPitch + lane;
        const Stream* chosen = BitAt(choices.data(), bit) ? &a : (b ? &*b : nullptr);
        const void* value = chosen != nullptr ? core.Data(chosen->operand) + chosen->Offset(repeat, lane) : scalar;
        char* const place = core.Data(dst) + to.Offset(repeat, lane);
        dst.type == Type::Half ? Store(place, Load<uint16_t>(value)) : Store(place, Load<uint32_t>(value));
        if (!core.Tainted()) return;
        const uint8_t ofValue = chosen != nullptr ? core.Shadow(chosen->operand)[chosen->Offset(repeat, lane)] : 0;
        const uint8_t ofBit = bits.kind == Kind::Tensor ? core.Shadow(bits.tensor)[bit / 8] : 0;
        std::memset(core.Shadow(dst) + to.Offset(repeat, lane), core.Derive(std::max(ofValue, ofBit)),
                    dst.elementBytes);
    });
}

uint64_t Compact(const Operand& dst, const Operand& src, const Source& pattern, bool counted, uint32_t count,
                 const AscendC::GatherMaskParams& params)
{
    Core& core = Enter("GatherMask");
    if (!core.OnVector()) return 0;
    core.CheckMemory("dst", dst, {Memory::UB});
    core.CheckType("dst", dst, kTwoOrFourBytes);
    const int64_t size = dst.elementBytes;
    const bool byBits = pattern.kind == Kind::Tensor;
    if (byBits) core.CheckMemory("the pattern", pattern.tensor, {Memory::UB});
    byBits ? core.CheckType("the pattern", pattern.tensor, {size == 2 ? Type::UInt16 : Type::UInt32})
           : core.CheckRange("the pattern", pattern.scalar, 1, 7);
    if (counted) core.CheckRange("mask", count, 1, LargestOf(Memory::UB) * 8);
    core.state.vector.ResetMask();
    core.state.vector.SetMask(count, 0);

    const Lanes lanes(kRepeatBits / WidthOf(dst), params.repeatTimes, counted ? count : kRepeatBits / WidthOf(dst));
    const Stream from(core, "src0", src, lanes, {params.src0BlockStride, params.src0RepeatStride});
    Instruction& instruction = core.Begin(PIPE_V);
    from.Record(instruction, lanes, false);
    if (byBits)
        instruction.Reads("the pattern", pattern.tensor,
                          Bytes(CeilDiv(lanes.Active(), 8)).Repeat(lanes.repeats, params.src1RepeatStride * kBlock),
                          kBlock);
    core.Validate();

    std::vector<int64_t> kept;
    const auto fixed = static_cast<int64_t>(pattern.scalar);
    lanes.ForEach([&](int64_t repeat, int64_t lane) {
        const bool keeps = byBits ? BitAt(core.Data(pattern.tensor) + repeat * params.src1RepeatStride * kBlock, lane)
                                  : fixed == 7 || (fixed < 3 ? lane % 2 == fixed - 1 : lane % 4 == fixed - 3);
        if (keeps && static_cast<int64_t>(kept.size()) <= LargestOf(Memory::UB))
            kept.push_back(from.Offset(repeat, lane));
    });
    instruction.Writes("dst", dst, Bytes(kept.size() * size), kBlock);
    core.Validate();
    if (!core.Issue()) {
        if (byBits) core.recorder->NeedData();
        return kept.size();
    }
    // The bits decide a count that the scalar unit gets.
    for (int64_t repeat = 0; byBits && core.Tainted() && repeat < lanes.repeats; ++repeat) {
        core.checker->OnScalarLoad(core.Shadow(pattern.tensor) + repeat * params.src1RepeatStride * kBlock,
                                   CeilDiv(lanes.Active(), 8));
    }
    core.Move(dst, src, [&](char* to, const char* source) {
        for (size_t i = 0; i < kept.size(); ++i)
            size == 2 ? Store(to + 2 * i, Load<uint16_t>(source + kept[i]))
                      : Store(to + 4 * i, Load<uint32_t>(source + kept[i]));
    });
    return kept.size();
}

} // namespace kukri::sim::vec
