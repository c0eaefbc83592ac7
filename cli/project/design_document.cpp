#include "project/design_document.hpp"

#include "kukri/core/status.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

using Part = ops::ProbedKernel::Part;

/// A user's words, which Markdown must leave as they are.
std::string Text(const std::string& words)
{
    std::string text;
    for (const char letter : sim::Printable(Replaced(words, "\n", " ")))
        text += (std::string_view("\\`*_[]<>|&~#$").find(letter) != std::string_view::npos ? "\\" : "") +
                std::string(1, letter);
    return text;
}

std::string Code(const std::string& words)
{
    const bool plain = words.find_first_of("`|\n") == words.npos;
    return words.empty() ? "" : (plain ? '`' + sim::Printable(words) + '`' : Text(words));
}

/// Each once, in order.
std::string Listed(const Command& items, const char* separator = ", ")
{
    std::string text;
    for (auto item = items.begin(); item != items.end(); ++item) {
        if (!item->empty() && std::find(items.begin(), item, *item) == item)
            text += (text.empty() ? "" : separator) + *item;
    }
    return text;
}

class Writer {
public:
    Writer(const Project& project, const Design& design) : project_(project), design_(design), op_(design.op)
    {
        for (const Branch& branch : design.branches)
            kernels_.insert(kernels_.end(), branch.kernels.begin(), branch.kernels.end());
    }

    std::string Write(const std::vector<Check>& checks)
    {
        text_ = "# " + design_.type + "\n\nDerived by `kukri design` from the registration and the compiled types.\n";
        Names();
        Interface();
        Components();
        Sides();
        Branches();
        Memory();
        Heading("Checklist");
        for (const Check& check : checks) {
            text_ += Concat("- [", check.failures.empty() ? 'x' : ' ', "] ", check.rule, '\n');
            for (const auto& [place, reason] : check.failures)
                text_ += Concat("  - ", Code(Concat(InProject(place.file), ':', place.line)), ": ", Text(reason), '\n');
        }
        return text_;
    }

private:
    void Heading(const char* title) { text_ += Concat("\n## ", title, "\n\n"); }

    void Row(const Command& cells)
    {
        for (const std::string& cell : cells) text_ += "| " + cell + ' ';
        text_ += "|\n";
    }

    void Table(const Command& titles)
    {
        Row(titles);
        Row(Command(titles.size(), "---"));
    }

    std::string InProject(const Path& file) const { return file.lexically_normal().lexically_relative(project_.root); }

    Command Collected(std::string ops::ProbedKernel::*field, std::string (*format)(const std::string&)) const
    {
        Command values;
        for (const ops::ProbedKernel& kernel : kernels_) values.push_back(format(kernel.*field));
        return values;
    }

    void Names()
    {
        Heading("Names");
        Table({"Operator", "Class", "Kernel entry", "Library"});
        Row({Code(op_.name), Code(design_.type), Code(design_.kernel.entry), Code("lib" + project_.name + ".so")});
    }

    std::string Category() const { return kernels_.empty() ? "hand-written" : kernels_.back().category; }

    std::string Limits() const
    {
        static const std::map<std::string, const char*> ofCategory{
            {"attention",
             "Heads of up to 1024 values for keys and 512 for values; one launch, so no mask and no split keys"},
            {"convolution", "NHWC; on the NPU strides up to 63, and filter sides, dilations and padding up to 255"},
            {"elementwise", "Up to six dimensions"},
            {"row-wise", "A row has at least one element, and stays on one core"},
            {"quantised matmul", "Integer sums are exact for K up to 131071"}};
        Command limits{ofCategory.count(Category()) > 0 ? ofCategory.at(Category()) : "",
                       "Shapes as its inference allows"};
        for (const ops::InputSpec& input : op_.inputs) {
            if (input.storage != ops::Storage::Any)
                limits.push_back("Inputs with other strides than those below are copied first");
        }
        return Listed(limits, ". ");
    }

