#include "driver/build.hpp"

#include <future>
#include <iostream>
#include <thread>

#include "driver/unit.hpp"

namespace kukri::driver {
namespace {

using Product = Options::Product;

struct Job {
    const Options::Input& source;
    Path object;
    std::packaged_task<CompiledUnit()> task;
};

std::string ForMake(const std::string& path)
{
    std::string escaped;
    for (const char letter : path) {
        if (letter == ' ' || letter == '#' || letter == '$') escaped += letter == '$' ? '$' : '\\';
        escaped += letter;
    }
    return escaped;
}

void WriteDependencies(const Options::Dependencies& wanted, const Path& product, const std::set<SourceFile>& files)
{
    std::string rule = (wanted.target.empty() ? ForMake(product) : wanted.target) + ':';
    std::string phony;
    for (const SourceFile& file : files) {
        if (!exists(Path(file.path))) continue; // named by #line
        rule += " \\\n  " + ForMake(file.path);
        if (wanted.phony) phony += ForMake(file.path) + ":\n";
    }
    WriteFile(wanted.file.empty() ? Path(product).replace_extension(".d") : Path(wanted.file), rule + '\n' + phony);
}

std::set<SourceFile> BuildOrThrow(const Toolchain& toolchain, const Options& options)
{
    const ScratchDirectory scratch;
    std::vector<Job> jobs;
    std::set<SourceFile> files;
    Command linked;
    for (const Options::Input& input : options.inputs) {
        if (input.language == Options::Language::Linked) {
            linked.push_back(input.argument);
            if (is_regular_file(Path(input.argument))) files.insert({input.argument, false});
            continue;
        }
        Path object = scratch / (std::to_string(jobs.size()) + '-' + Path(input.argument).stem().string() + ".o");
        if (options.product == Product::Objects)
            object =
                options.output.empty() ? Path(input.argument).filename().replace_extension(".o") : Path(options.output);
        jobs.push_back({input, object, std::packaged_task<CompiledUnit()>([&, object] {
                            return CompileUnit(toolchain, options, input, object);
                        })});
        linked.push_back(object);
    }
    if (options.product == Product::Objects && !options.output.empty() && jobs.size() > 1)
        throw std::invalid_argument("-c with -o takes one source");

    // Each job already runs its passes side by side.
    InParallel(jobs.size(), std::thread::hardware_concurrency() / 2 + 1, [&](size_t i) { jobs[i].task(); });
    for (Job& job : jobs) {
        const CompiledUnit unit = job.task.get_future().get();
        std::cerr << unit.warnings;
        files.insert(unit.files.begin(), unit.files.end());
        if (options.dependencies.wanted && options.product == Product::Objects)
            WriteDependencies(options.dependencies, job.object, unit.files);
    }

    const std::string output =
        !options.output.empty() ? options.output : (options.product == Product::Archive ? "a.a" : "a.out");
    if (options.product == Product::Program)
        std::cerr << RunTool(toolchain.Link(options, linked) + Command{"-o", output});
    if (options.product == Product::Archive) {
        RunTool(Command{"ar", "rcs", scratch / "all.a"} + linked);
        WriteFile(output, ReadFile(scratch / "all.a"));
    }
    if (options.dependencies.wanted && options.product != Product::Objects)
        WriteDependencies(options.dependencies, output, files);
    return files;
}

} // namespace

std::string WithHints(std::string errors)
{
    const auto has = [&](const char* text) { return errors.find(text) != errors.npos; };
    if (has("in namespace 'AscendC'") || has("in 'AscendC::") || has("undeclared identifier") ||
        has("' file not found")) {
        errors +=
            "kukri: note: if that name is part of Ascend C or ACL, the virtual NPU does not support it; "
            "docs/ascend-c-calls.md lists what it does\n";
    }
    if (has("undefined reference to `main'"))
        errors += "kukri: note: no source has a main(); add the host program that launches the kernel\n";
    return errors;
}

std::set<SourceFile> Build(const Toolchain& toolchain, const Options& options)
{
    if (options.inputs.empty()) throw std::invalid_argument("there is no source to compile");
    for (const Options::Input& input : options.inputs) {
        std::error_code missing;
        if (equivalent(Path(input.argument), Path(options.output), missing))
            throw std::invalid_argument("the output would overwrite " + input.argument);
    }
    try {
        return BuildOrThrow(toolchain, options);
    } catch (const CompileError& error) {
        throw CompileError(WithHints(error.what()));
    }
}

} // namespace kukri::driver
