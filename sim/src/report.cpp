#include "report.hpp"

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <cstdlib>

#include "source_lines.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

std::string Lines(const Remark& remark)
{
    std::string lines;
    for (const SourceLine& line : Resolve(remark.stack)) lines += Concat(line.file, ':', line.line, ' ');
    return lines.empty() ? std::to_string(Hash(remark.stack)) : lines;
}

std::string KeyOf(const Finding& finding)
{
    std::string first = Lines(finding.what);
    std::string second;
    if (!finding.problem) {
        second = finding.what.text;
        second.erase(std::remove_if(second.begin(), second.end(), [](unsigned char c) { return std::isdigit(c); }),
                     second.end());
    } else if (finding.problem == Problem::Race && !finding.notes.empty()) {
        // In a loop, each of the two accesses in turn comes second.
        second = Lines(finding.notes[0]);
        if (second < first) first.swap(second);
    }
    return Concat(static_cast<int>(finding.severity), finding.problem ? static_cast<int>(*finding.problem) : -1, first,
                  '|', second);
}

} // namespace

void Print(const Finding& finding)
{
    std::fflush(stdout);
    std::fputs(Format(finding).c_str(), stderr);
    const char* path = std::getenv("KUKRI_REPORT");
    if (FILE* file = path == nullptr ? nullptr : std::fopen(path, "a")) {
        std::fprintf(file, "%s\n", ToJson(finding).c_str());
        std::fclose(file);
    }
}

void Reporter::Report(Finding finding)
{
    const std::lock_guard lock(mutex_);
    if (!seen_.insert(KeyOf(finding)).second) return;
    if (prints_) Print(finding);
    findings_.push_back(std::move(finding));
}

} // namespace kukri::sim
