#include "project/cmake_file.hpp"

#include <algorithm>
#include <sstream>

#include "driver/encoding.hpp"
#include "driver/tokens.hpp"
#include "kukri/core/status.hpp"

namespace kukri::project {
namespace {

using driver::Command;
using driver::IsOneOf;
using driver::Path;

class Reader {
public:
    Reader(Path file, const Path& root) : file_(std::move(file)), text_(driver::ReadFile(file_))
    {
        text_ = driver::ToUtf8(text_).value_or(text_);
        variables_ = {{"CMAKE_CURRENT_SOURCE_DIR", file_.parent_path()},
                      {"CMAKE_CURRENT_LIST_DIR", file_.parent_path()},
                      {"CMAKE_SOURCE_DIR", root},
                      {"PROJECT_SOURCE_DIR", root}};
    }

    std::vector<CMakeCommand> Read()
    {
        std::vector<CMakeCommand> commands;
        int depth = 0;
        for (SkipSpace(); at_ < text_.size(); SkipSpace()) {
            CMakeCommand command = ReadCommand();
            if (IsOneOf(command.name, "if", "foreach", "while", "function", "macro")) ++depth;
            if (depth == 0) commands.push_back(command);
            if (depth == 0 && command.name == "set" && !command.arguments.empty()) Set(command.arguments);
            if (IsOneOf(command.name, "endif", "endforeach", "endwhile", "endfunction", "endmacro")) --depth;
        }
        return commands;
    }

private:
    int LineOf(size_t at) const
    {
        return 1 + static_cast<int>(std::count(text_.begin(), text_.begin() + std::min(at, text_.size()), '\n'));
    }
    bool AtSpace() const { return std::isspace(static_cast<unsigned char>(text_[at_])) != 0; }

    [[noreturn]] void Fail(size_t at, const char* reason) const
    {
        throw std::runtime_error(Concat(file_.string(), ':', LineOf(at), ": ", reason));
    }

    /// [[text]] or [=[text]=], if one starts here.
    std::optional<std::string> TakeBracket()
    {
        const size_t open = text_.find_first_not_of('=', at_ + 1);
        if (text_[at_] != '[' || open == text_.npos || text_[open] != '[') return std::nullopt;
        const std::string close = ']' + text_.substr(at_ + 1, open - at_ - 1) + ']';
        const size_t end = text_.find(close, open);
        if (end == text_.npos) Fail(at_, "this bracket is never closed");
        at_ = end + close.size();
        return text_.substr(open + 1, end - open - 1);
    }

    void SkipSpace()
    {
        while (at_ < text_.size() && (AtSpace() || text_[at_] == '#')) {
            if (text_[at_++] == '#' && !TakeBracket()) at_ = std::min(text_.find('\n', at_), text_.size());
        }
    }

    CMakeCommand ReadCommand()
    {
        const size_t start = at_;
        CMakeCommand command{{}, {}, file_, LineOf(start)};
        for (; std::isalnum(static_cast<unsigned char>(text_[at_])) != 0 || text_[at_] == '_'; ++at_)
            command.name += static_cast<char>(std::tolower(text_[at_]));
        SkipSpace();
        if (command.name.empty() || text_[at_] != '(') Fail(start, "this is not a CMake command");
        int depth = 0;
        do {
            if (at_ >= text_.size()) Fail(start, "this command lacks its closing parenthesis");
            text_[at_] == '(' || text_[at_] == ')' ? void(depth += text_[at_++] == '(' ? 1 : -1)
                                                   : ReadArgument(command.arguments);
            if (depth > 0) SkipSpace();
        } while (depth > 0);
        return command;
    }

    void ReadArgument(Command& arguments)
    {
        if (const std::optional<std::string> literal = TakeBracket()) return arguments.push_back(*literal);
        std::string text;
        for (bool quoted = false; at_ < text_.size(); ++at_) {
            if (!quoted && (AtSpace() || text_[at_] == '(' || text_[at_] == ')' || text_[at_] == '#')) break;
            if (text_[at_] == '"') {
                quoted = !quoted;
            } else {
                at_ += text_[at_] == '\\' && at_ + 1 < text_.size() ? 1 : 0;
                text += text_[at_];
            }
        }
        for (size_t open = 0; (open = text.find("${", open)) != text.npos;) {
            const size_t close = text.find('}', open);
            const auto found =
                close == text.npos ? variables_.end() : variables_.find(text.substr(open + 2, close - open - 2));
            if (found == variables_.end()) return;
            text.replace(open, close + 1 - open, found->second);
            open += found->second.size();
        }
        if (text.find("$ENV{") != text.npos || text.find("$<") != text.npos) return;
        std::istringstream items(text);
        for (std::string item; std::getline(items, item, ';');) arguments.push_back(item);
    }

    void Set(const Command& arguments)
    {
        constexpr size_t kLongest = 1 << 16;
        std::string value;
        for (size_t i = 1; i < arguments.size() && arguments[i] != "CACHE"; ++i)
            value += (i > 1 ? ";" : "") + arguments[i];
        if (value.size() > kLongest) Fail(at_, "this variable is longer than 64 KiB");
        variables_[arguments[0]] = value;
    }

    Path file_;
    std::string text_;
    size_t at_ = 0;
    std::map<std::string, std::string> variables_;
};

} // namespace

Command CMakeCommand::After(std::string_view keyword, const Command& keywords) const
{
    const auto found = std::find(arguments.begin(), arguments.end(), keyword);
    if (found == arguments.end()) return {};
    return {found + 1, std::find_first_of(found + 1, arguments.end(), keywords.begin(), keywords.end())};
}

std::vector<CMakeCommand> ReadCMakeFile(const Path& file, const Path& projectRoot)
{
    return is_regular_file(file) ? Reader(file, projectRoot).Read() : std::vector<CMakeCommand>{};
}

} // namespace kukri::project
