#include "project/project.hpp"

#include <algorithm>
#include <sstream>

#include "driver/tokens.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/chip.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

using driver::IsOneOf;

bool Has(const Command& words, std::string_view word)
{
    return std::find(words.begin(), words.end(), word) != words.end();
}

/// Hand-written entry points, the vendor's unit tests, build products, and the sources of other chips.
bool IsLeftOut(const Path& relative, int arch)
{
    const auto leftOut = [=](const Path& part) {
        return IsOneOf(part.string(), "op_api", "test", "tests", "ut", "build", "build_out", "autogen", "arch20") ||
               (arch == 3510 ? IsOneOf(part.string(), "arch22", "arch32") : part == "arch35") ||
               part.string().rfind("aclnn_", 0) == 0;
    };
    return std::any_of(relative.begin(), relative.end(), leftOut);
}

/// From `kukri_operators`, or from the options of an exported project.
int ArchNamedIn(const std::vector<CMakeCommand>& commands)
{
    for (const CMakeCommand& command : commands) {
        const Command archs =
            command.name == "kukri_operators" ? command.After("ARCH", DeclarationKeywords()) : Command{};
        for (const sim::Chip& chip : sim::Chips()) {
            const std::string number = std::to_string(chip.arch);
            if ((!archs.empty() && archs[0] == number) || Has(command.arguments, "-DKUKRI_ARCH=" + number))
                return chip.arch;
        }
    }
    return sim::Chips().front().arch;
}

/// Only those that change what a source means.
Command FlagsAmong(const Command& options, const Path& directory)
{
    Command flags;
    for (auto option = options.begin(); option != options.end(); ++option) {
        const std::string kind = option->substr(0, 2);
        if (option->rfind("--cce-auto-sync", 0) == 0) flags.push_back(*option);
        if (!IsOneOf(kind, "-D", "-U", "-I") || (*option == kind && option + 1 == options.end())) continue;
        const std::string value = *option == kind ? *++option : option->substr(2);
        flags.push_back(kind + (kind == "-I" ? (directory / value).string() : value));
    }
    return flags;
}

Command Prefixed(const char* flag, const Command& values, const Path& directory)
{
    Command options;
    for (const std::string& value : values) {
        if (!IsOneOf(value, "PRIVATE", "PUBLIC", "INTERFACE", "SYSTEM", "BEFORE", "AFTER"))
            options.push_back(value.rfind(flag, 0) == 0 ? value : flag + value);
    }
    return FlagsAmong(options, directory);
}

std::string HintFor(const Path& directory)
{
    if (!is_directory(directory)) return "it is not a directory";
    for (const Path& file : FilesUnder(directory)) {
        if (file.parent_path().filename() == "op_host" && file.parent_path().parent_path() != directory)
            return "it has no op_host/, but " + file.parent_path().parent_path().string() + " has";
    }
    return "it has no sources in op_host/";
}

} // namespace

const Command& DeclarationKeywords()
{
    static const Command keywords{"FORMAT", "ARCH", "TARGETS", "INCLUDES", "OPTIONS"};
    return keywords;
}

Command ComputeUnits(int arch)
{
    if (arch == 3510) return {"ascend950"};
    return arch == 1001 ? Command{"ascend910"} : Command{"ascend910b", "ascend910_93"};
}

std::vector<Path> Project::SourcesUnder(const Path& directory) const
{
    std::vector<Path> sources;
    for (const Path& file : FilesUnder(directory)) {
        if (IsSource(file) && !IsLeftOut(file.lexically_relative(directory), arch)) sources.push_back(file);
    }
    return sources;
}

Project::Project(const Path& directory) : root(weakly_canonical(absolute(directory))), name(root.filename())
{
    if (SourcesUnder(root / "op_host").empty())
        throw std::runtime_error(directory.string() + " is not an operator project: " + HintFor(directory));
    if (root.string().find_first_of("\"\n") != std::string::npos)
        throw std::runtime_error("the path " + root.string() +
                                 " has a quote or a line break, which no #include can name");
    for (const char* part : {"", "op_host", "op_kernel"}) {
        for (CMakeCommand& command : ReadCMakeFile(root / part / "CMakeLists.txt", root))
            commands.push_back(std::move(command));
    }
    const char* chosen = std::getenv("KUKRI_CHIP");
    arch = chosen != nullptr && *chosen != '\0' ? sim::CurrentChip().arch : ArchNamedIn(commands);
    hostSources = SourcesUnder(root / "op_host");
    for (const CMakeCommand& command : commands) {
        const Path here = command.file.parent_path();
        const bool ofTarget = command.name.rfind("target_", 0) == 0 && !command.arguments.empty();
        const Command values(command.arguments.begin() + (ofTarget ? 1 : 0), command.arguments.end());
        if (IsOneOf(command.name, "include_directories", "target_include_directories"))
            hostFlags = hostFlags + Prefixed("-I", values, here);
        if (IsOneOf(command.name, "add_compile_definitions", "target_compile_definitions"))
            hostFlags = hostFlags + Prefixed("-D", values, here);
        if (IsOneOf(command.name, "add_definitions", "add_compile_options", "target_compile_options",
                    "npu_op_code_gen"))
            hostFlags = hostFlags + FlagsAmong(values, here);
        if (command.name == "kukri_operators") ReadDeclaration(command);
    }
    hostFlags =
        hostFlags + Command{"-idirafter", root / "op_host", "-idirafter", root / "op_kernel", "-idirafter", root};
}

