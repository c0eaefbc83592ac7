#include "driver/declaration.hpp"

namespace kukri::driver {
namespace {

using Parameter = KernelDeclaration::Parameter;

bool IsAttribute(std::string_view word)
{
    return IsOneOf(word, "__attribute__", "__mix__", "__launch_bounds__", "alignas", "decltype", "__declspec");
}

bool IsQualifier(std::string_view word)
{
    return IsOneOf(word, "const", "volatile", "struct", "enum", "union", "class", "typename", "__restrict",
                   "__restrict__", "__kfc_workspace__", "__ubuf__", "__cbuf__");
}

bool IsBuiltInType(std::string_view word)
{
    return IsOneOf(word, "void", "bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double",
                   "auto");
}

class ListReader {
public:
    ListReader(Tokens& tokens, bool ofTemplate) : tokens_(tokens), ofTemplate_(ofTemplate) {}

    /// Reads the parameters after the bracket at `open`, and returns the bracket that ends them.
    size_t Read(size_t open)
    {
        size_t begin = open + 1;
        size_t defaultAt = 0;
        int angles = 0;
        for (size_t i = begin; i < tokens_.Size() && !IsOneOf(tokens_[i], ";", "}"); ++i) {
            const std::string_view token = tokens_[i];
            const bool ends = ofTemplate_ ? token == ">" && angles == 0 : token == ")";
            if (ends || (token == "," && angles == 0)) {
                if (i > begin && !(i == begin + 1 && tokens_[begin] == "void"))
                    Add({begin, defaultAt > begin ? defaultAt : i});
                if (ends) return i;
                begin = i + 1;
            } else if (tokens_.Opens(i)) {
                i = tokens_.Closer(i);
            } else if (token == "=" && angles == 0 && defaultAt < begin) {
                defaultAt = i;
            } else if (token == "<" && OpensArguments(i)) {
                ++angles;
            } else if (token == ">" && angles > 0) {
                --angles;
            }
        }
        tokens_.Fail(open, "kukri cc cannot find the end of this kernel's parameters");
    }

    void NameTheUnnamed()
    {
        for (const auto& [after, name] : unnamed_) tokens_.InsertAfter(after, ' ' + name);
    }

    std::vector<Parameter> parameters;

private:
    /// After a parameter that holds a value, or as half of `<<`, it is an operator.
    bool OpensArguments(size_t i) const
    {
        return tokens_.IsWord(i - 1) && tokens_[i + 1] != "<" && values_.count(tokens_[i - 1]) == 0;
    }

    void Add(Range range)
    {
        std::vector<size_t> plain; // what is outside brackets and attributes
        for (size_t i = range.begin; i < range.end; ++i) {
            if (tokens_.Opens(i)) {
                i = tokens_.Closer(i);
            } else if (tokens_[i] != "__attribute__") {
                plain.push_back(i);
            }
        }
        if (plain.empty()) tokens_.Fail(range.begin, "kukri cc cannot read this parameter");
        const size_t last = plain.back();
        const std::string_view before = plain.size() > 1 ? tokens_[plain[plain.size() - 2]] : "";
        bool typed = ofTemplate_ && IsOneOf(before, "class", "typename", "...");
        for (const size_t i : plain) typed |= i != last && tokens_.IsWord(i) && !IsQualifier(tokens_[i]);
        const bool named = typed && before != "::" && tokens_.IsWord(last) && !IsQualifier(tokens_[last]) &&
                           !IsBuiltInType(tokens_[last]) && tokens_[last] != "decltype";

        const std::string name =
            named ? std::string(tokens_[last])
                  : (ofTemplate_ ? "kukriType" : "kukriArgument") + std::to_string(parameters.size());
        parameters.push_back({range, name, (named ? before : tokens_[last]) == "..."});
        if (!named) unnamed_.emplace_back(tokens_[last + 1] == "[" ? last : range.end - 1, name);
        if (named && tokens_[range.begin] != "template") values_.insert(tokens_[last]);
    }

    Tokens& tokens_;
    bool ofTemplate_;
    std::set<std::string_view> values_;
    std::vector<std::pair<size_t, std::string>> unnamed_;
};

/// Returns the kernel's name, and the parenthesis after it and any template arguments.
std::pair<size_t, size_t> FindName(const Tokens& tokens, size_t from)
{
    size_t name = 0;
    int angles = 0;
    for (size_t i = from + 1; i < tokens.Size() && !IsOneOf(tokens[i], ";", "{", "}"); ++i) {
        if (tokens[i] == "(" && angles == 0 && name != 0 && !IsAttribute(tokens[i - 1])) return {name, i};
        if (tokens.Opens(i)) i = tokens.Closer(i);
        if (tokens.IsWord(i) && angles == 0) name = i;
        angles += tokens[i] == "<" && tokens.IsWord(i - 1) ? 1 : (tokens[i] == ">" && angles > 0 ? -1 : 0);
    }
    tokens.Fail(from, "__global__ must precede a function's name");
}

} // namespace

size_t StartOfDeclaration(const Tokens& tokens, size_t inside)
{
    while (inside > 0 && !IsOneOf(tokens[inside - 1], ";", "{", "}")) --inside;
    return inside;
}

KernelDeclaration ReadKernel(Tokens& tokens, size_t index)
{
    const size_t start = StartOfDeclaration(tokens, index);
    const auto [name, open] = FindName(tokens, index);
    ListReader function(tokens, false);
    size_t next = function.Read(open) + 1;
    while (next < tokens.Size() && !IsOneOf(tokens[next], "{", ";", "}"))
        next = tokens.Opens(next) ? tokens.Closer(next) + 1 : next + 1;

    KernelDeclaration kernel{{start, name},
                             std::string(tokens[name]),
                             tokens.Spell({name, open}),
                             tokens[start] == "template",
                             function.parameters};
    if (tokens[next] != "{") return kernel;
    kernel.body = {next + 1, tokens.Closer(next)};
    function.NameTheUnnamed();
    for (size_t i = open; i < next; ++i) {
        if (IsOneOf(tokens[i], "__restrict", "__restrict__"))
            tokens.Erase({i, i + 1}); // type traits do not see through it
    }
    if (kernel.isTemplate && tokens[start + 1] == "<" && tokens[start + 2] != ">") {
        ListReader types(tokens, true);
        types.Read(start + 1);
        types.NameTheUnnamed();
        // A pack takes all that follow it, so the rest must be deduced.
        std::string arguments;
        for (const Parameter& type : types.parameters) {
            arguments += (arguments.empty() ? "" : ", ") + type.Use();
            if (type.pack) break;
        }
        kernel.self += '<' + arguments + '>';
    }
    return kernel;
}

} // namespace kukri::driver
