#include "project/design.hpp"

#include <utility>

#include "kukri/core/status.hpp"
#include "kukri/sim/project/package.hpp"
#include "measure.hpp"
#include "project/source_text.hpp"
#include "workload.hpp"

namespace kukri::project {
namespace {

/// A transpose may need either of the first two inputs turned round.
ops::Call CallFor(const ops::Operator& op, const std::string& shape, const Design& design, const Branch& branch)
{
    ops::Problem problem = cli::ProblemFor(op, cli::ShapeFor(op, shape), cli::FirstType(branch.types));
    for (const ops::AttributeSpec& attribute : op.attributes)
        problem.attributes.try_emplace(attribute.name, attribute.byDefault);
    for (const std::string& name : design.transposes)
        problem.attributes[name] = std::count(branch.transposes.begin(), branch.transposes.end(), name) > 0;
    std::exception_ptr first;
    for (int turned = 0; turned < (design.transposes.empty() ? 1 : 4); ++turned) {
        ops::Problem tried = problem;
        for (size_t i = 0; i < std::min(tried.inputs.size(), op.inputs.size()); ++i) {
            if (!tried.inputs[i]) continue;
            ops::Dims dims = tried.inputs[i]->shape;
            if (i < 2 && (turned >> i & 1) != 0 && dims.size() >= 2) std::swap(dims.back(), dims[dims.size() - 2]);
            tried.inputs[i] = ops::TensorDesc::Dense(branch.types.inputs[i], dims);
        }
        try {
            return {op, tried, {"sim"}};
        } catch (const std::invalid_argument&) {
            if (!first) first = std::current_exception();
        }
    }
    std::rethrow_exception(first);
}

/// The timing model runs the cores one at a time, and needs no data.
std::vector<sim::KernelProfile> Run(const ops::Call& call)
{
    const sim::ProfileScope scope({/*timingOnly=*/true});
    const cli::BenchmarkData data(call);
    ops::Execution(call, data.inputs, data.outputs).Run();
    return scope.Kernels();
}

void Follow(const Design& design, const ops::Operator& plain, const ops::Operator* probed, Branch& branch)
{
    try {
        const ops::Call call = CallFor(plain, design.shape, design, branch);
        branch.key = plain.key ? plain.key(call.GetProblem()) : call.GetTiling().key;
        branch.cores = call.GetTiling().cores;
        branch.workspaceBytes = call.GetTiling().workspaceBytes;
        for (const sim::KernelProfile& kernel : Run(call)) branch.buffers = kernel.buffers;
        if (probed != nullptr) Run(CallFor(*probed, design.shape, design, branch));
    } catch (const std::exception& error) {
        branch.failure = error.what();
    }
    branch.kernels = std::exchange(ops::ProbedKernels(), {});
}

std::vector<Branch> BranchesOf(const Design& design)
{
    constexpr size_t kMostTransposes = 4;
    if (design.transposes.size() > kMostTransposes)
        throw std::runtime_error(Concat(design.op.name, " has over ", kMostTransposes, " transposes"));
    std::vector<Branch> branches;
    std::set<std::vector<ops::DType>> seen;
    for (const ops::Signature& types : design.op.types) {
        for (size_t bits = 0, count = seen.insert(types.inputs).second ? 1U << design.transposes.size() : 0;
             bits < count; ++bits) {
            Branch& branch = branches.emplace_back(Branch{types, {}});
            for (size_t i = 0; i < design.transposes.size(); ++i) {
                if ((bits >> i & 1) != 0) branch.transposes.push_back(design.transposes[i]);
            }
        }
    }
    return branches;
}

/// Where each struct of the project and of the template library is defined.
std::map<std::string, std::string> HeadersAmong(const std::set<driver::SourceFile>& sources, const Path& root)
{
    std::map<std::string, std::string> headers;
    for (const driver::SourceFile& source : sources) {
        const size_t library = source.path.rfind("/include/kukri/");
        const std::string name = library != std::string::npos
                                     ? source.path.substr(library + std::strlen("/include/"))
                                     : Path(source.path).lexically_normal().lexically_relative(root).string();
        const auto starts = [&](const char* prefix) { return name.rfind(prefix, 0) == 0; };
        if (starts("..") || starts("kukri/sim") || starts("kukri/ops/") || !is_regular_file(Path(source.path)))
            continue;
        const std::vector<Word> words = WordsOf(driver::ReadFile(source.path));
        for (size_t i = 1; i + 1 < words.size(); ++i) {
            if (driver::IsOneOf(words[i - 1].text, "struct", "class") && driver::IsOneOf(words[i + 1].text, "{", ":"))
                headers.emplace(words[i].text, name);
        }
    }
    return headers;
}

} // namespace

std::vector<Design> ReadRegistrations(const BuiltLibrary& host)
{
    std::vector<Design> designs;
    const auto add = [&](const std::string& type, const sim::SourceLine& place) {
        Design& design = designs.emplace_back(Design{host.library.operators[designs.size()], type, place});
        for (const ops::AttributeSpec& attribute : design.op.attributes) {
            const bool says =
                attribute.name.find("trans") != std::string::npos || attribute.name.find("Trans") != std::string::npos;
            if (says && std::holds_alternative<bool>(attribute.byDefault)) design.transposes.push_back(attribute.name);
        }
    };
    for (const auto& definition : host.library.contents.registrations().definitions)
        add(definition.type, {definition.file, definition.line});
    for (const auto& definition : host.library.contents.package().definitions) add(definition.type, definition.place);
    return designs;
}

void Examine(const Project& project, Builder& builder, const std::string& shape, std::vector<Design>& designs)
{
    const BuiltLibrary plain = builder.Build({"sim"});
    const std::map<std::string, std::string> headers = HeadersAmong(plain.sources, project.root);
    const bool composed = headers.count("AtlasA2") > 0;
    const ops::Library* probed = composed ? &builder.Build({"sim"}, Flavour::Probed).library : nullptr;
    const std::vector<KernelSpec> kernels = KernelsOf(project, plain.library.contents);
    for (size_t i = 0; i < designs.size(); ++i) {
        Design& design = designs[i];
        design.kernel = kernels[i];
        design.headers = headers;
        design.shape = shape.empty() && !design.op.workload.problem ? "256x256" : shape;
        if (design.shape.empty()) design.shape = cli::ShapeFor(design.op, "").name;
        design.branches = BranchesOf(design);
        for (Branch& branch : design.branches)
            Follow(design, plain.library.operators[i], probed != nullptr ? &probed->operators[i] : nullptr, branch);
        for (const sim::KernelRow& row : plain.library.contents.kernels) {
            if (row.op == kernels[i].op && !row.anyKey) design.keys.insert(row.key);
        }
    }
}

std::string TextOf(const Branch& branch)
{
    std::string text;
    for (const ops::DType type : branch.types.inputs) text += Concat(text.empty() ? "" : ", ", NameOf(type));
    for (const ops::DType& type : branch.types.outputs)
        text += Concat(&type == branch.types.outputs.data() ? " to " : ", ", NameOf(type));
    for (const std::string& name : branch.transposes) text += ", with " + name;
    return text;
}

} // namespace kukri::project
