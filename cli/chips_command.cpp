// kukri chips: lists the chips, or prints one's constants as a chip file.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <sstream>

#include "commands.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"

namespace kukri::cli {
namespace {

void List()
{
    std::printf("%-6s %-15s %5s %7s %5s %7s %8s %9s %13s\n", "chip", "vendor's name", "cube", "vector", "MHz", "L2 MiB",
                "HBM GiB", "HBM TB/s", "fp16 TFLOP/s");
    for (const sim::Chip& chip : sim::Chips()) {
        std::printf("%-6s %-15s %5u %7u %5.0f %7d %8d %9.1f %13.1f\n", chip.name.c_str(), chip.soc.c_str(),
                    chip.cubeCores, chip.vectorCores, chip.clockMhz, static_cast<int>(chip.l2Bytes >> 20),
                    static_cast<int>(chip.hbmBytes >> 30), chip.timing.memory.hbmPeakTbS,
                    2e-6 * chip.timing.cube.fp16Macs * chip.cubeCores * chip.clockMhz);
    }
    std::puts(
        "\n`kukri chips NAME` prints every constant with its source. Save and edit that, and pass its path to --chip.");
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
    command.add_option("chip", *name, "A chip's name, or a chip file");
    command.callback([name] { name->empty() ? List() : Show(*name); });
}

} // namespace kukri::cli
