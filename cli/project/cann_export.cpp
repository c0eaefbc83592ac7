#include "project/cann_export.hpp"

#include <cmath>
#include <iomanip>

#include "kukri/ops/cann.hpp"
#include "kukri/sim/project/operator.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

/// For C++. Octal escapes end by themselves.
std::string Quoted(const std::string& text)
{
    std::string quoted = "\"";
    for (const unsigned char letter : text) {
        const bool plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
        quoted += plain ? Concat(letter) : Concat('\\', std::oct, std::setw(3), std::setfill('0'), int{letter});
    }
    return quoted + '"';
}

std::string DefaultOf(bool value) { return value ? "Bool(true)" : "Bool(false)"; }
std::string DefaultOf(int64_t value) { return Concat("Int(", value, ')'); }
std::string DefaultOf(const std::string& value) { return "String(" + Quoted(value) + ')'; }

std::string DefaultOf(double value)
{
    if (!std::isfinite(value))
        return std::isnan(value) ? "Float(NAN)" : (value > 0 ? "Float(INFINITY)" : "Float(-INFINITY)");
    return Concat("Float(", std::setprecision(9), value, ')');
}

std::string DefaultOf(const ops::Dims& values)
{
    std::string list;
    for (const int64_t value : values) list += Concat(list.empty() ? "" : ", ", value);
    return "ListInt(std::vector<int64_t>{" + list + "})";
}

std::string TensorsOf(const ops::Operator& op)
{
    const auto lists = [&](std::vector<ops::DType> ops::Signature::*side, size_t index) {
        std::string types, formats;
        for (const ops::Signature& signature : op.types) {
            types += (types.empty() ? "ge::" : ", ge::") +
                     ge::TypeUtils::DataTypeToSerialString(ops::cann::TypeOf((signature.*side)[index]));
            formats += formats.empty() ? "ge::FORMAT_ND" : ", ge::FORMAT_ND";
        }
        return "\n            .DataType({" + types + "})\n            .Format({" + formats +
               "})\n            .AutoContiguous();\n";
    };
    std::string text;
    for (size_t i = 0; i < op.inputs.size(); ++i) {
        const ops::InputSpec& input = op.inputs[i];
        if (input.widened || input.conversion || input.adapt != nullptr || input.readOnHost)
            throw std::invalid_argument(Concat(op.name, " cannot be exported: Kukri's host converts or reads ",
                                               input.name, ", and CANN's would not"));
        text += Concat("        Input(\"", input.name, "\")\n            .ParamType(",
                       input.optional ? "OPTIONAL" : "REQUIRED", ')', lists(&ops::Signature::inputs, i));
    }
    for (size_t i = 0; i < op.outputs.size(); ++i)
        text += Concat("        Output(\"", op.outputs[i], "\")\n            .ParamType(REQUIRED)",
                       lists(&ops::Signature::outputs, i));
    for (const ops::AttributeSpec& attribute : op.attributes) {
        text +=
            Concat("        Attr(\"", attribute.name, "\").AttrType(", attribute.required ? "REQUIRED" : "OPTIONAL",
                   ").", std::visit([](const auto& value) { return DefaultOf(value); }, attribute.byDefault), ";\n");
    }
    return text;
}

class Exporter {
public:
    Exporter(const Project& project, Builder& builder)
        : project_(project), toolchain_(builder.toolchain), built_(builder.Build({"sim"}))
    {
    }

