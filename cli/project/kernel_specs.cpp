// From what a project's host side has registered to what its kernels are built with.
#include <set>

#include "kukri/core/status.hpp"
#include "kukri/sim/high_level/tiling_structs.hpp"
#include "kukri/sim/project/operator.hpp"
#include "project/kernels.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

/// The kernel's form of the structs that the host defines with macros.
class StructWriter {
public:
    explicit StructWriter(const sim::Package& package) : package_(package) {}

    void Write(const std::string& name)
    {
        const auto found = package_.structs.find(name);
        if (found == package_.structs.end() || !written_.insert(name).second) return;
        std::string fields;
        bool afterStruct = false;
        for (const sim::TilingField& field : found->second.fields) {
            const std::string type = field.nested ? Unqualified(field.type) : field.type;
            if (field.nested) Write(type);
            fields += Concat(field.nested || afterStruct ? "alignas(8) " : "", type, ' ', field.name,
                             field.count > 0 ? Concat('[', field.count, ']') : "", " = {}; ");
            afterStruct = field.nested;
        }
        text += Concat("struct alignas(8) ", name, " { ", fields, "};\n");
    }

    static std::string Unqualified(const std::string& name) { return name.substr(name.rfind(':') + 1); }

    std::string text;

private:
    const sim::Package& package_;
#define KUKRI_NAME_OF(Name, Fields) #Name,
    std::set<std::string> written_{KUKRI_SIM_TILINGS(KUKRI_NAME_OF)};
};

std::string DeclarationsFor(const std::string& type, const sim::Package& package)
{
    StructWriter writer(package);
    std::string usual;
    for (const auto& [owner, name] : package.tilingClasses) {
        const bool ofAKey = owner.rfind(type + '_', 0) == 0 && std::isdigit(owner[type.size() + 1]) != 0;
        if (owner == type || ofAKey) writer.Write(StructWriter::Unqualified(name));
        if (owner == type) usual = "using KukriDefaultTiling = " + StructWriter::Unqualified(name) + ";\n";
    }
    return writer.text.empty() ? "" : "#include <kukri/sim/high_level/tiling_structs.hpp>\n" + writer.text + usual;
}

KernelSpec SpecOf(const Project& project, const sim::Package& package, const sim::ProjectOperator& op)
{
    KernelSpec spec{op.type, op.entry, project.KernelSource(op.type, op.file, op.entry),
                    op.inputs.size() + op.outputs.size() + 2, project.KernelFlags(op.type)};
    for (const sim::ProjectOperator::Combination& combination : op.combinations) {
        std::map<std::string, std::string>& macros = spec.macros.emplace_back();
        for (size_t i = 0; i < combination.size(); ++i) {
            std::string name = (i < op.inputs.size() ? op.inputs[i] : op.outputs[i - op.inputs.size()]).name;
            for (char& letter : name) letter = static_cast<char>(std::toupper(letter));
            if (const std::string_view type = sim::KernelTypeName(combination[i].type); !type.empty())
                macros["DTYPE_" + name] = type;
            macros["ORIG_DTYPE_" + name] = std::to_string(combination[i].type);
            macros["FORMAT_" + name] = std::to_string(combination[i].format);
        }
    }
    spec.declarations = DeclarationsFor(op.type, package);
    const bool alone = package.definitions.size() == 1 && package.templates.size() == 1;
    if (const auto keys = alone ? package.templates.begin() : package.templates.find(op.type);
        keys != package.templates.end())
        spec.templateKeys = keys->second;
    return spec;
}

} // namespace

std::vector<KernelSpec> KernelsOf(const Project& project, const ops::LibraryContents& host)
{
    std::vector<KernelSpec> kernels;
    for (const ops::Registrations::Definition& definition : host.registrations().definitions) {
        const ops::Operator& op = definition.get();
        kernels.push_back({op.name, op.name, project.KernelSource(definition.type, op.name, op.name),
                           op.inputs.size() + op.outputs.size() + 2, project.KernelFlags(definition.type)});
    }
    const sim::Package& package = host.package();
    for (const sim::Package::Definition& definition : package.definitions)
        kernels.push_back(SpecOf(project, package, {package, definition}));
    return kernels;
}

} // namespace kukri::project
