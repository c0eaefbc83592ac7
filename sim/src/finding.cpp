#include "finding.hpp"

#include "source_lines.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

std::string Format(const Remark& remark, const std::string& label)
{
    const std::vector<SourceLine> lines = Resolve(remark.stack);
    if (lines.empty()) return Concat("kernel: ", label, remark.text, " (build with -g to see the line)\n");
    std::string text = Concat(lines[0].file, ':', lines[0].line, ": ", label, remark.text, '\n');
    for (size_t i = 1; i < lines.size(); ++i)
        text += Concat(lines[i].file, ':', lines[i].line, ": note: called from here\n");
    return text;
}

} // namespace

std::string Format(const Finding& finding)
{
    constexpr const char* kNames[] = {"race",          "deadlock", "bounds",   "alignment",
                                      "uninitialized", "capacity", "parameter"};
    std::string text = Format(finding.what, Concat("error: ", kNames[static_cast<int>(finding.problem)], ": "));
    for (const Remark& note : finding.notes) text += Format(note, "note: ");
    return text;
}

} // namespace kukri::sim
