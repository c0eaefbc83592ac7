#include "driver/arrays.hpp"

namespace kukri::driver {
namespace {

/// Every array gets its buffer's alignment, so these are dropped.
size_t SkipAttributes(const Tokens& tokens, size_t i)
{
    while (IsOneOf(tokens[i], "alignas", "__attribute__") && tokens[i + 1] == "(") i = tokens.Closer(i + 1) + 1;
    return i;
}

/// Returns the bracket after the first array's name, or 0 if this declares no array. Adds the type's words to `type`.
size_t ReadType(const Tokens& tokens, size_t start, std::string& type)
{
    int angles = 0;
    for (size_t i = SkipAttributes(tokens, start); i < tokens.Size(); i = SkipAttributes(tokens, i + 1)) {
        const std::string_view token = tokens[i];
        if (angles == 0 && tokens.IsWord(i) && tokens[i + 1] == "[") return type.empty() ? 0 : i + 1;
        if (IsOneOf(token, ";", "{", "}") || (angles == 0 && !tokens.IsWord(i) && !IsOneOf(token, "::", "<"))) break;
        angles += token == "<" ? 1 : (token == ">" ? -1 : 0);
        const std::string spelling = tokens.Spell({i, i + 1}); // the qualifier is erased by now
        if (!spelling.empty() && !IsOneOf(token, "extern", "static")) type += spelling + ' ';
    }
    return 0;
}

} // namespace

void PlaceOnChipArrays(Tokens& tokens, size_t qualifier, sim::Memory memory)
{
    size_t start = qualifier;
    while (start > 0 && !IsOneOf(tokens[start - 1], ";", "{", "}")) --start;
    std::string type;
    const size_t bracket = ReadType(tokens, start, type);
    if (bracket < qualifier) return;
    std::string code;
    size_t end = bracket;
    for (size_t name = bracket - 1; tokens.IsWord(name) && tokens[name + 1] == "["; name = end + 1) {
        for (end = name + 1; tokens[end] == "[";) end = tokens.Closer(end) + 1;
        code += "auto& " + std::string(tokens[name]) + " = ::kukri::sim::OnChipArray<" + type +
                tokens.Spell({name + 1, end}) + ">(" + std::to_string(static_cast<int>(memory)) + ", [] {}); ";
        end = SkipAttributes(tokens, end);
        if (tokens[end] != ",") break;
    }
    if (tokens[end] != ";") tokens.Fail(qualifier, "an on-chip array takes no initialiser");
    tokens.Erase({start, end});
    tokens.Replace(end, code);
}

} // namespace kukri::driver
