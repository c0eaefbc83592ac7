// The subcommands. Each adds itself to the parser, and runs from its callback.
#pragma once

#include <CLI/App.hpp>

#include "kukri/ops/call.hpp"

namespace kukri::cli {

/// If the first argument is a project or a library, it becomes the name of its operator.
void AddOpCommand(CLI::App& app, std::vector<std::string>& arguments);
void AddTestCommand(CLI::App& app);
void AddBenchCommand(CLI::App& app);
void AddTuneCommand(CLI::App& app);
void AddChipsCommand(CLI::App& app);
void AddSelftestCommand(CLI::App& app);
void AddNewCommand(CLI::App& app);
void AddBuildCommand(CLI::App& app);
void AddDesignCommand(CLI::App& app);

/// Ends a command that has said what failed.
struct ExitStatus {
    int status;
};

enum class RunMode { Run, Check, Profile };

// These take a compiler's flags, which the parser would not leave alone. They return the exit status.
int RunCompiler(const std::vector<std::string>& arguments);
int RunProgram(const std::vector<std::string>& arguments, RunMode mode);

inline constexpr const char* kChipHelp = "One of `kukri chips` (910B1 by default), or a chip file";
/// For this process and those that it starts. Throws std::invalid_argument.
void ChooseChip(const std::string& name);

/// --load, --target, --chip, --threads and --isa. The last two take effect as they are parsed.
void AddTargetOptions(CLI::App& command, ops::Target& target);

} // namespace kukri::cli
