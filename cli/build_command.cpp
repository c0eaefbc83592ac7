// kukri build: makes a project's library, tests it, or exports the project.
#include <CLI/CLI.hpp>
#include <iostream>

#include "cann.hpp"
#include "commands.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"
#include "project/builder.hpp"
#include "project/cann_export.hpp"

namespace kukri::cli {
namespace {

using driver::Command;
using driver::Path;

struct Request {
    std::string directory, output, style;
    Command targets;
    bool tests = false;
};

/// The worst exit status. On sim, the tests run under the checker.
int Test(const project::Builder& builder, const project::BuiltLibrary& built, const Path& library)
{
    int worst = 0;
    for (const ops::Operator& op : built.library.operators) {
        const std::string named = library.string() + ':' + op.name;
        if (!op.workload.reference)
            throw std::invalid_argument(op.name +
                                        " has no KUKRI_TEST with a reference; run it with kukri check, on shapes, .npy "
                                        "files or a program of your own");
        if (op.loaded->onCpu)
            worst = std::max(worst, driver::Execute({builder.toolchain.self, "test", named}, false).status);
        if (op.loaded->onChip) worst = std::max(worst, RunProgram({named}, RunMode::Check));
    }
    return worst;
}

/// Returns where it has gone.
Path Export(const Request& request, const project::Project& project, project::Builder& builder, const Path& usual)
{
    Path output = request.output.empty() ? Path(request.directory) / "build" / usual : Path(request.output);
    const project::Files files = project::ExportForCann(project, builder);
    // Its own earlier export is a build product like any other.
    if (request.output.empty()) remove_all(output);
    create_directories(absolute(output / "").parent_path().parent_path());
    project::WriteDirectory(output, files);
    return output;
}

/// CANN's own build makes its package. A project in the vendor's style needs no export for that.
void BuildForCard(const Request& request, const project::Project& project, project::Builder& builder)
{
    if (request.targets.size() > 1 || request.tests)
        throw std::invalid_argument("target npu makes a package to install, so it takes no other target and no --test");
    const sim::Chip& chip =
        sim::CurrentChip().arch == project.arch ? sim::CurrentChip() : sim::ChipOfArch(project.arch);
    const Cann cann(builder.toolchain, chip.soc);
    const Path source = project.declaration ? Export(request, project, builder, "npu") : project.root;
    const Path built = (project.declaration || request.output.empty() ? source : Path(request.output)) / "build_out";
    const std::string unit =
        chip.soc.rfind("Ascend910_93", 0) == 0 ? "ascend910_93" : project::ComputeUnits(chip.arch)[0];
    for (const Command& step : {Command{"cmake", "-S", source, "-B", built, "-DASCEND_COMPUTE_UNIT=" + unit},
                                Command{"cmake", "--build", built, "--target", "binary", "package"}}) {
        if (driver::Execute(step, false).status != 0)
            throw std::runtime_error("CANN's build of " + source.string() + " failed");
    }
    std::cout << "Built the package in " << sim::Printable(built.string()) << " with CANN " << cann.version << '\n';
}

void Run(const Request& request)
{
    const project::Project project(request.directory);
    const bool forCard = std::count(request.targets.begin(), request.targets.end(), "npu") > 0;
    for (const std::string& target : request.targets) {
        if (std::count(project.targets.begin(), project.targets.end(), target == "npu" ? "sim" : target) == 0)
            throw std::invalid_argument(request.directory + " has no kernel for the target " + target);
    }
    project::Builder builder(project);
    if (forCard) return BuildForCard(request, project, builder);
    if (!request.style.empty()) {
        const Path output = Export(request, project, builder, "cann");
        std::cout << "Exported " << sim::Printable(output.string()) << '\n';
        return;
    }
    const project::BuiltLibrary built = builder.Build(request.targets.empty() ? project.targets : request.targets);
    const Path library =
        Install(project, built, request.output.empty() ? Path(request.directory) / "build" : Path(request.output));
    std::cout << "Built " << sim::Printable(library.string()) << ':';
    for (const ops::Operator& op : built.library.operators) std::cout << ' ' << op.name;
    std::cout << std::endl;
    if (const int status = request.tests ? Test(builder, built, absolute(library)) : 0) throw ExitStatus{status};
}

} // namespace

void AddBuildCommand(CLI::App& app)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command = *app.add_subcommand("build", "Build an operator project, ours or in the vendor's style");
    command.add_option("directory", request->directory, "It has op_host/ and op_kernel/")->required();
    command.add_option("-o,--output", request->output, "The directory to write (default: build/ in the project)");
    CLI::Option* targets =
        command
            .add_option("--target", request->targets,
                        "cpu, sim or both, with a comma (default: all that it has); or npu, with CANN")
            ->delimiter(',')
            ->allow_extra_args(false)
            ->check(CLI::IsMember({"cpu", "sim", "npu"}));
    command.add_option("--chip", "The chip to build for (default: the first of the project's ARCH)");
    CLI::Option* tests = command.add_flag("--test", request->tests, "Then run its tests, on sim under the checker");
    command.add_option("--export", request->style, "Write it in the vendor's style, for CANN's own build")
        ->check(CLI::IsMember({"cann"}))
        ->excludes(targets, tests);
    command.callback([request] { Run(*request); });
}

} // namespace kukri::cli
