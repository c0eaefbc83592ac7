// A C++ source as it is written: its words and signs with their lines, without comments.
#pragma once

#include "driver/system.hpp"

namespace kukri::project {

struct Word {
    std::string text; ///< a name, a number, one sign, or a whole literal with its quotes
    int line;
};

/// The name in `#include <name>` is a literal too.
std::vector<Word> WordsOf(std::string_view source);

bool IsIdentifier(std::string_view text);
/// my_gemm gives MyGemm.
std::string CamelCase(std::string_view name);
std::string Replaced(std::string text, std::string_view from, std::string_view to);

/// Every regular file below `directory`, in order, apart from hidden ones.
std::vector<driver::Path> FilesUnder(const driver::Path& directory);
bool IsSource(const driver::Path& file);
bool IsSourceOrHeader(const driver::Path& file);

} // namespace kukri::project
