#include "project/checklist.hpp"

#include "kukri/core/status.hpp"
#include "kukri/sim/project/operator.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

using driver::IsOneOf;

bool StartsWith(const std::string& text, const char* prefix) { return text.rfind(prefix, 0) == 0; }

class KernelText {
public:
    explicit KernelText(const Path& file) : file_(file), words_(WordsOf(driver::ReadFile(file))) {}

    size_t Size() const { return words_.size(); }
    std::string operator[](size_t i) const { return i < Size() ? words_[i].text : ""; }
    sim::SourceLine PlaceOf(size_t i) const { return {file_, words_[i].line}; }

    /// The last word of the brackets, or else the statement, that starts at `first`.
    size_t EndOf(size_t first) const
    {
        const bool bracket = IsOneOf((*this)[first], "(", "{", "[");
        for (size_t i = first, depth = 0; i < Size(); ++i) {
            depth += IsOneOf((*this)[i], "(", "{", "[") ? 1 : 0;
            depth -= IsOneOf((*this)[i], ")", "}", "]") && depth > 0 ? 1 : 0;
            if (depth == 0 && (bracket || IsOneOf((*this)[i], ";", "}"))) return i;
        }
        return Size();
    }

    /// A call that moves or computes data itself. The functions of expressions have the same names, and fewer
    /// arguments.
    bool IsInstruction(size_t i) const
    {
        const std::string word = (*this)[i];
        size_t open = i + 1;
        if ((*this)[open] == "<") {
            while (open < Size() && !IsOneOf((*this)[open], "(", ";")) ++open;
        }
        if ((*this)[open] != "(") return false;
        if (StartsWith(word, "DataCopy") || StartsWith(word, "LoadData") || StartsWith(word, "Mmad") ||
            IsOneOf(word, "Fixpipe", "Iterate", "IterateAll", "IterateBatch", "memcpy"))
            return true;
        int commas = 0;
        for (size_t at = open + 1, end = EndOf(open); at < end;
             at = IsOneOf((*this)[at], "(", "{", "[") ? EndOf(at) + 1 : at + 1)
            commas += (*this)[at] == "," ? 1 : 0;
        const bool qualified = (*this)[i - 3] == "AscendC";
        return (commas >= 2 || qualified) &&
               IsOneOf(word, "Add", "Adds", "Sub", "Mul", "Muls", "Div", "Max", "Maxs", "Min", "Mins", "Axpy", "Exp",
                       "Ln", "Abs", "Relu", "Sqrt", "Rsqrt", "Reciprocal", "Sigmoid", "Tanh", "Gelu", "Cast",
                       "Duplicate", "Copy");
    }

    /// A loop that stores elements one by one.
    bool IsElementLoop(size_t i) const
    {
        if (!IsOneOf((*this)[i], "for", "while", "do")) return false;
        const size_t body = (*this)[i] == "do" ? i + 1 : EndOf(i + 1) + 1;
        for (size_t at = body, end = EndOf(body); at < end; ++at) {
            const size_t sign = at + (IsOneOf((*this)[at + 1], "+", "-", "*", "/") ? 2 : 1);
            const bool assigns = (*this)[sign] == "=" && (*this)[sign + 1] != "=";
            const bool steps = (*this)[at] == "+" && (*this)[at - 1] == "+";
            if ((*this)[at] == "SetValue" || (assigns && (IsOneOf((*this)[at], "]", ")") || steps))) return true;
        }
        return false;
    }

    /// The file that an #include names, if there is one here.
    std::string IncludedAt(size_t i) const
    {
        const bool includes = (*this)[i] == "include" && (*this)[i - 1] == "#" && (*this)[i + 1].size() > 2;
        return includes ? (*this)[i + 1].substr(1, (*this)[i + 1].size() - 2) : "";
    }

private:
    Path file_;
    std::vector<Word> words_;
};

bool IsOfHost(const std::string& header, const Path& includer, const Project& project)
{
    const auto under = [](const Path& file, const Path& directory) {
        return *file.lexically_normal().lexically_relative(directory).begin() != "..";
    };
    const Path beside = includer.parent_path() / header, host = project.root / "op_host";
    if (exists(beside)) return under(beside, host);
    if (exists(project.root / "op_kernel" / header)) return false;
    return exists(host / header) || StartsWith(header, "op_host/") || StartsWith(header, "register/") ||
           StartsWith(header, "tiling/") ||
           IsOneOf(header, "kukri/ops/define.hpp", "kukri/ops/product.hpp", "kukri/ops/attention.hpp",
                   "kukri/ops/convolution.hpp", "kukri/gemm/tiling/generator.hpp");
}

