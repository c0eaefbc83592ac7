#include "driver/kernel_code.hpp"

#include <algorithm>
#include <functional>

namespace kukri::driver {
namespace {

using Parameter = KernelDeclaration::Parameter;

std::optional<size_t> Find(const Tokens& tokens, Range range, std::string_view word)
{
    for (size_t i = range.begin; i < range.end; ++i) {
        if (tokens[i] == word) return i;
    }
    return std::nullopt;
}

/// Each has a comma before it.
std::string List(const KernelDeclaration& kernel, const std::function<std::string(const Parameter&)>& spell)
{
    std::string list;
    for (const Parameter& parameter : kernel.parameters) list += ", " + spell(parameter);
    return list;
}

std::string WithoutFirstComma(const std::string& list) { return list.empty() ? list : list.substr(2); }

/// The qualifier's tokens are erased by now, so this spells them itself.
std::string ArgumentsOf(const Tokens& tokens, size_t word)
{
    std::string text;
    for (size_t i = word + 2, end = tokens.Closer(word + 1); i < end; ++i)
        text.append(tokens[i]).append(tokens.IsWord(i) ? " " : "");
    std::replace(text.begin(), text.end(), '\n', ' '); // a raw string's would shift every later line number
    return text;
}

/// The C function behind ACLRT_LAUNCH_KERNEL, for programs that declare it themselves, and the kernel's descriptor.
std::string ByNameCode(const Tokens& tokens, const KernelDeclaration& kernel)
{
    const std::string& name = kernel.name;
    const std::string exported = " extern \"C\" __attribute__((weak, visibility(\"default\"))) ";
    const std::string declarations = List(kernel, [&](const Parameter& parameter) {
        return tokens.Spell(parameter.declaration) +
               (Find(tokens, parameter.declaration, parameter.name) ? "" : ' ' + parameter.name);
    });
    const std::string function =
        "uint32_t kukri_launch_" + name + "(uint32_t kukriBlocks, void* kukriStream" + declarations + ')';
    return exported + function + " asm(\"aclrtlaunch_" + name + "\"); " + function + " { " + kernel.scope + name + '(' +
           WithoutFirstComma(List(kernel, &Parameter::Use)) +
           "); return ::kukri::sim::LaunchStaged(kukriBlocks, 0, kukriStream); }" + exported +
           "const ::kukri::sim::KernelDescriptor kukri_kernel_" + name + " = ::kukri::sim::Kernel<void(" +
           WithoutFirstComma(declarations) + ")>::Describe<" + name + ">(\"" + name + "\");";
}

} // namespace

StatedType TypeOf(const Tokens& tokens, const KernelDeclaration& kernel)
{
    if (Find(tokens, kernel.specifiers, "__cube__")) return {"::kukri::sim::kCubeKernel", true, false};
    if (Find(tokens, kernel.specifiers, "__vector__")) return {"::kukri::sim::kVectorKernel", false, true};
    if (const std::optional<size_t> mix = Find(tokens, kernel.specifiers, "__mix__"); mix && tokens[*mix + 1] == "(") {
        return {'{' + ArgumentsOf(tokens, *mix) + '}'};
    }
    const std::optional<size_t> task = Find(tokens, *kernel.body, "__task_type__");
    if (!task || tokens[*task + 1] != "(") return {};
    return {"::kukri::sim::TypeOfTask(" + ArgumentsOf(tokens, *task) + ')', tokens[*task + 2] != "KERNEL_TYPE_AIV_ONLY",
            tokens[*task + 2] != "KERNEL_TYPE_AIC_ONLY"};
}

void WriteHostCode(Tokens& tokens, const KernelDeclaration& kernel, const RewriteOptions& options, bool uniqueName)
{
    std::string names;
    for (const Parameter& parameter : kernel.parameters) names += parameter.pack ? "" : parameter.name + ',';
    tokens.Drop(*kernel.body);
    tokens.InsertAfter(
        kernel.body->begin - 1,
        " ::kukri::sim::Stage({\"" + kernel.name + "\", __PRETTY_FUNCTION__, \"" + names + "\", " +
            std::to_string(options.unit) +
            "U, __start_kukri_kernels, __stop_kukri_kernels, __start_kukri_block_local, __stop_kukri_block_local, " +
            std::to_string(options.arch) + '}' + List(kernel, &Parameter::Use) + ");");
    const bool qualified = tokens[kernel.specifiers.end - 1] == "::";
    if (uniqueName && !kernel.isTemplate && !qualified && !Find(tokens, kernel.specifiers, "static"))
        tokens.InsertAfter(kernel.body->end, ByNameCode(tokens, kernel));
}

void WriteDeviceCode(Tokens& tokens, const KernelDeclaration& kernel, const RewriteOptions& options,
                     const StatedType& type)
{
    const std::string types = List(kernel, [](const Parameter& parameter) {
        return "decltype(" + parameter.name + (parameter.pack ? ")..." : ")");
    });
    std::string code =
        " static ::kukri::sim::DeviceEntry kukriEntry __attribute__((section(\"kukri_kernels\"), used, retain, "
        "aligned(8))) = {::kukri::sim::Kernel<void(" +
        WithoutFirstComma(types) + ")>::template Call< " + kernel.scope + kernel.self + " >, 0, " +
        (options.pass == Pass::Cube ? "true, " : "false, ") + (options.autoSync ? "true" : "false") +
        ", __PRETTY_FUNCTION__, " + std::to_string(options.unit) + "U, " +
        (type.spelling.empty() ? "{}" : type.spelling) + "};";
    for (size_t i = 0; i < kernel.parameters.size(); ++i) {
        const Parameter& parameter = kernel.parameters[i];
        const std::string user = "::kukri::sim::EnterWorkspace((uint64_t)" + parameter.name + ");";
        if (kernel.parameters.size() - i == options.workspaceFromEnd) {
            code += ' ' + parameter.name + " = (decltype(" + parameter.name + "))" + user;
        } else if (Find(tokens, parameter.declaration, "__kfc_workspace__")) {
            code += ' ' + user;
        }
    }
    tokens.InsertAfter(kernel.body->begin - 1, code);
}

} // namespace kukri::driver
