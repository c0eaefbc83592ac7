#include "project/builder.hpp"

#include <atomic>
#include <iostream>
#include <thread>

#include "driver/build.hpp"
#include "driver/unit.hpp"
#include "kukri/sim/project/package.hpp"
#include "project/exports.hpp"

namespace kukri::project {
namespace {

using driver::Product;
using driver::SourceFile;
using Language = driver::Options::Language;

/// It outlasts the libraries that are loaded from it, whose lines a finding may need.
const driver::ScratchDirectory& Scratch()
{
    static const driver::ScratchDirectory scratch;
    return scratch;
}

std::string Joined(const Command& words)
{
    std::string text;
    for (const std::string& word : words) text += word + '\0';
    return text;
}

/// A generated file is part of the recipe. The cache wants at least one source, so an empty one stands in.
std::set<SourceFile> WithoutGenerated(std::set<SourceFile> files, const Path& generated)
{
    files.erase({generated, false});
    files.insert({"/dev/null", false});
    return files;
}

void WriteIfChanged(const Path& file, const std::string& bytes)
{
    create_directories(file.parent_path());
    if (!is_regular_file(file) || driver::ReadFile(file) != bytes) driver::WriteFile(file, bytes);
}

} // namespace

Path Builder::Fresh(const char* extension)
{
    static std::atomic<int> count{0};
    return Scratch() / ("generated-" + std::to_string(count++) + extension);
}

Product Builder::Compile(const std::string& source, const Command& flags, Language language, const Command& keptSymbols)
{
    const Path object = Fresh(".o");
    return driver::Cached(toolchain.Identity() + Joined(flags) + source, object, [&] {
        const Path file = Fresh(".cpp");
        driver::WriteFile(file, source);
        try {
            const driver::CompiledUnit unit =
                driver::CompileUnit(toolchain, driver::Options(flags), {file, language}, object);
            std::cerr << unit.warnings;
            // Binaries of one kernel have the same names for other code, so each keeps its own.
            Command hide{"objcopy", object};
            for (const std::string& symbol : keptSymbols) hide.push_back("--keep-global-symbol=" + symbol);
            if (!keptSymbols.empty()) {
                const Path whole = Fresh(".o");
                rename(object, whole);
                driver::RunTool({"ld", "-r", "--force-group-allocation", whole, "-o", object});
                driver::RunTool(hide);
            }
            return WithoutGenerated(unit.files, file);
        } catch (const driver::CompileError& error) {
            throw driver::CompileError(driver::WithHints(error.what()));
        }
    });
}

Product Builder::CompileHost(const std::string& source)
{
    const Command flags = Command{"-fvisibility=hidden", "-DKUKRI_OP_HOST"} + project_.hostFlags;
    // The vendor compiles this side with g++, which takes narrowing, a missing return, and more that clang cannot.
    try {
        return Compile(source, Command{"-O1", "-fno-strict-return", "-Wno-c++11-narrowing"} + flags, Language::Native);
    } catch (const driver::CompileError&) {
        if (project_.declaration || !driver::FindProgram("g++")) throw;
    }
    return Compile(source, flags, Language::Gnu);
}

Product Builder::CompileKernel(const KernelBinary& binary)
{
    std::set<std::string> symbols;
    for (const KernelStart& start : binary.starts) symbols.insert(start.symbol);
    return Compile(binary.source, binary.flags, binary.onCpu ? Language::Native : Language::AscendC,
                   {symbols.begin(), symbols.end()});
}

std::string Builder::Scan(const std::string& source, const Command& flags)
{
    const Path summary = Fresh(".txt");
    const auto scan = [&] {
        const Path file = Fresh(".cpp");
        driver::WriteFile(file, source);
        const driver::Options options(flags + Command{"-DKUKRI_SCAN", "-w"});
        const std::string text = driver::DeviceText(toolchain, options, {file, Language::AscendC});
        driver::WriteFile(summary, SummariseKernel(text));
        return WithoutGenerated(driver::Tokens(text).Files(), file);
    };
    try {
        return driver::ReadFile(
            driver::Cached(toolchain.Identity() + "scan" + Joined(flags) + source, summary, scan).file);
    } catch (const driver::CompileError& error) {
        throw driver::CompileError(driver::WithHints(error.what()));
    }
}

BuiltLibrary Builder::Link(const Products& objects)
{
    std::string recipe = toolchain.Identity() + "link";
    std::set<SourceFile> sources;
    Command inputs;
    for (const Product& object : objects) {
        recipe += ' ' + std::to_string(driver::Hash(driver::ReadFile(object.file)));
        sources.insert(object.sources.begin(), object.sources.end());
        inputs.push_back(object.file);
    }
    const Path fresh = Fresh(".so");
    const Product library = driver::Cached(recipe, fresh, [&] {
        const Command link =
            toolchain.Link(driver::Options({"-shared"}), inputs + Command{"-Wl,--no-undefined", "-lkukri_ops"});
        std::cerr << driver::RunTool(link + Command{"-o", fresh});
        return WithoutGenerated({}, {});
    });
    return {library.file, ops::OpenLibrary(library.file), sources};
}

BuiltLibrary Builder::BuildHost()
{
    const std::vector<Path>& sources = project_.hostSources;
    Products objects(sources.size() + 1);
    driver::InParallel(objects.size(), std::thread::hardware_concurrency(), [&](size_t i) {
        objects[i] = i < sources.size()
                         ? CompileHost("#include \"" + sources[i].string() + "\"\n")
                         : Compile(LibrarySource({}, nullptr), {"-fvisibility=hidden"}, Language::Native);
    });
    hostObjects_.assign(objects.begin(), objects.end() - 1);
    BuiltLibrary host = Link(objects);
    if (host.library.operators.empty())
        throw std::runtime_error((project_.root / "op_host").string() + " has no KUKRI_REGISTER or OP_ADD");
    return host;
}

BuiltLibrary Builder::Build(const Command& wanted, Flavour flavour)
{
    const ops::Library& host = BuildHost().library;
    Command targets;
    std::copy_if(project_.targets.begin(), project_.targets.end(), std::back_inserter(targets),
                 [&](const std::string& target) { return std::count(wanted.begin(), wanted.end(), target) > 0; });
    if (targets.empty()) targets = project_.targets;

    std::vector<KernelBinary> binaries;
    std::vector<KernelStart> starts;
    for (const KernelSpec& kernel : KernelsOf(project_, host.contents)) {
        const Scanner scan = [&](const std::string& source, const Command& flags) { return Scan(source, flags); };
        for (KernelBinary& binary : PlanBinaries(kernel, targets, flavour, scan)) {
            starts.insert(starts.end(), binary.starts.begin(), binary.starts.end());
            binaries.push_back(std::move(binary));
        }
    }
    Products objects(binaries.size() + 1);
    driver::InParallel(objects.size(), std::thread::hardware_concurrency() / 2 + 1, [&](size_t i) {
        objects[i] = i < binaries.size()
                         ? CompileKernel(binaries[i])
                         : Compile(LibrarySource(starts, &host), {"-fvisibility=hidden"}, Language::Native);
    });
    objects.insert(objects.begin(), hostObjects_.begin(), hostObjects_.end());
    return Link(objects);
}

Path InstallHeaders(const BuiltLibrary& built, const Path& directory)
{
    for (const auto& [name, text] : AclnnHeaders(built.library.contents.package()))
        WriteIfChanged(directory / "op_api/include" / name, text);
    return directory / "op_api/include";
}

Path Install(const Project& project, const BuiltLibrary& built, const Path& directory)
{
    const std::string bytes = driver::ReadFile(built.file);
    Path library = directory / ("lib" + project.name + ".so");
    WriteIfChanged(library, bytes);
    if (!built.library.contents.package().definitions.empty())
        WriteIfChanged(directory / "op_api/lib/libcust_opapi.so", bytes);
    InstallHeaders(built, directory);
    return library;
}

} // namespace kukri::project