Check CheckBuild(const Project& project)
{
    Check check{"The build sets the include path and the arch"};
    const auto require = [&](bool holds, const sim::SourceLine& place, const char* reason) {
        if (!holds) check.failures.push_back({place, reason});
    };
    if (const std::optional<CMakeCommand>& ours = project.declaration) {
        const sim::SourceLine place{ours->file, ours->line};
        const bool finds =
            std::any_of(project.commands.begin(), project.commands.end(), [](const CMakeCommand& command) {
                return command.name == "find_package" && !command.arguments.empty() && command.arguments[0] == "kukri";
            });
        require(finds, place, "no find_package(kukri) puts the library on the include path");
        require(!ours->After("INCLUDES", DeclarationKeywords()).empty(), place,
                "kukri_operators sets no include path; add INCLUDES op_kernel");
        require(!ours->After("ARCH", DeclarationKeywords()).empty(), place,
                "kukri_operators sets no arch; add ARCH 2201");
        return check;
    }
    Command flags;
    sim::SourceLine place{project.root / "CMakeLists.txt", 1};
    for (const CMakeCommand& command : project.commands) {
        if (!IsOneOf(command.name, "add_ops_compile_options", "npu_op_kernel_options")) continue;
        flags = flags + command.arguments;
        place = {command.file, command.line};
    }
    const auto has = [&](const char* prefix) {
        return std::any_of(flags.begin(), flags.end(),
                           [&](const std::string& flag) { return StartsWith(flag, prefix); });
    };
    require(has("-I"), place,
            "there is no kukri_operators, and the kernel's options have no -I for the template library");
    require(has("-DKUKRI_ARCH=") || has("-DCATLASS_ARCH="), place,
            "there is no kukri_operators, and the kernel's options have no -DKUKRI_ARCH or -DCATLASS_ARCH");
    return check;
}

std::string Squeezed(std::string text)
{
    for (char& letter : text) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return Replaced(text, "_", "");
}

} // namespace

std::vector<Check> CheckSources(const Project& project)
{
    Check adaptor{"op_kernel does not use `DeviceGemm`"},
        loops{"op_kernel hand-writes no matmul, elementwise or copy loop outside `tiles/`"},
        workspace{"op_kernel does not call `SetSysWorkspaceForce`"},
        tiling{"op_kernel does not include the host's tiling"};
    const Path directory = project.root / "op_kernel";
    for (const Path& file : FilesUnder(directory)) {
        const Path relative = file.lexically_relative(directory);
        // An export carries the library with it.
        if (!IsSourceOrHeader(file) || StartsWith(relative, "include/kukri/")) continue;
        const bool inTiles = std::count(relative.begin(), relative.end(), Path("tiles")) > 0;
        const KernelText text(file);
        for (size_t i = 0; i < text.Size(); ++i) {
            if (text[i] == "DeviceGemm")
                adaptor.failures.push_back(
                    {text.PlaceOf(i), "DeviceGemm is the host's adaptor; call Kernel{}(params)"});
            if (text[i] == "SetSysWorkspaceForce")
                workspace.failures.push_back(
                    {text.PlaceOf(i),
                     "the framework sets the workspace; take it from GetUserWorkspace, and drop SetSysWorkspaceForce"});
            if (!inTiles && (text.IsInstruction(i) || text.IsElementLoop(i)))
                loops.failures.push_back(
                    {text.PlaceOf(i),
                     Concat("this ", text[i],
                            " is hand-written work; use a kernel of the library, or move it to tiles/")});
            if (const std::string header = text.IncludedAt(i); !header.empty() && IsOfHost(header, file, project))
                tiling.failures.push_back(
                    {text.PlaceOf(i), header + " is the host's; the two sides share only the tiling struct"});
        }
    }
    return {CheckBuild(project), adaptor, loops, workspace, tiling};
}

Check CheckNames(const Design& design, const Command& required)
{
    const std::string& name = design.op.name;
    Check check{required.empty() ? "The name and the class agree"
                                 : "The name and the class agree, and have the required words"};
    if (design.type != CamelCase(name) && sim::SnakeCase(design.type) != name)
        check.failures.push_back(
            {design.place, Concat("the name ", name, " needs the class ", CamelCase(name), ", and not ", design.type)});
    for (const std::string& word : required) {
        if (Squeezed(name).find(Squeezed(word)) == std::string::npos)
            check.failures.push_back({design.place, Concat("the name ", name, " lacks the word '", word, "'")});
    }
    return check;
}

Check CheckBranches(const Design& design)
{
    Check check{"Every declared combination of types and transposes has a tiling key"};
    sim::SourceLine place{design.kernel.file, 1};
    const KernelText text(design.kernel.file);
    for (size_t i = 0; i < text.Size(); ++i) {
        if (text[i] == design.kernel.entry && text[i - 1] == "void") place = text.PlaceOf(i);
    }
    for (auto branch = design.branches.begin(); branch != design.branches.end(); ++branch) {
        // A library kernel's types and layouts are compiled in, so it cannot serve two.
        const auto twin = std::find_if(design.branches.begin(), branch, [&](const Branch& other) {
            return !other.kernels.empty() && !branch->kernels.empty() && other.key == branch->key &&
                   other.kernels.back().signature == branch->kernels.back().signature;
        });
        if (!branch->failure.empty())
            check.failures.push_back({place, Concat("no kernel runs for ", TextOf(*branch), " at the shape ",
                                                    design.shape, ": ", branch->failure)});
        if (twin != branch)
            check.failures.push_back({place, Concat(TextOf(*branch), " has no key of its own; it shares ", *twin->key,
                                                    " with ", TextOf(*twin))});
    }
    return check;
}

} // namespace kukri::project
