#include "execute/high_level/formula.hpp"

#include "execute/convert.hpp"
#include "execute/vector/lanes.hpp"

namespace kukri::sim::vec {
namespace {

int64_t BytesIn(const Matrix& matrix, int64_t elements) { return CeilDiv(elements * WidthOf(matrix.operand), 8); }

void Record(Core& core, Instruction& instruction, const Matrix& matrix, bool write)
{
    if (!matrix.Present()) return;
    core.CheckMemory(matrix.role, matrix.operand, {Memory::UB});
    if (matrix.rows > LargestOf(Memory::UB) || matrix.pitch > 2 * LargestOf(Memory::UB)) {
        core.Fail(Problem::Bounds, matrix.role, " would have ", matrix.rows, " rows of ", matrix.pitch,
                  " elements, more than UB holds");
    }
    Effort& effort = instruction.effort;
    effort.repeats =
        std::max(effort.repeats, matrix.cols == matrix.pitch ? CeilDiv(matrix.rows * matrix.cols, kRepeatBits / 32)
                                                             : matrix.rows * CeilDiv(matrix.cols, kRepeatBits / 32));
    const Footprint footprint = Bytes(BytesIn(matrix, matrix.cols)).Repeat(matrix.rows, BytesIn(matrix, matrix.pitch));
    write ? instruction.Writes(matrix.role, matrix.operand, footprint, kBlock)
          : instruction.Reads(matrix.role, matrix.operand, footprint, kBlock);
}

} // namespace

float WidenScalar(Type type, uint64_t bits)
{
    return type == Type::UInt64 ? sim::Load<float>(&bits) : LoadAsFloat(&bits, type);
}

Formula::Formula(Core& core, std::initializer_list<Matrix> inputs, std::initializer_list<Matrix> outputs,
                 const Operand& tmp, const char* family)
    : core_(core)
{
    core.CheckMemory("dst", outputs.begin()->operand, {Memory::UB});
    core.state.vector.ResetMask();
    Instruction& instruction = core.Begin(PIPE_V);
    for (const Matrix& input : inputs) Record(core, instruction, input, false);
    for (const Matrix& output : outputs) Record(core, instruction, output, true);
    // How much of it a card uses is unpublished; any call that uses it at all uses its start.
    const bool hasScratch = tmp.memory != Memory::None && tmp.anchor > tmp.address;
    if (hasScratch) {
        for (const Access& access : instruction.accesses) {
            const auto offset = static_cast<int64_t>(tmp.address - access.operand.address);
            if (offset >= 0 && offset < access.footprint.End())
                core.Flag(Problem::Parameter, "tmp overlaps ", access.role, ", which this call does not allow");
        }
        Record(core, instruction, Vector("tmp", tmp, kBlock / tmp.elementBytes), true);
    }
    instruction.effort.highLevel = true;
    if (family != nullptr) instruction.effort.timedAs = family;
    computes_ = core.Issue();
}

Row Formula::Load(const Matrix& matrix, int64_t row)
{
    const Type type = matrix.operand.type;
    const int64_t start = BytesIn(matrix, row * matrix.pitch);
    const char* data = core_.Data(matrix.operand) + start;
    Row values(matrix.cols);
    if (IsFloating(type)) simd::Widen(values.data(), data, DTypeOf(type), matrix.cols);
    for (int64_t i = 0; !IsFloating(type) && i < matrix.cols; ++i) {
        const char* element = data + i * matrix.operand.elementBytes;
        values[i] = type == Type::Int4
                        ? LoadNibble(data, i)
                        : (type == Type::UInt64 ? sim::Load<float>(element) : LoadAsFloat(element, type));
    }
    const uint8_t* shadows = core_.Tainted() ? core_.Shadow(matrix.operand) + start : nullptr;
    for (int64_t i = 0; shadows != nullptr && i < matrix.cols; ++i) {
        const uint8_t shadow = shadows[i * WidthOf(matrix.operand) / 8];
        if (shadow != 0) values[i] = NAN;
        worst_ = std::max(worst_, shadow);
    }
    return values;
}

void Formula::Store(const Matrix& matrix, int64_t row, const Row& values)
{
    if (!matrix.Present()) return;
    const Type type = matrix.operand.type;
    const int64_t size = matrix.operand.elementBytes;
    const int64_t start = row * matrix.pitch * size;
    const auto count = static_cast<int64_t>(values.size());
    char* data = core_.Data(matrix.operand) + start;
    if (IsFloating(type)) NarrowFloats(core_, data, type, values.data(), count);
    for (int64_t i = 0; !IsFloating(type) && i < count; ++i) {
        data[i] = type == Type::Int8 ? Saturate<int8_t>(std::rint(values[i])) : Saturate<uint8_t>(std::rint(values[i]));
    }
    uint8_t* shadows = core_.Tainted() ? core_.Shadow(matrix.operand) + start : nullptr;
    for (int64_t i = 0; shadows != nullptr && i < count; ++i)
        std::memset(shadows + i * size, std::isnan(values[i]) ? core_.Derive(worst_) : 0, size);
    // A card writes something there, and kernels store it with the row.
    std::memset(data + count * size, 0, (matrix.cols - count) * size);
    if (shadows != nullptr) std::memset(shadows + count * size, 0, (matrix.cols - count) * size);
}

} // namespace kukri::sim::vec
