#include "kukri/sim/finding.hpp"

#include "kukri/sim/printable.hpp"
#include "source_lines.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

const char* NameOf(Problem problem)
{
    constexpr const char* kNames[] = {"race",          "deadlock", "bounds",   "alignment",
                                      "uninitialized", "capacity", "parameter"};
    return kNames[static_cast<int>(problem)];
}

const char* NameOf(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }

std::string Format(const Remark& remark, const std::string& label)
{
    const std::vector<SourceLine> lines = Resolve(remark.stack);
    if (lines.empty()) {
        return Concat("kernel: ", label, remark.text,
                      remark.stack.depth > 0 ? " (build with -g to see the line)\n" : "\n");
    }
    const auto place = [](const SourceLine& line) { return Concat(Printable(line.file), ':', line.line, ": "); };
    std::string text = Concat(place(lines[0]), label, remark.text, '\n');
    for (size_t i = 1; i < lines.size(); ++i) text += place(lines[i]) + "note: called from here\n";
    return text;
}

std::string Quoted(const std::string& text)
{
    std::string quoted = "\"";
    for (const char letter : Printable(text)) {
        if (letter == '"' || letter == '\\') quoted += '\\';
        quoted += letter;
    }
    return quoted + '"';
}

template <class Iterator, class Convert>
std::string List(Iterator begin, Iterator end, const Convert& convert)
{
    std::string list = "[";
    for (Iterator item = begin; item != end; ++item) list += (item == begin ? "{" : ", {") + convert(*item) + '}';
    return list + ']';
}

std::string Fields(const Remark& remark)
{
    const auto place = [](const SourceLine& line) {
        return Concat("\"file\": ", Quoted(line.file), ", \"line\": ", line.line);
    };
    const std::vector<SourceLine> lines = Resolve(remark.stack);
    return Concat("\"message\": ", Quoted(remark.text), ", ",
                  lines.empty() ? R"("file": null, "line": null)" : place(lines[0]),
                  ", \"callers\": ", List(lines.begin() + (lines.empty() ? 0 : 1), lines.end(), place));
}

} // namespace

std::string Format(const Finding& finding)
{
    std::string label = Concat(NameOf(finding.severity), ": ");
    if (finding.problem) label += Concat(NameOf(*finding.problem), ": ");
    std::string text = Format(finding.what, label);
    for (const Remark& note : finding.notes) text += Format(note, "note: ");
    return text;
}

std::string ToJson(const Finding& finding)
{
    return Concat("{\"severity\": ", Quoted(NameOf(finding.severity)),
                  ", \"kind\": ", finding.problem ? Quoted(NameOf(*finding.problem)) : "null",
                  ", \"kernel\": ", finding.kernel.empty() ? "null" : Quoted(finding.kernel), ", ",
                  Fields(finding.what), ", \"notes\": ", List(finding.notes.begin(), finding.notes.end(), Fields), '}');
}

} // namespace kukri::sim
