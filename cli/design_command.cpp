// kukri design: prints the design document of each operator of a project, and fails if its checklist does.
#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"
#include "kukri/sim/printable.hpp"
#include "project/design_document.hpp"

namespace kukri::cli {
namespace {

struct Request {
    std::string directory, shape;
    driver::Command required;
};

/// Returns how many failures there are.
size_t Report(const std::vector<project::Check>& checks)
{
    size_t count = 0;
    for (const project::Check& check : checks) {
        for (const auto& [place, reason] : check.failures)
            std::cerr << sim::Printable(place.file) << ':' << place.line << ": error: " << sim::Printable(reason)
                      << '\n';
        count += check.failures.size();
    }
    return count;
}

void Run(const Request& request)
{
    const project::Project project(request.directory);
    if (std::count(project.targets.begin(), project.targets.end(), "sim") == 0)
        throw std::invalid_argument("a design is that of the NPU's kernel, so the project needs the target sim");
    // Each check is reported as soon as it can be made, since what breaks a rule may also break the build.
    const std::vector<project::Check> ofSources = CheckSources(project);
    size_t failures = Report(ofSources);
    project::Builder builder(project);
    std::vector<project::Design> designs;
    try {
        designs = ReadRegistrations(builder.BuildHost());
        for (const project::Design& design : designs) failures += Report({CheckNames(design, request.required)});
        Examine(project, builder, request.shape, designs);
    } catch (const std::exception& error) {
        if (failures == 0) throw;
        std::cerr << "kukri: there is no document, as the project does not build:\n" << error.what() << '\n';
        throw ExitStatus{1};
    }
    for (const project::Design& design : designs) {
        std::vector<project::Check> checks{CheckNames(design, request.required)};
        checks.insert(checks.end(), ofSources.begin(), ofSources.end());
        failures += Report({checks.emplace_back(CheckBranches(design))});
        std::cout << (&design == designs.data() ? "" : "\n") << DesignDocument(project, design, checks);
    }
    if (failures > 0) throw ExitStatus{1};
}

} // namespace

void AddDesignCommand(CLI::App& app)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command =
        *app.add_subcommand("design", "Print a project's design document; the exit status is 1 if its checklist fails");
    command.add_option("directory", request->directory, "It has op_host/ and op_kernel/")->required();
    command.add_option("--require", request->required, "A word that each operator's name must have; may be repeated")
        ->allow_extra_args(false);
    command.add_option("--shape", request->shape, "On which each branch is run, as for kukri test");
    command.add_option("--chip", "The chip to build for (default: the first of the project's ARCH)");
    command.callback([request] { Run(*request); });
}

} // namespace kukri::cli
