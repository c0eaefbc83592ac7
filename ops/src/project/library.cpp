#include "kukri/ops/library.hpp"

#include <dlfcn.h>
#include <elf.h>

#include <fstream>
#include <mutex>

#include "acl/acl.h"
#include "kukri/core/status.hpp"
#include "kukri/ops/probed.hpp"
#include "kukri/sim/project/package.hpp"
#include "project/project.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace kukri::ops {
namespace {

using std::filesystem::path;

/// Names go into generated code and command lines.
void RequireName(const char* what, const std::string& name)
{
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") != name.npos || name[0] < 'a')
        throw std::invalid_argument(Concat(what, " is '", name, "'; it must be snake_case"));
}

void Validate(const Operator& op)
{
    RequireName("its name", op.name);
    for (const InputSpec& input : op.inputs) RequireName("an input", input.name);
    for (const std::string& output : op.outputs) RequireName("an output", output);
    for (const AttributeSpec& attribute : op.attributes) RequireName("an attribute", attribute.name);
    if (op.outputs.empty() || op.types.empty() || !op.infer || !op.tile)
        throw std::invalid_argument("it must set outputs, types, infer and tile");
    for (const Signature& signature : op.types) {
        if (signature.inputs.size() != op.inputs.size() || signature.outputs.size() != op.outputs.size())
            throw std::invalid_argument(Concat("each entry of types must have ", op.inputs.size(), " inputs and ",
                                               op.outputs.size(), " outputs"));
    }
}

void Start(const Operator& op, const sim::KernelTable& kernels, const Launch& launch)
{
    const Tiling& tiling = launch.tiling;
    const uint64_t key = op.key ? op.key(launch.problem) : tiling.key;
    const sim::KernelRow& kernel = kernels.Find(op.name, launch.platform.arch, sim::KernelRow::kAny, key);
    if (IsEmpty(launch.results)) return;
    std::vector<void*> arguments;
    arguments.reserve(launch.inputs.size() + launch.outputs.size() + 2);
    for (const void* input : launch.inputs) arguments.push_back(const_cast<void*>(input));
    arguments.insert(arguments.end(), launch.outputs.begin(), launch.outputs.end());
    arguments.push_back(launch.workspace);
    const int cores = tiling.cores > 0 ? tiling.cores : launch.platform.cores;
    const auto start = [&] {
        sim::StartKernel(kernel, arguments, tiling.data.data(), tiling.data.size(), cores, key, nullptr);
    };
    launch.platform.arch == 0 ? start() : RunOnChip(start);
}

Operator Adapt(const LibraryContents& library, const Registrations::Definition& definition)
{
    Operator op;
    try {
        op = definition.get();
        Validate(op);
    } catch (const std::exception& error) {
        throw std::runtime_error(
            Concat(definition.file, ':', definition.line, ": ", definition.type, ": ", error.what()));
    }
    const auto& tests = library.registrations().tests;
    if (const auto test = tests.find(op.name); test != tests.end()) test->second(op.workload);
    if (!op.choices) {
        op.choices = [&own = definition.get()](const Problem& problem, const std::vector<TensorDesc>& outputs,
                                               const Platform& platform) {
            return FixedChoices(own.name, own.tile(problem, outputs, platform));
        };
    }
    op.loaded = {[&own = definition.get(), &library](const Launch& launch) { Start(own, library.kernels, launch); }};
    for (const sim::KernelRow& row : library.kernels) {
        if (row.op != op.name) continue;
        (row.arch == 0 ? op.loaded->onCpu : op.loaded->onChip) = true;
        if (row.arch != 0) op.loaded->arch = row.arch;
    }
    op.loaded->systemWorkspace = platform_ascendc::PlatformAscendC(nullptr).GetLibApiWorkSpaceSize();
    return op;
}

/// The system's loader maps a file that is cut short, and then dies reading it.
bool IsTruncated(const path& file)
{
    Elf64_Ehdr header{};
    std::ifstream(file, std::ios::binary).read(reinterpret_cast<char*>(&header), sizeof header);
    return std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_ident[EI_CLASS] == ELFCLASS64 &&
           header.e_shoff + uint64_t{header.e_shnum} * header.e_shentsize > file_size(file);
}

/// Why this Kukri cannot use a library, or nothing.
std::string MismatchOf(const LibraryContents& contents)
{
    constexpr const char* kRemedy = "; build its project again";
    if (contents.abi != KUKRI_ABI_VERSION)
        return Concat("it has ABI version ", contents.abi, ", and this Kukri has ", KUKRI_ABI_VERSION, kRemedy);
    if (std::string_view(contents.release) == Release()) return {};
    return Concat("Kukri ", contents.release, " built it, and this is ", Release(), kRemedy);
}

const LibraryContents& ContentsOf(const path& file)
{
    const auto refuse = [&](const auto&... reason) {
        return std::runtime_error(Concat("cannot load ", file.string(), ": ", reason...));
    };
    if (!is_regular_file(file)) throw refuse("it is not a file; name the .so that kukri build made");
    if (IsTruncated(file)) throw refuse("it is truncated");
    // Lazily, as a library of another version may need functions that this one lacks.
    void* handle = dlopen(absolute(file).c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (handle == nullptr) throw refuse(dlerror());
    const auto* contents = static_cast<const LibraryContents*>(dlsym(handle, "kukri_library"));
    if (contents == nullptr) throw refuse("it is not a library of operators; make one with kukri build");
    if (const std::string reason = MismatchOf(*contents); !reason.empty()) throw refuse(reason);
    return *contents;
}

} // namespace

const char* Release() { return KUKRI_VERSION; }

const Library& OpenLibrary(const path& path) { return LibraryOf(ContentsOf(path)); }

const Library& LibraryOf(const LibraryContents& contents)
{
    if (const std::string reason = MismatchOf(contents); !reason.empty())
        throw std::runtime_error("cannot use the library: " + reason);
    static std::mutex mutex;
    static std::map<const LibraryContents*, Library> open;
    const std::lock_guard lock(mutex);
    if (const auto found = open.find(&contents); found != open.end()) return found->second;

    Library library{contents, {}};
    const auto add = [&](Operator op, const std::string& file, int line) {
        for (const Operator& other : library.operators) {
            if (other.name == op.name)
                throw std::runtime_error(
                    Concat(file, ':', line, ": the name '", op.name, "' is a duplicate within its project"));
        }
        library.operators.push_back(std::move(op));
    };
    for (const Registrations::Definition& definition : contents.registrations().definitions)
        add(Adapt(contents, definition), definition.file, definition.line);
    const auto& theirs = contents.package().definitions;
    for (size_t i = 0; i < theirs.size(); ++i)
        add(AdaptVendorOperator(contents, i), theirs[i].place.file, theirs[i].place.line);
    return open.emplace(&contents, std::move(library)).first->second;
}

void RunOnChip(const std::function<void()>& start)
{
    if (int32_t device = 0; aclrtGetDevice(&device) != ACL_SUCCESS) aclrtSetDevice(0);
    start();
    if (aclrtSynchronizeStream(nullptr) != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
}

std::vector<ProbedKernel>& ProbedKernels()
{
    static std::vector<ProbedKernel> kernels;
    return kernels;
}

} // namespace kukri::ops
