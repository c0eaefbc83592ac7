// Attributes that are given as text.
#include <algorithm>
#include <sstream>

#include "kukri/core/status.hpp"
#include "kukri/ops/operator.hpp"

namespace kukri::ops {
namespace {

template <class Number>
std::optional<Attribute> Parsed(const std::string& text, Number value)
{
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    return stream >> value && stream.eof() ? std::optional<Attribute>(value) : std::nullopt;
}

std::optional<Attribute> Parsed(const std::string& text, bool /*like*/)
{
    if (text == "true" || text == "True" || text == "1") return true;
    if (text == "false" || text == "False" || text == "0") return false;
    return std::nullopt;
}

std::optional<Attribute> Parsed(const std::string& text, const std::string& /*like*/) { return text; }

std::optional<Attribute> Parsed(const std::string& text, const Dims& /*like*/)
{
    Dims values;
    std::istringstream items(text);
    for (std::string item; std::getline(items, item, ',');) {
        const std::optional<Attribute> value = Parsed(item, int64_t{});
        if (!value) return std::nullopt;
        values.push_back(std::get<int64_t>(*value));
    }
    return values;
}

} // namespace

void ParseAttribute(const Operator& op, std::string_view assignment, Attributes& attributes)
{
    const size_t equals = assignment.find('=');
    if (equals == assignment.npos) throw TypeError(Concat(op.name, ": '", assignment, "' is not name=value"));
    const std::string name(assignment.substr(0, equals)), text(assignment.substr(equals + 1));
    // What does not parse stays a string, and the call says what it should have been.
    attributes[name] = text;
    for (const AttributeSpec& spec : op.attributes) {
        if (spec.name == name)
            attributes[name] =
                std::visit([&](const auto& like) { return Parsed(text, like); }, spec.byDefault).value_or(text);
    }
}

} // namespace kukri::ops
