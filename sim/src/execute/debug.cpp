// Printing from a kernel, and its assertions.
#include "kukri/sim/ascendc/debug.hpp"

#include <cstdlib>
#include <string_view>

#include "runtime/grid.hpp"

namespace kukri::sim {
namespace {

template <class T>
std::string Formatted(const std::string& specification, T value)
{
    std::string text(std::max(0, std::snprintf(nullptr, 0, specification.c_str(), value)), '\0');
    std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
    return text;
}

/// `flags` is the conversion without its length and letter.
std::string Convert(const std::string& flags, char letter, const Printed& argument)
{
    using Kind = Printed::Kind;
    const auto is = [&](std::string_view letters) { return letters.find(letter) != letters.npos; };
    const auto integer = static_cast<long long>(argument.bits);
    const auto floating = simd::BitCast<double>(argument.bits);
    if (is("fFeEgGaA"))
        return Formatted(flags + letter, argument.kind == Kind::Floating ? floating : static_cast<double>(integer));
    if (argument.kind == Kind::Floating) return Formatted(flags + 'f', floating);
    if (is("c")) return Formatted(flags + 'c', static_cast<int>(integer));
    if (is("s") && argument.kind == Kind::Pointer && integer != 0)
        return Formatted(flags + 's', reinterpret_cast<const char*>(integer));
    if (is("sp")) return Formatted(flags + 'p', reinterpret_cast<const void*>(integer));
    if (!is("uxXo")) return Formatted(flags + (argument.kind == Kind::Signed ? "lld" : "llu"), integer);
    return Formatted(flags + "ll" + letter, argument.bytes < 8 ? integer & 0xFFFFFFFF : integer);
}

std::string Expand(std::string_view format, const Printed* next, size_t count)
{
    const Printed* const end = next + count;
    std::string text;
    for (size_t at = 0; at < format.size(); ++at) {
        const size_t letter = format.find_first_not_of("-+ #0123456789.*hlLjzt", at + 1);
        if (format[at] != '%' || letter == format.npos || format[letter] == '%' || next == end) {
            text += format[at];
            if (format.substr(at, 2) == "%%") ++at;
            continue;
        }
        std::string flags;
        for (; at < letter; ++at) {
            if (format[at] == '*' && next + 1 < end) flags += std::to_string(static_cast<int>(next++->bits));
            if (format[at] != '*' && std::isalpha(format[at]) == 0) flags += format[at];
        }
        text += Convert(flags, format[letter], *next++);
    }
    return text;
}

std::string Prefix(const Core& core)
{
    const int perBlock = core.id.cube ? 1 : core.grid.config.type.vectorCores;
    return Concat(core.id.cube ? "[AIC Block " : "[AIV Block ", core.id.block * perBlock + core.id.subBlock, '/',
                  core.grid.config.blocks * perBlock, "] ");
}

/// Flushed, so that it is not lost if the program then crashes.
int Write(const std::string& text)
{
    std::fwrite(text.data(), 1, text.size(), stdout);
    std::fflush(stdout);
    return static_cast<int>(text.size());
}

} // namespace

int Print(const char* format, const Printed* arguments, size_t count)
{
    const std::string text = Expand(format, arguments, count);
    if (Core::Running() == nullptr) return std::printf("%s", text.c_str());
    Core& core = Enter("printf");
    const bool startsLine = std::exchange(core.state.atLineStart, !text.empty() && text.back() == '\n');
    return Write(startsLine ? Prefix(core) + text : text);
}

void Abort(const char* condition, const char* format, const Printed* arguments, size_t count)
{
    std::string message = Expand(format, arguments, count);
    while (!message.empty() && message.back() == '\n') message.pop_back();
    message = Concat('`', condition, "` does not hold", message.empty() ? "" : ": ", message);
    if (Core::Running() != nullptr) Enter("assert").Fail(Problem::Parameter, message);
    std::fputs(Format({Severity::Error, std::nullopt, {CaptureHostStack(), "assert: " + message}}).c_str(), stderr);
    std::abort();
}

/// It only looks: it adds no order between pipes, and takes no part in races.
void Dump(const Operand& tensor, uint32_t tag, uint32_t count, const uint32_t* shape, int rank)
{
    Core& core = Enter("DumpTensor");
    core.CheckMemory("the tensor", tensor, {Memory::GM, Memory::UB, Memory::L1, Memory::L0C});
    if (tensor.memory != Memory::GM && (tensor.memory == Memory::UB) == core.id.cube && !core.id.coupled) return;
    core.Begin(PIPE_S).Reads(
        "the tensor", tensor,
        Bytes(tensor.type == Type::Int4 ? CeilDiv(count, 2) : int64_t{count} * tensor.elementBytes), 1);
    core.Validate();

    std::ostringstream text;
    text << Prefix(core) << "DumpTensor: desc=" << tag << ", addr=" << std::hex << tensor.address << std::dec
         << ", data_type=" << tensor.type << ", position=" << tensor.memory << ", dump_size=" << count << "\n[";
    const int64_t row = rank > 1 && shape[rank - 1] > 0 ? shape[rank - 1] : INT64_MAX;
    for (int64_t i = 0; i < count; ++i) {
        if (i > 0) text << (i % row == 0 ? "]\n[" : ", ");
        if (tensor.type == Type::Int4) {
            text << int{LoadNibble(core.Data(tensor), i)};
        } else {
            VisitType(tensor.type, [&](auto element) {
                text << +Load<decltype(element)>(core.Data(tensor) + i * tensor.elementBytes);
            });
        }
    }
    Write(text.str() + "]\n");
}

} // namespace kukri::sim

void AscendC::Trap() { kukri::sim::Enter("Trap").Fail(kukri::sim::Problem::Parameter, "the kernel stopped itself"); }
