// kukri run, check and profile: build an Ascend C program, and run it on the virtual NPU.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>

#include "commands.hpp"
#include "driver/cache.hpp"
#include "files.hpp"
#include "kukri/sim/chip.hpp"
#include "named_operators.hpp"
#include "profile_reports.hpp"
#include "project/source_text.hpp"

namespace kukri::cli {
namespace {

using driver::Command;
using driver::operator+; // NOLINT(misc-unused-using-decls)
using driver::Path;

constexpr int kFindingStatus = 66;

struct Request {
    Command build, arguments;
    std::string chip, json, autoSync = "on";
    std::optional<double> timeout;
    int threads = 0;
    bool debugs = false;
    ProfileRequest profile;
};

/// Takes our own options out of the command line. The rest is the compiler's, up to `--`.
std::optional<Request> Parse(const Command& arguments, RunMode mode)
{
    Request request;
    constexpr std::pair<const char*, const char*> kHelp[] = {
        {"Compile an Ascend C program, and run it on the virtual NPU.", "kukri run"},
        {"Run an Ascend C program with every check on; the exit status is 66 on a finding.", "kukri check"},
        {"Run an Ascend C program, and model each kernel's time on a card.", "kukri profile"}};
    CLI::App app(kHelp[static_cast<int>(mode)].first, kHelp[static_cast<int>(mode)].second);
    app.footer(
        "SOURCE... is .asc and C++ files with any flags of kukri cc, or one program that it built. An operator "
        "project\n"
        "among them is built and linked. What follows -- goes to the program.\n"
        "In their place, an operator's name, project or library takes the arguments of kukri test, or with .npy files\n"
        "those of kukri op.");
    app.add_option("--chip", request.chip, kChipHelp);
    app.add_option("--timeout", request.timeout, "Seconds that a kernel may run (default: 60; 0 for no limit)")
        ->check(CLI::Range(0.0, 1e9));
    app.add_option("--threads", request.threads,
                   "How many threads run the cores (default: all; the checker and the timing model use one)")
        ->check(CLI::Range(0, 1024));
    app.add_option("--cce-auto-sync,--auto-sync", request.autoSync,
                   "Assume the barriers and flags that the vendor's compiler inserts (default: on)")
        ->check(CLI::IsMember({"on", "off"}));
    mode == RunMode::Profile ? request.profile.AddOptions(app)
                             : void(app.add_option("--json", request.json, "Also write the findings to this file"));
    app.add_flag("--gdb", request.debugs, "Build with -O0 -g, and start gdb");

    const auto separator = std::find(arguments.begin(), arguments.end(), "--");
    request.arguments.assign(separator + (separator == arguments.end() ? 0 : 1), arguments.end());
    Command own;
    for (auto argument = arguments.begin(); argument != separator; ++argument) {
        const std::string name = argument->substr(0, argument->find('='));
        const CLI::Option* option = name.rfind("--", 0) == 0 || name == "-h" ? app.get_option_no_throw(name) : nullptr;
        if (*argument == "--cce-auto-sync") continue; // the vendor's spelling of on
        (option != nullptr ? own : request.build).push_back(*argument);
        if (option != nullptr && option->get_items_expected() > 0 && name == *argument && argument + 1 != separator)
            own.push_back(*++argument);
    }
    try {
        app.parse(Command(own.rbegin(), own.rend()));
    } catch (const CLI::Success& done) {
        app.exit(done);
        return std::nullopt;
    }
    return request;
}

/// Each project among the arguments becomes its headers and its library, which goes last.
Command WithProjectsBuilt(const Command& arguments)
{
    Command flags, libraries;
    for (const driver::Options::Input& input : driver::Options(arguments).inputs) {
        if (!is_directory(Path(input.argument))) continue;
        const project::BuiltLibrary built = OpenPath(input.argument, "sim");
        flags = flags + Command{"-I", project::InstallHeaders(built, Path(input.argument) / "build")};
        libraries.push_back(absolute(built.file));
    }
    for (size_t i = 0; i < arguments.size(); ++i) {
        const bool isValue = i > 0 && driver::IsOneOf(arguments[i - 1], "-I", "-L", "-isystem", "-iquote", "-idirafter",
                                                      "-D", "-U", "-l", "--sysroot");
        const bool replaced =
            !libraries.empty() && (arguments[i] == "-lcust_opapi" || (!isValue && is_directory(Path(arguments[i]))));
        if (!replaced) flags.push_back(arguments[i]);
    }
    return flags + libraries;
}

bool RunsAnOperator(const Command& arguments)
{
    if (arguments.empty() ||
        std::any_of(arguments.begin(), arguments.end(), [](const std::string& one) { return project::IsSource(one); }))
        return false;
    const std::vector<const ops::Operator*> known = ops::AllOperators();
    const bool named =
        std::any_of(known.begin(), known.end(), [&](const ops::Operator* op) { return op->name == arguments[0]; });
    const bool loads = std::any_of(arguments.begin(), arguments.end(),
                                   [](const std::string& one) { return one.rfind("--load", 0) == 0; });
    return loads || NamesAPath(arguments[0]) || (named && !is_regular_file(Path(arguments[0])));
}

/// This command again, to run an operator where the checker and the timing model are on.
Command OperatorCommand(const Command& arguments, RunMode mode)
{
    const std::string target = ValueAmong(arguments, "--target");
    if (!target.empty() && target != "sim")
        throw std::invalid_argument("this command runs an operator on sim, and not on " + target);
    const bool onFiles = std::any_of(arguments.begin(), arguments.end(),
                                     [](const std::string& one) { return Path(one).extension() == ".npy"; });
    return Command{std::filesystem::read_symlink("/proc/self/exe"), onFiles ? "op" : "test"} + arguments +
           (target.empty() ? Command{"--target", "sim"} : Command{}) +
           (onFiles || mode == RunMode::Profile ? Command{"--unverified"} : Command{});
}

Command ProgramOf(const Request& request, RunMode mode, const driver::ScratchDirectory& scratch)
{
    if (RunsAnOperator(request.build)) return OperatorCommand(request.build, mode);
    if (request.build.size() == 1 && access(request.build[0].c_str(), X_OK) == 0 &&
        driver::Options(request.build).inputs.at(0).language == driver::Options::Language::Linked) {
        return {absolute(Path(request.build[0]))};
    }
    // Findings then name the sources as the command line does.
    const Command defaults{request.debugs ? "-O0" : "-O2", request.debugs ? "-g" : "-g0", "-fdebug-compilation-dir=.",
                           "--npu-soc=" + sim::ChipOfArch(sim::CurrentChip().arch).soc};
    return {driver::BuildCached(
        defaults + (mode == RunMode::Profile ? Command{"--profile"} : Command{}) + WithProjectsBuilt(request.build),
        scratch)};
}

void SetEnvironment(const Request& request, bool checks, const Path& report)
{
    setenv("KUKRI_CHECK", checks ? "1" : "0", 1);
    setenv("KUKRI_AUTO_SYNC", request.autoSync == "on" ? "1" : "0", 1);
    setenv("KUKRI_REPORT", report.c_str(), 1);
    if (!request.chip.empty()) ChooseChip(request.chip);
    sim::CurrentChip(); // refuses a bad one before anything is built
    if (request.timeout) setenv("KUKRI_TIMEOUT", (std::ostringstream() << *request.timeout).str().c_str(), 1);
    if (request.threads > 0) setenv("OMP_NUM_THREADS", std::to_string(request.threads).c_str(), 1);
}

/// The program has left a line of JSON for each finding.
struct Report {
    explicit Report(const Path& path)
    {
        std::istringstream lines(exists(path) ? driver::ReadFile(path) : "");
        for (std::string line; std::getline(lines, line) && !lines.eof();) {
            findings += (findings.empty() ? "\n  " : ",\n  ") + line;
            if (line.rfind(R"({"severity": "error")", 0) == 0) ++errors;
        }
    }

