#include "named_operators.hpp"

#include "kukri/core/status.hpp"

namespace kukri::cli {
namespace {

using driver::Path;

/// The path, and the name after a colon.
std::pair<std::string, std::string> Split(const std::string& text)
{
    const size_t colon = text.rfind(':');
    std::error_code ignored;
    if (colon == text.npos || exists(Path(text), ignored)) return {text, ""};
    return {text.substr(0, colon), text.substr(colon + 1)};
}

/// The value of the option at `at`, and how many arguments it takes up.
std::pair<std::string, int> ValueAt(const std::vector<std::string>& arguments, size_t at, const std::string& option)
{
    if (arguments[at].rfind(option + '=', 0) == 0) return {arguments[at].substr(option.size() + 1), 1};
    if (arguments[at] != option || at + 1 == arguments.size()) return {"", 0};
    return {arguments[at + 1], 2};
}

} // namespace

bool NamesAPath(const std::string& text)
{
    for (const ops::Operator* op : ops::AllOperators()) {
        if (op->name == text) return false;
    }
    const Path path = Split(text).first;
    std::error_code ignored;
    return is_directory(path, ignored) || path.extension() == ".so";
}

project::BuiltLibrary OpenPath(const std::string& path, const std::string& target)
{
    if (!is_directory(Path(path))) return {path, ops::OpenLibrary(path), {}};
    const bool profiled = std::getenv("KUKRI_PROFILE") != nullptr;
    return project::Builder(project::Project(path))
        .Build({target.empty() ? "cpu" : target}, profiled ? project::Flavour::Profiled : project::Flavour::Plain);
}

const ops::Operator& OperatorNamed(const std::string& text, const std::string& target)
{
    if (text.find('/') == text.npos && !NamesAPath(text)) return ops::FindOperator(text);
    const auto [path, name] = Split(text);
    const std::vector<ops::Operator>& operators = OpenPath(path, target).library.operators;
    std::string names;
    for (const ops::Operator& op : operators) {
        if (op.name == name || (name.empty() && operators.size() == 1)) return op;
        names += Concat(names.empty() ? "" : ", ", path, ':', op.name);
    }
    throw ops::ValueError(
        Concat(text, name.empty() ? " has several operators" : " does not exist", "; name one of ", names));
}

void LoadLibraries(std::vector<std::string>& arguments)
{
    for (size_t i = 0; i < arguments.size();) {
        const auto [path, taken] = ValueAt(arguments, i, "--load");
        if (taken > 0) ops::RegisterOperators(OpenPath(path, ValueAmong(arguments, "--target")).library.operators);
        taken > 0 ? void(arguments.erase(arguments.begin() + i, arguments.begin() + i + taken)) : void(++i);
    }
}

std::string ValueAmong(const std::vector<std::string>& arguments, const std::string& option)
{
    for (size_t i = 0; i < arguments.size(); ++i) {
        if (const auto [value, taken] = ValueAt(arguments, i, option); taken > 0) return value;
    }
    return "";
}

void CompleteTarget(const ops::Operator& op, std::string& target)
{
    if (target.empty()) target = op.loaded && !op.loaded->onCpu ? "sim" : "cpu";
}

} // namespace kukri::cli
