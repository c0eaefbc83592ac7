#include "csv.hpp"

#include <algorithm>
#include <functional>

namespace kukri::cli {
namespace {

std::string Trimmed(std::string cell)
{
    size_t kept = 0;
    for (size_t at = 0; at < cell.size(); ++at) {
        const bool noBreakSpace = cell[at] == '\xC2' && cell[at + 1] == '\xA0';
        cell[kept++] = noBreakSpace ? ' ' : cell[at];
        at += noBreakSpace ? 1 : 0;
    }
    cell.resize(kept);
    cell.erase(cell.find_last_not_of(" \t\x1A") + 1);
    return cell.erase(0, cell.find_first_not_of(" \t"));
}

} // namespace

std::vector<CsvRow> SplitCsv(const std::string& text, char separator)
{
    std::vector<CsvRow> rows;
    CsvRow row{1, {""}};
    int line = 1;
    bool quoted = false;
    for (size_t i = 0; i <= text.size(); ++i) {
        const char c = i < text.size() ? text[i] : '\n';
        if (c == '\r' && text[i + 1] == '\n') continue;
        const bool newline = c == '\n' || c == '\r';
        line += newline ? 1 : 0;
        if (c == '"' && quoted && text[i + 1] == '"') {
            row.cells.back() += text[++i];
        } else if (c == '"' && (quoted || row.cells.back().find_first_not_of(' ') == std::string::npos)) {
            quoted = !quoted;
        } else if (c == separator && !quoted) {
            row.cells.emplace_back();
        } else if (newline && (!quoted || i == text.size())) {
            for (std::string& cell : row.cells) cell = Trimmed(cell);
            const bool blank = std::all_of(row.cells.begin(), row.cells.end(), std::mem_fn(&std::string::empty));
            if (!blank && row.cells[0].rfind('#', 0) != 0) rows.push_back(std::move(row));
            row = {line, {""}};
        } else {
            row.cells.back() += newline ? ' ' : c;
        }
    }
    return rows;
}

} // namespace kukri::cli