    void Interface()
    {
        Heading("Interface");
        Command chips, transposes;
        for (const sim::Chip& chip : sim::Chips()) {
            if (chip.arch == project_.arch) chips.push_back(chip.name);
        }
        if (std::count(project_.targets.begin(), project_.targets.end(), "cpu") > 0) chips.emplace_back("and the CPU");
        for (const std::string& name : design_.transposes) transposes.push_back(Code(name));
        Table({"", ""});
        Row({"Category", Category()});
        Row({"Formula", Code(op_.summary)});
        if (!kernels_.empty()) Row({"As compiled", Listed(Collected(&ops::ProbedKernel::formula, Code), "; ")});
        Row({"Chips", Listed(chips)});
        Row({"Transposes", transposes.empty() ? "none" : Listed(transposes)});
        Row({"Limits", Limits()});
        Row({"Nearest example", Code(NearestExample())});

        constexpr const char* kStorages[] = {"dense",
                                             "row-major or column-major",
                                             "rows at any pitch",
                                             "matrices at any distances",
                                             "matrices one after another",
                                             "any strides"};
        text_ += '\n';
        Table({"Tensor", "Role", "Types", "Storage"});
        const auto types = [&](std::vector<ops::DType> ops::Signature::*side, size_t index) {
            Command names;
            for (const ops::Signature& signature : op_.types) names.emplace_back(NameOf((signature.*side)[index]));
            return Listed(names);
        };
        for (size_t i = 0; i < op_.inputs.size(); ++i) {
            const ops::InputSpec& input = op_.inputs[i];
            Row({Code(input.name), input.optional ? "optional input" : "input", types(&ops::Signature::inputs, i),
                 kStorages[static_cast<int>(input.storage)]});
        }
        for (size_t i = 0; i < op_.outputs.size(); ++i)
            Row({Code(op_.outputs[i]), "output", types(&ops::Signature::outputs, i), "dense"});
        if (op_.attributes.empty()) return;
        text_ += '\n';
        Table({"Attribute", "Default", "Meaning"});
        const auto spell = [](const auto& value) {
            if constexpr (std::is_same_v<decltype(value), const ops::Dims&>) {
                return ops::Format(value);
            } else {
                return Concat(std::boolalpha, value);
            }
        };
        for (const ops::AttributeSpec& attribute : op_.attributes)
            Row({Code(attribute.name), attribute.required ? "" : Code(std::visit(spell, attribute.byDefault)),
                 Text(attribute.help)});
    }

    std::string NearestExample() const
    {
        static const std::map<std::string, const char*> examples{
            {"attention", "attention_scores.cpp"}, {"convolution", "convolution.cpp"},   {"elementwise", "scale.cpp"},
            {"row-wise", "custom_loss.cpp"},       {"masked matmul", "masked_gemm.cpp"}, {"hand-written", "scale.asc"}};
        const auto found = examples.find(Category());
        return Concat("examples/", found != examples.end()
                                       ? found->second
                                       : (kernels_.back().formula == "acc" ? "gemm.cpp" : "custom_activation.cpp"));
    }

    std::string HeaderOf(const std::string& type) const
    {
        const std::string plain = type.substr(0, type.find('<'));
        const auto found = design_.headers.find(plain.substr(plain.rfind(':') + 1));
        return found == design_.headers.end() ? "" : Code(found->second);
    }

    /// What differs between branches shares a row. A custom operation has one for each type.
    void Parts(std::vector<Part> ops::ProbedKernel::*list, const Command& titles, bool byType)
    {
        std::vector<Part> parts;
        for (const ops::ProbedKernel& kernel : kernels_)
            parts.insert(parts.end(), (kernel.*list).begin(), (kernel.*list).end());
        if (parts.empty()) return void(text_ += "None.\n");
        Table(titles);
        std::set<std::string> done;
        const auto keyOf = [&](const Part& part) { return byType ? part.type : part.role; };
        for (const Part& first : parts) {
            Command types, remarks, headers;
            for (const Part& part : parts) {
                if (keyOf(part) != keyOf(first)) continue;
                types.push_back(Code(part.type));
                remarks.push_back(Text(part.remark));
                headers.push_back(HeaderOf(part.type));
            }
            Command cells{first.role, Listed(types), Listed(remarks, "; "), Listed(headers)};
            cells.resize(titles.size());
            if (done.insert(keyOf(first)).second) Row(cells);
        }
    }

