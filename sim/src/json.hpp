// Writes JSON, on one line.
#pragma once

#include <charconv>
#include <string>
#include <type_traits>
#include <vector>

#include "kukri/sim/printable.hpp"
#include "kukri/sim/source_line.hpp"

namespace kukri::sim::json {

/// Text that is already JSON.
struct Raw {
    std::string text;
};

/// With no `<`, so that it can also stand in a page's script element.
inline std::string Of(const std::string& text)
{
    std::string quoted = "\"";
    for (const char letter : Printable(text)) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        letter == '<' ? quoted += "\\u003c" : quoted += letter;
    }
    return quoted + '"';
}

inline std::string Of(const char* text) { return Of(std::string(text)); }
inline const std::string& Of(const Raw& raw) { return raw.text; }

template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
std::string Of(Number number)
{
    if constexpr (std::is_same_v<Number, bool>) return number ? "true" : "false";
    const auto value = static_cast<double>(number);
    if (std::is_integral_v<Number> || (value > 1e9 && value < 1e18))
        return std::to_string(static_cast<int64_t>(number));
    char text[32];
    return {text, std::to_chars(text, text + sizeof text, value, std::chars_format::general, 10).ptr};
}

inline const Raw kNull{"null"};

struct Object : Raw {
    Object() : Raw{"{}"} {}

    template <class Value>
    Object& Add(const std::string& key, const Value& value)
    {
        text.pop_back();
        text.append(text.size() == 1 ? "" : ", ").append(Of(key)).append(": ").append(Of(value)).push_back('}');
        return *this;
    }
};

template <class Range, class Convert>
Raw Array(const Range& items, const Convert& convert)
{
    std::string text;
    for (const auto& item : items) text.append(text.empty() ? "" : ",").append(Of(convert(item)));
    return {'[' + text + ']'};
}

inline Raw Places(const std::vector<SourceLine>& lines)
{
    return Array(lines,
                 [](const SourceLine& place) { return Object().Add("file", place.file).Add("line", place.line); });
}

/// The first of `lines`, or nulls.
inline Object& AddPlace(Object& object, const std::vector<SourceLine>& lines)
{
    return lines.empty() ? object.Add("file", kNull).Add("line", kNull)
                         : object.Add("file", lines[0].file).Add("line", lines[0].line);
}

} // namespace kukri::sim::json