void Project::ReadDeclaration(const CMakeCommand& command)
{
    const auto refuse = [&](const auto&... reason) {
        return std::runtime_error(Concat(command.file.string(), ':', command.line, ": kukri_operators: ", reason...));
    };
    const Command& keywords = DeclarationKeywords();
    const auto values = [&](const char* keyword) { return command.After(keyword, keywords); };
    if (declaration) throw refuse("a project has only one");
    if (values("FORMAT") != Command{std::to_string(kProjectFormat)})
        throw refuse("its FORMAT is ", values("FORMAT").empty() ? "missing" : values("FORMAT")[0],
                     ", and this Kukri reads ", kProjectFormat);
    if (!IsIdentifier(command.arguments[0]) || !Has(keywords, command.arguments[1]))
        throw refuse("it starts with the library's name, and goes on with FORMAT, ARCH, TARGETS, INCLUDES or OPTIONS");
    for (const std::string& number : values("ARCH")) {
        if (!IsOneOf(number, "2201", "3510", "1001"))
            throw refuse("ARCH takes 2201 (Atlas A2 and A3), 3510 (950) or 1001 (910), and not ", number);
    }
    declaration = command;
    name = command.arguments[0];
    targets = values("TARGETS").empty() ? Command{"cpu", "sim"} : values("TARGETS");
    for (const std::string& target : targets) {
        if (!IsOneOf(target, "cpu", "sim")) throw refuse("TARGETS takes cpu and sim, and not ", target);
    }
    kernelFlags_ = Prefixed("-I", values("INCLUDES"), root) + FlagsAmong(values("OPTIONS"), root);
    hostFlags = hostFlags + kernelFlags_;
    for (const Path& test : SourcesUnder(root / "tests")) hostSources.push_back(test);
}

Command Project::KernelFlags(const std::string& type) const
{
    Command flags = kernelFlags_;
    for (const CMakeCommand& command : commands) {
        if (!IsOneOf(command.name, "add_ops_compile_options", "npu_op_kernel_options")) continue;
        const Command keywords{"OPTIONS", "COMPUTE_UNIT"}, units = command.After("COMPUTE_UNIT", keywords);
        const auto isOurs = [&](std::string unit) {
            for (char& letter : unit) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
            const auto begins = [&](const std::string& own) {
                return arch == 1001 ? unit == own : unit.rfind(own, 0) == 0;
            };
            const Command own = ComputeUnits(arch);
            return std::any_of(own.begin(), own.end(), begins);
        };
        if ((Has(command.arguments, "ALL") || Has(command.arguments, type)) &&
            (units.empty() || std::any_of(units.begin(), units.end(), isOurs)))
            flags = flags + FlagsAmong(command.After("OPTIONS", keywords), command.file.parent_path());
    }
    return flags + Command{"-idirafter", root / "op_kernel", Concat("--npu-arch=dav-", arch)};
}

Path Project::KernelSource(const std::string& type, const std::string& file, const std::string& entry) const
{
    Path wanted = file;
    for (const CMakeCommand& command : commands) {
        const Command keywords{"OP_TYPE", "KERNEL_DIR", "KERNEL_FILE", "COMPUTE_UNIT"},
            named = command.After("KERNEL_FILE", keywords);
        if (command.name == "npu_op_kernel_sources" && Has(command.After("OP_TYPE", keywords), type) && !named.empty())
            wanted = Path(named[0]).stem();
    }
    const std::vector<Path> sources = SourcesUnder(root / "op_kernel");
    for (const Path& source : sources) {
        if (source.stem() == wanted) return source;
    }
    for (const Path& source : sources) {
        const std::vector<Word> words = WordsOf(driver::ReadFile(source));
        for (size_t i = 1; i < words.size(); ++i) {
            if (words[i].text == entry && words[i - 1].text == "void") return source;
        }
    }
    throw std::runtime_error(Concat(type, " has no kernel: no source in ", (root / "op_kernel").string(), " is named ",
                                    wanted.string(), " or defines ", entry));
}

} // namespace kukri::project
