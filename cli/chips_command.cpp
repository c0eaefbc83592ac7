// kukri chips: lists the chips or what runs on them, or prints one's constants as a chip file.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <sstream>

#include "commands.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"
#include "workload.hpp"

namespace kukri::cli {
namespace {

void List()
{
    std::printf("%-12s %-18s %5s %5s %7s %5s %7s %8s %9s %13s\n", "chip", "vendor's name", "arch", "cube", "vector",
                "MHz", "L2 MiB", "HBM GiB", "HBM TB/s", "fp16 TFLOP/s");
    for (const sim::Chip& chip : sim::Chips()) {
        std::printf("%-12s %-18s %5d %5u %7u %5.0f %7d %8d %9.1f %13.1f%s\n", chip.name.c_str(), chip.soc.c_str(),
                    chip.arch, chip.cubeCores, chip.vectorCores, chip.clockMhz, static_cast<int>(chip.l2Bytes >> 20),
                    static_cast<int>(chip.hbmBytes >> 30), chip.timing.memory.hbmPeakTbS,
                    2e-6 * chip.timing.cube.fp16Macs * chip.cubeCores * chip.clockMhz,
                    chip.calibrated ? "" : "  timing uncalibrated");
    }
    std::puts(
        "\n`kukri chips NAME` prints every constant with its source. Save and edit that, and pass its path to --chip.");
}

/// The types of the first input, on the CPU and on each generation.
std::string SupportOf(const ops::Operator& op)
{
    std::string cells;
    for (const int arch : {0, Arch::AtlasA2::kArch, Arch::Ascend950::kArch, Arch::Ascend910::kArch}) {
        std::string names;
        for (const ops::DType type : FirstTypes(op, arch)) names.append(names.empty() ? "" : ", ").append(NameOf(type));
        cells += " | " + (names.empty() ? "-" : names);
    }
    return cells;
}

/// In Markdown, with one row for operators that are alike.
void ListSupport()
{
    std::vector<std::pair<std::string, std::string>> rows;
    for (const ops::Operator& op : ops::Operators()) {
        const std::string cells = SupportOf(op);
        const auto alike = std::find_if(rows.begin(), rows.end(), [&](const auto& row) { return row.second == cells; });
        alike == rows.end() ? void(rows.emplace_back(op.name, cells)) : void(alike->first += ", " + op.name);
    }
    std::puts("| Operators | cpu | A2, A3 | 950 | 910 |\n|---|---|---|---|---|");
    for (const auto& [names, cells] : rows) std::printf("| %s%s |\n", names.c_str(), cells.c_str());
}

void Show(const std::string& name)
{
    std::istringstream lines(sim::FindChip(name).description);
    for (std::string line; std::getline(lines, line);) std::puts(sim::Printable(line).c_str());
}

} // namespace

void AddChipsCommand(CLI::App& app)
{
    const auto name = std::make_shared<std::string>();
    CLI::App& command = *app.add_subcommand("chips", "List the chips, or print the constants of one");
    CLI::Option* chip = command.add_option("chip", *name, "A chip's name, or a chip file");
    const CLI::Option* support =
        command.add_flag("--support", "List the operators and first types that each generation has")->excludes(chip);
    command.callback(
        [name, support] { support->count() > 0 ? ListSupport() : (name->empty() ? List() : Show(*name)); });
}

} // namespace kukri::cli