    Files Run()
    {
        const ops::LibraryContents& contents = built_.library.contents;
        if (!contents.package().definitions.empty())
            throw std::invalid_argument(project_.name + " is in the vendor's style already");
        const std::vector<KernelSpec> kernels = KernelsOf(project_, contents);
        for (const char* side : {"op_host", "op_kernel"}) {
            for (const Path& file : FilesUnder(project_.root / side)) {
                if (IsSourceOrHeader(file)) Add(file.lexically_relative(project_.root), driver::ReadFile(file));
            }
        }
        for (const Path& file : FilesUnder(toolchain_.portable))
            Add("op_host/kukri_" + file.filename().string(), driver::ReadFile(file));
        for (size_t i = 0; i < kernels.size(); ++i)
            AddDefinition(built_.library.operators[i], contents.registrations().definitions[i].type, kernels[i]);
        AddBuildFiles(kernels);
        return files_;
    }

private:
    /// With the headers of Kukri that it includes. CANN's build takes only .cpp.
    void Add(Path name, const std::string& text)
    {
        if (IsSource(name)) name.replace_extension(".cpp");
        if (!files_.emplace(name, text).second) return;
        const std::vector<Word> words = WordsOf(text);
        for (size_t i = 1; i < words.size(); ++i) {
            const std::string& word = words[i].text;
            if (words[i - 1].text != "include" || word.find("kukri/") != 1 || word.find("kukri/sim/") == 1) continue;
            const std::string header = word.substr(1, word.size() - 2);
            for (const Path& root : toolchain_.ownHeaders) {
                if (is_regular_file(root / header)) Add("op_kernel/include/" + header, driver::ReadFile(root / header));
            }
        }
    }

    std::string Filled(const char* name, const std::vector<std::pair<const char*, std::string>>& values) const
    {
        std::string text = driver::ReadFile(toolchain_.templates / "cann" / (std::string(name) + ".in"));
        text =
            Replaced(Replaced(text, "@arch@", std::to_string(project_.arch)), "@unit@", ComputeUnits(project_.arch)[0]);
        for (const auto& [key, value] : values) text = Replaced(text, key, value);
        return text;
    }

    void AddDefinition(const ops::Operator& op, const std::string& type, const KernelSpec& kernel)
    {
        std::string configs;
        for (const std::string& unit : ComputeUnits(project_.arch))
            configs += "        AICore().AddConfig(\"" + unit + "\", config);\n";
        Add("op_host/" + op.name + "_def.cpp", Filled("definition.cpp", {{"@name@", op.name},
                                                                         {"@Type@", type},
                                                                         {"@file@", kernel.file.stem()},
                                                                         {"@configs@\n", configs},
                                                                         {"@tensors@\n", TensorsOf(op)}}));
    }

    void AddBuildFiles(const std::vector<KernelSpec>& kernels)
    {
        // Those of the project, and none that only this builder adds.
        std::string flags, sources;
        for (const std::string& flag : kernels[0].flags) {
            if (flag == "-idirafter") break;
            const bool include = flag.rfind("-I", 0) == 0;
            const Path relative = Path(flag.substr(2)).lexically_relative(project_.root);
            if (include && *relative.begin() == "..")
                throw std::invalid_argument(Concat(project_.name, " cannot be exported: it includes ", flag.substr(2),
                                                   ", which lies outside it"));
            const std::string text = Replaced(
                Replaced(Replaced(include ? relative.string() : flag, "\\", "\\\\"), "\"", "\\\""), "$", "\\$");
            flags += Concat(" \"", include ? "-I${PROJECT_SOURCE_DIR}/" : "", text, '"');
        }
        const auto& definitions = built_.library.contents.registrations().definitions;
        for (size_t i = 0; i < kernels.size(); ++i) {
            sources += Concat("npu_op_kernel_sources(kernels OP_TYPE ", definitions[i].type, " KERNEL_FILE ",
                              kernels[i].file.stem().string(), ".cpp)\n");
        }
        files_["CMakeLists.txt"] = Filled("CMakeLists.txt", {{"@name@", project_.name}});
        files_["README.md"] = Filled("README.md", {{"@name@", project_.name}});
        files_["op_host/CMakeLists.txt"] = Filled("host.cmake", {{"@flags@", flags}});
        files_["op_kernel/CMakeLists.txt"] = Filled("kernel.cmake", {{"@sources@\n", sources}, {"@flags@", flags}});
    }

    const Project& project_;
    const driver::Toolchain& toolchain_;
    const BuiltLibrary built_;
    Files files_;
};

} // namespace

Files ExportForCann(const Project& project, Builder& builder) { return Exporter(project, builder).Run(); }

} // namespace kukri::project
