#include <CLI/CLI.hpp>
#include <csignal>
#include <cstdio>
#include <iostream>
#include <system_error>

#include "commands.hpp"
#include "driver/tokens.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"
#include "named_operators.hpp"

namespace kukri::cli {

void ChooseChip(const std::string& name)
{
    sim::FindChip(name);
    setenv("KUKRI_CHIP", (sim::IsChipFile(name) ? std::filesystem::absolute(name).string() : name).c_str(), 1);
}

void AddTargetOptions(CLI::App& command, ops::Target& target)
{
    command.add_option("--load", "A project or its library, whose operators then have names; may be repeated");
    target.name.clear();
    command.add_option("--target", target.name, "cpu (the default, if the operator has it), sim or npu");
    command.add_option("--chip", target.chip, kChipHelp);
    command.add_option_function<int>("--threads", simd::SetNumThreads, "How many threads to use (default: all)");
    command.add_option_function<std::string>(
        "--isa", [](const std::string& isa) { simd::SetIsa(isa); }, "The CPU's instruction set (default: the fastest)");
}

namespace {

int Main(int argc, char** argv)
{
    const std::string_view command = argc > 1 ? argv[1] : "";
    std::vector<std::string> rest(argv + std::min(argc, 2), argv + argc);
    if (command == "cc") return RunCompiler(rest);
    if (command == "run") return RunProgram(rest, RunMode::Run);
    if (command == "check") return RunProgram(rest, RunMode::Check);
    if (command == "profile") return RunProgram(rest, RunMode::Profile);

    // Projects are built before the options are parsed.
    if (const std::string chip = ValueAmong(rest, "--chip"); !chip.empty()) ChooseChip(chip);
    if (driver::IsOneOf(command, "op", "test", "bench", "tune")) LoadLibraries(rest);

    CLI::App app("Operators for Ascend NPUs, on a virtual NPU or natively on the CPU.", "kukri");
    app.set_version_flag("--version", "kukri " KUKRI_VERSION);
    app.require_subcommand(0, 1);
    std::vector<std::string> none;
    AddOpCommand(app, command == "op" ? rest : none);
    AddTestCommand(app);
    AddBenchCommand(app);
    AddTuneCommand(app);
    AddChipsCommand(app);
    AddSelftestCommand(app);
    AddNewCommand(app);
    AddBuildCommand(app);
    AddDesignCommand(app);
    app.add_subcommand("run", "Compile an Ascend C program, and run it on the virtual NPU");
    app.add_subcommand("check", "The same, or an operator, with every check on");
    app.add_subcommand("profile", "The same, with the time of each kernel modelled and explained");
    app.add_subcommand("cc", "Compile Ascend C for the virtual NPU");
    try {
        if (argc > 1) rest.emplace(rest.begin(), command);
        app.parse(std::vector(rest.rbegin(), rest.rend()));
    } catch (const CLI::Success& done) {
        return app.exit(done);
    }
    if (!app.get_subcommands().empty()) return 0;
    std::cerr << app.help();
    return 2;
}

} // namespace
} // namespace kukri::cli

int main(int argc, char** argv)
{
    std::signal(SIGXFSZ, SIG_IGN); // a file-size limit becomes an error that can be reported
    try {
        const int status = kukri::cli::Main(argc, argv);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            throw std::system_error(errno, std::generic_category(), "cannot write the output");
        return status;
    } catch (const kukri::cli::ExitStatus& exit) {
        return exit.status;
    } catch (const kukri::driver::CompileError& error) {
        std::cerr << error.what();
    } catch (const std::bad_alloc&) {
        std::cerr << "kukri: error: out of memory\n";
    } catch (const std::exception& error) {
        std::cerr << "kukri: error: " << kukri::sim::Printable(error.what()) << '\n';
    }
    return 2;
}