    std::string findings;
    int errors = 0;
};

} // namespace

int RunProgram(const std::vector<std::string>& arguments, RunMode mode)
{
    const std::optional<Request> request = Parse(arguments, mode);
    if (!request) return 0;
    const driver::ScratchDirectory scratch;
    const bool checks = mode == RunMode::Check;
    SetEnvironment(*request, checks, scratch / "report");
    std::optional<ProfileReports> profile;
    if (mode == RunMode::Profile) profile.emplace(request->profile, scratch / "profile");
    std::optional<OutputFile> json;
    if (!request->json.empty()) json.emplace(request->json);
    const Command command = (request->debugs ? Command{"gdb", "-q", "--args"} : Command{}) +
                            ProgramOf(*request, mode, scratch) + request->arguments;

    std::signal(SIGINT, SIG_IGN); // the program gets it, and what it has found is still reported
    const driver::Outcome outcome = driver::Execute(command, false);
    if (outcome.signal != 0)
        std::cerr << "kukri: the program's host code was stopped by a signal: " << strsignal(outcome.signal) << '\n';
    if (profile) profile->Commit(outcome.status);
    const Report report(scratch / "report");
    if (json) {
        const std::string text = R"({"version": 1, "status": )" + std::to_string(outcome.status) +
                                 R"(, "findings": [)" + report.findings + "]}\n";
        json->Write(text.data(), text.size());
        json->Commit();
    }
    // Many programs ignore ACL's return codes, and a kernel that faulted has not succeeded.
    return report.errors > 0 && (checks || outcome.status == 0) ? kFindingStatus : outcome.status;
}

} // namespace kukri::cli
