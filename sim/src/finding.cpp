#include "kukri/sim/finding.hpp"

#include "json.hpp"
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

json::Object& AddFields(json::Object& object, const Remark& remark)
{
    std::vector<SourceLine> lines = Resolve(remark.stack);
    object.Add("message", remark.text);
    json::AddPlace(object, lines);
    if (!lines.empty()) lines.erase(lines.begin());
    return object.Add("callers", json::Places(lines));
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
    json::Object object;
    object.Add("severity", NameOf(finding.severity));
    finding.problem ? object.Add("kind", NameOf(*finding.problem)) : object.Add("kind", json::kNull);
    finding.kernel.empty() ? object.Add("kernel", json::kNull) : object.Add("kernel", finding.kernel);
    const auto ofNote = [](const Remark& note) {
        json::Object fields;
        return AddFields(fields, note);
    };
    return AddFields(object, finding.what).Add("notes", json::Array(finding.notes, ofNote)).text;
}

} // namespace kukri::sim
