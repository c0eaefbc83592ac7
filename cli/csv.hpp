// Comma-separated values, or those with another separator.
#pragma once

#include <string>
#include <vector>

namespace kukri::cli {

struct CsvRow {
    int line;
    std::vector<std::string> cells;
};

/// Cells may be quoted, and are trimmed. Empty rows and # comments are left out.
std::vector<CsvRow> SplitCsv(const std::string& text, char separator = ',');

} // namespace kukri::cli
