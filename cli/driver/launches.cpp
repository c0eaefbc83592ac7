#include "driver/launches.hpp"

namespace kukri::driver {
namespace {

bool Triple(const Tokens& tokens, size_t i, std::string_view symbol)
{
    return tokens[i] == symbol && tokens[i + 1] == symbol && tokens[i + 2] == symbol;
}

/// The parenthesis after `>>>`. Nested template arguments may look the same, but the statement goes on after them.
size_t FindArguments(const Tokens& tokens, size_t start)
{
    size_t first = 0;
    for (size_t i = start + 3; i < tokens.Size() && !IsOneOf(tokens[i], ";", ")", "]", "}") && !Triple(tokens, i, "<");
         ++i) {
        if (!tokens.Opens(i)) continue;
        const size_t close = tokens.Closer(i);
        if (tokens[i] == "(" && i >= start + 6 && Triple(tokens, i - 3, ">")) {
            if (IsOneOf(tokens[close + 1], ";", ")", ":")) return i;
            if (first == 0) first = i;
        }
        i = close;
    }
    if (first == 0) tokens.Fail(start, "this <<< needs a matching >>>, and then the kernel's arguments");
    return first;
}

/// The first token of a plain or qualified name that ends before `end`, with or without template arguments.
size_t StartOfCallee(const Tokens& tokens, size_t end)
{
    size_t i = end - 1;
    for (int angles = 0; i < tokens.Size() && (angles > 0 || tokens[i] == ">") && tokens[i] != ";"; --i)
        angles += tokens[i] == ">" ? 1 : (tokens[i] == "<" ? -1 : 0);
    while (tokens[i - 1] == "::") i -= tokens.IsWord(i - 2) ? 2 : 1;
    return i;
}

} // namespace

void RewriteLaunches(Tokens& tokens)
{
    for (size_t i = 1; i < tokens.Size(); ++i) {
        if (!Triple(tokens, i, "<") || tokens[i - 1] == "operator") continue;
        const size_t open = FindArguments(tokens, i);
        std::string launch = ", (void)::kukri::sim::LaunchStaged(" + tokens.Spell({i + 3, open - 3}) + ')';
        // A comma binds more loosely than ?: does.
        if (const size_t callee = StartOfCallee(tokens, i); tokens.IsWord(callee) && tokens[callee - 1] == ":") {
            tokens.InsertBefore(callee, "(");
            launch += ')';
        }
        tokens.InsertAfter(tokens.Closer(open), launch);
        tokens.Erase({i, open});
        i = open;
    }
}

} // namespace kukri::driver