    void Components()
    {
        Heading("Components");
        Parts(&ops::ProbedKernel::components, {"Component", "Type", "Notes", "Header"}, false);
        Heading("Epilogue slots");
        Parts(&ops::ProbedKernel::slots, {"Slot", "Type", "Holds"}, false);
        Heading("Custom tiles");
        Parts(&ops::ProbedKernel::customTiles, {"Kind", "Type", "Contract", "Header"}, true);
    }

    void Sides()
    {
        Heading("Host and device");
        Command device{Code(InProject(design_.kernel.file))};
        for (const auto& [type, header] : design_.headers)
            device.push_back(header.rfind("op_kernel/", 0) == 0 ? Code(header) : "");
        Table({"Side", "Files", "Does"});
        Row({"Host", Code(InProject(design_.place.file)),
             "Checks types and shapes, infers the outputs, and chooses the tiling data, the key, the blocks and the "
             "workspace"});
        Row({"Device", Listed(device), "Reads the tiling data, takes the branch of its key, and computes"});
    }

    void Branches()
    {
        Heading("Tiling keys");
        Table({"Key", "Taken for", "Runs"});
        std::set<uint64_t> others = design_.keys;
        for (const Branch& branch : design_.branches) {
            Command runs;
            for (const ops::ProbedKernel& kernel : branch.kernels) {
                runs.push_back(Code(kernel.components.back().type));
                for (const Part& part : kernel.components)
                    runs.push_back(part.role.size() == 1 ? part.role + ' ' + Code(part.type) : "");
            }
            if (branch.key) others.erase(*branch.key);
            Row({branch.key ? std::to_string(*branch.key) : "", Text(TextOf(branch)),
                 !branch.failure.empty() ? "nothing" : (runs.empty() ? "its own code" : Listed(runs))});
        }
        for (const uint64_t key : others) Row({std::to_string(key), "no call at this shape", ""});
    }

    void Memory()
    {
        Heading("Memory");
        text_ += Concat("Bytes at the shape ", Code(design_.shape), ", from a run of each branch on the virtual ",
                        Text(sim::CurrentChip().name), ".",
                        design_.kernel.macros.empty() ? " The system's workspace comes on top." : "", "\n\n");
        std::map<std::string, int64_t> capacities;
        for (const Branch& branch : design_.branches) {
            for (const sim::BufferUse& buffer : branch.buffers) capacities[buffer.name] = buffer.capacity;
        }
        Command titles{"Key", "Blocks", "Workspace"};
        for (const auto& [name, capacity] : capacities) titles.push_back(Concat(name, ", of ", capacity));
        Table(titles);
        for (const Branch& branch : design_.branches) {
            if (!branch.failure.empty()) continue;
            Command cells{std::to_string(*branch.key), std::to_string(branch.cores),
                          std::to_string(branch.workspaceBytes)};
            cells.resize(titles.size(), "0");
            for (const sim::BufferUse& buffer : branch.buffers)
                cells[3 + std::distance(capacities.begin(), capacities.find(buffer.name))] =
                    std::to_string(buffer.peakBytes);
            Row(cells);
        }
    }

    const Project& project_;
    const Design& design_;
    const ops::Operator& op_;
    std::vector<ops::ProbedKernel> kernels_;
    std::string text_;
};

} // namespace

std::string DesignDocument(const Project& project, const Design& design, const std::vector<Check>& checks)
{
    return Writer(project, design).Write(checks);
}

} // namespace kukri::project
