#include "project/source_text.hpp"

#include <algorithm>

#include "driver/tokens.hpp"

namespace kukri::project {
namespace {

bool IsOfWord(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_'; }

/// Of the comment, literal, word or sign at the start of `text`.
size_t LengthOfFirst(std::string_view text, bool afterInclude)
{
    const auto through = [&](std::string_view end, size_t from) {
        const size_t at = text.find(end, from);
        return at == text.npos ? text.size() : at + end.size();
    };
    if (text.substr(0, 2) == "//") return through("\n", 2);
    if (text.substr(0, 2) == "/*") return through("*/", 2);
    if (afterInclude && text[0] == '<') return through(">", 1);
    size_t length = 1;
    if (text[0] == '"' || text[0] == '\'') {
        while (length < text.size() && text[length] != text[0] && text[length] != '\n')
            length += text[length] == '\\' ? 2 : 1;
        return std::min(length + 1, text.size());
    }
    const bool number = text[0] >= '0' && text[0] <= '9';
    while (IsOfWord(text[0]) && length < text.size() && (IsOfWord(text[length]) || (number && text[length] == '\'')))
        ++length;
    return length;
}

} // namespace

std::vector<Word> WordsOf(std::string_view source)
{
    std::vector<Word> words;
    for (int line = 1; !source.empty();) {
        const std::string_view first =
            source.substr(0, LengthOfFirst(source, !words.empty() && words.back().text == "include"));
        const bool comment = first.size() > 1 && first[0] == '/';
        if (!comment && std::isspace(static_cast<unsigned char>(first[0])) == 0)
            words.push_back({std::string(first), line});
        line += static_cast<int>(std::count(first.begin(), first.end(), '\n'));
        source.remove_prefix(first.size());
    }
    return words;
}

bool IsIdentifier(std::string_view text)
{
    return !text.empty() && (text[0] < '0' || text[0] > '9') && std::all_of(text.begin(), text.end(), IsOfWord);
}

std::string CamelCase(std::string_view name)
{
    std::string camel;
    for (size_t i = 0; i < name.size(); ++i) {
        const bool starts = i == 0 || name[i - 1] == '_';
        if (name[i] != '_')
            camel += starts ? static_cast<char>(std::toupper(static_cast<unsigned char>(name[i]))) : name[i];
    }
    return camel;
}

std::string Replaced(std::string text, std::string_view from, std::string_view to)
{
    for (size_t at = 0; (at = text.find(from, at)) != text.npos; at += to.size()) text.replace(at, from.size(), to);
    return text;
}

std::vector<driver::Path> FilesUnder(const driver::Path& directory)
{
    std::vector<driver::Path> files;
    if (!is_directory(directory)) return files;
    for (auto entry = std::filesystem::recursive_directory_iterator(directory); entry != end(entry); ++entry) {
        if (entry->path().filename().string()[0] == '.') {
            entry.disable_recursion_pending();
        } else if (entry->is_regular_file()) {
            files.push_back(entry->path());
        }
    }
    std::sort(files.begin(), files.end());
    return files;
}

bool IsSource(const driver::Path& file)
{
    return driver::IsOneOf(file.extension().string(), ".asc", ".cpp", ".cc", ".cxx", ".cce");
}

bool IsSourceOrHeader(const driver::Path& file)
{
    return IsSource(file) || driver::IsOneOf(file.extension().string(), ".h", ".hpp", ".hh", ".inc", ".inl");
}

} // namespace kukri::project
