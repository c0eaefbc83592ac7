// Cast and CastDeq.
#include "kukri/sim/ascendc/vector/cast.hpp"

#include <cmath>

#include "execute/convert.hpp"
#include "execute/flags.hpp"
#include "execute/vector/elementwise.hpp"

namespace kukri::sim::vec {
namespace {

using AscendC::RoundMode;

constexpr const char* kModeNames[] = {"CAST_NONE",  "CAST_RINT",  "CAST_FLOOR", "CAST_CEIL",
                                      "CAST_ROUND", "CAST_TRUNC", "CAST_ODD"};

void CheckConversion(Core& core, Type to, Type from, RoundMode mode)
{
    core.CheckRange("the rounding mode", static_cast<int>(mode), 0, static_cast<int>(RoundMode::CAST_ODD));
    for (const Conversion& conversion : core.generation.conversions) {
        if (conversion.from != from || conversion.to != to) continue;
        if ((conversion.modes >> static_cast<int>(mode) & 1U) != 0) return;
        std::vector<const char*> legal;
        for (size_t i = 0; i < std::size(kModeNames); ++i) {
            if ((conversion.modes >> i & 1U) != 0) legal.push_back(kModeNames[i]);
        }
        core.Fail(Problem::Parameter, from, " to ", to, " cannot use ", kModeNames[static_cast<int>(mode)],
                  "; it takes ", Alternatives(legal));
    }
    core.Fail(Problem::Parameter, "the ", core.generation.name, " does not convert ", from, " to ", to, " in one step");
}

bool Nearest(RoundMode mode) { return mode == RoundMode::CAST_NONE || mode == RoundMode::CAST_RINT; }

void ToIntegers(const Core& core, char* dst, Type to, const float* values, RoundMode mode, int64_t count)
{
    const bool clamps = core.state.vector.saturateCasts;
    const auto convert = [&](auto type, int64_t i) {
        using T = decltype(type);
        const float rounded = RoundToInteger(values[i], mode);
        return clamps || std::isinf(rounded)
                   ? Saturate<T>(rounded)
                   : static_cast<T>(std::fabs(rounded) < 0x1p63F ? static_cast<int64_t>(rounded) : 0);
    };
    if (to == Type::Int4) {
        const auto nibble = [&](int64_t i) {
            return (clamps ? std::clamp<int>(convert(int16_t{}, i), -8, 7) : convert(int16_t{}, i)) & 0xF;
        };
        for (int64_t i = 0; i < count; i += 2) dst[i / 2] = static_cast<char>(nibble(i) | nibble(i + 1) << 4);
        return;
    }
    VisitType(to, [&](auto type) {
        if constexpr (std::is_integral_v<decltype(type)>) {
            for (int64_t i = 0; i < count; ++i) Store(dst + i * sizeof type, convert(type, i));
        }
    });
}

void FromFloats(Core& core, char* dst, Type to, const char* src, Type from, RoundMode mode, int64_t count)
{
    float scratch[kBatch];
    const float* values = WidenFloats(scratch, src, from, count);
    if (kFp8.Has(to)) return NarrowFloats(core, dst, to, values, count);
    if (!IsFloating(to)) return ToIntegers(core, dst, to, values, mode, count);
    if (to == from) {
        std::transform(values, values + count, scratch,
                       [=](float x) { return x == 0 ? 0.0F : RoundToInteger(x, mode); });
    } else if (!Nearest(mode)) {
        std::transform(values, values + count, scratch, [=](float x) { return RoundToType(x, to, mode); });
    }
    NarrowFloats(core, dst, to, to == from || !Nearest(mode) ? scratch : values, count);
}

void FromIntegers(Core& core, char* dst, Type to, const char* src, Type from, RoundMode mode, int64_t count)
{
    int64_t integers[kBatch];
    VisitType(from, [&](auto type) {
        for (int64_t i = 0; i < count; ++i) {
            // NOLINTNEXTLINE(bugprone-signed-char-misuse): int8 is a number here
            integers[i] = from == Type::Int4 ? LoadNibble(src, i)
                                             : static_cast<int64_t>(Load<decltype(type)>(src + i * sizeof type));
        }
    });
    if (!IsFloating(to)) {
        const int64_t size = SizeOf(to);
        const int64_t limit =
            size < SizeOf(from) && core.state.vector.saturateCasts ? (int64_t{1} << (8 * size - 1)) - 1 : INT64_MAX;
        for (int64_t i = 0; i < count; ++i) {
            const int64_t value = std::clamp(integers[i], -limit - 1, limit);
            std::memcpy(dst + i * size, &value, size);
        }
        return;
    }
    const bool scaled = from == Type::Int32 && to == Type::Half;
    const float scale = scaled ? HalfScale(core) : 1;
    float values[kBatch];
    for (int64_t i = 0; i < count; ++i)
        values[i] =
            scaled || Nearest(mode) ? static_cast<float>(integers[i]) * scale : RoundToType(integers[i], to, mode);
    NarrowFloats(core, dst, to, values, count);
}

void Convert(Core& core, const Operand& dst, const Operand& src, RoundMode mode, const VectorShape& shape)
{
    CheckConversion(core, dst.type, src.type, mode);
    const Lanes lanes(core, shape, std::max(WidthOf(dst), WidthOf(src)));
    const Elementwise call{lanes, {core, "dst", dst, lanes, shape.dst}, Stream(core, "src", src, lanes, shape.src0)};
    call.Run(core, [&](char* to, const char* from, const char* /*none*/, int64_t count) {
        (IsFloating(src.type) || (kFp8 | kFp4).Has(src.type) ? FromFloats : FromIntegers)(core, to, dst.type, from,
                                                                                          src.type, mode, count);
    });
}

} // namespace

void Cast(const Operand& dst, const Operand& src, RoundMode mode, const VectorShape& shape)
{
    Core& core = Enter("Cast");
    if (core.OnVector()) Convert(core, dst, src, mode, shape);
}

void CastScaled(const Operand& dst, const Operand& src, bool perLane, bool upperHalf, const VectorShape& shape)
{
    constexpr int64_t kWords = 16;
    Core& core = Enter("CastDeq");
    if (!core.OnVector()) return;
    core.CheckType("src", src, {Type::Int16, Type::Int32});
    core.CheckType("dst", dst, src.type == Type::Int32 ? TypeSet{Type::Half} : kBytes);
    if (src.type == Type::Int32) return Convert(core, dst, src, RoundMode::CAST_NONE, shape);
    const VectorRegisters& registers = core.state.vector;
    if (perLane ? !registers.deqTable : !registers.deqScale) {
        core.Fail(Problem::Parameter, "it needs an earlier SetDeqScale with ",
                  perLane ? "a tensor" : "a scale, an offset and a sign");
    }

    // Each block of the source fills half a block.
    const Lanes lanes(core, shape, WidthOf(src));
    const Stream from(core, "src", src, lanes, shape.src0);
    Stream to(core, "dst", dst, lanes, shape.dst);
    to.perBlock = kWords;
    to.lead = upperHalf ? kWords : 0;
    if (lanes.dense) to.strides = from.strides;
    Instruction& instruction = core.Begin(PIPE_V);
    from.Record(instruction, lanes, false);
    to.Record(instruction, lanes, true);
    if (perLane) instruction.Reads("the scale table", *registers.deqTable, Bytes(kWords * 8), kBlock);
    if (!core.Issue()) return;
    lanes.ForEach([&](int64_t repeat, int64_t lane) {
        const ScaleWord word{perLane ? Load<uint64_t>(core.Data(*registers.deqTable) + lane % kWords * 8)
                                     : *registers.deqScale};
        if (word.Signed() != (dst.type == Type::Int8))
            core.Flag(Problem::Parameter, "dst holds ", dst.type, ", which signMode contradicts");
        core.Data(dst)[to.Offset(repeat, lane)] =
            word.ToByte(Load<int16_t>(core.Data(src) + from.Offset(repeat, lane)) * word.Scale());
        if (core.Tainted())
            core.Shadow(dst)[to.Offset(repeat, lane)] = core.Derive(core.Shadow(src)[from.Offset(repeat, lane)]);
    });
}

void SetScaleTable(const Operand& table, const AscendC::VdeqInfo& info)
{
    Core& core = Enter("SetDeqScale");
    if (!core.OnVector()) return;
    core.CheckMemory("the table", table, {Memory::UB});
    core.CheckType("the table", table, {Type::UInt64});
    core.Begin(PIPE_S).Writes("the table", table, Bytes(sizeof(uint64_t[16])), kBlock);
    core.Issue();
    for (int i = 0; i < 16; ++i)
        Store(core.Data(table) + i * 8, ScaleWord::Of(info.vdeqScale[i], info.vdeqOffset[i], info.vdeqSignMode[i]));
    HandOver(core, PIPE_S, PIPE_V);
    core.state.vector.deqTable = table;
    core.state.vector.deqScale.reset();
}

} // namespace kukri::sim::vec

void AscendC::SetDeqScale(half scale)
{
    kukri::sim::VectorRegisters& registers = kukri::sim::Enter("SetDeqScale").state.vector;
    registers.deqScale = scale.bits;
    registers.deqTable.reset();
}

void AscendC::SetDeqScale(float scale, int16_t offset, bool isSigned)
{
    kukri::sim::VectorRegisters& registers = kukri::sim::Enter("SetDeqScale").state.vector;
    registers.deqScale = kukri::sim::ScaleWord::Of(scale, offset, isSigned).bits;
    registers.deqTable.reset();
}
