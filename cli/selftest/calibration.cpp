#include "selftest/calibration.hpp"

#include <sstream>

#include "csv.hpp"

namespace kukri::cli {
namespace {

using driver::Command;
using driver::operator+; // NOLINT(misc-unused-using-decls)

const Command& FieldsOf(const std::vector<CsvRow>& table, const std::string& name)
{
    for (const CsvRow& row : table) {
        if (row.cells[0] == name) return row.cells;
    }
    throw std::runtime_error("no measurement is named " + name);
}

std::string OutputOf(const Command& command)
{
    driver::Outcome outcome = driver::Execute(command);
    if (outcome.status != 0) throw std::runtime_error(outcome.output);
    return std::move(outcome.output);
}

double NumberAfter(const std::string& label, const std::string& text)
{
    const size_t at = text.find(label);
    if (at == text.npos) throw std::runtime_error("it gave no time: " + text);
    return std::stod(text.substr(at + label.size()));
}

} // namespace

double CalibrationRow::ModelledUs(const driver::Toolchain& toolchain, const sim::Chip& chip) const
{
    const driver::ScratchDirectory scratch;
    // A chip file is already this process's chip.
    const Command which = &chip == &sim::CurrentChip() ? Command{} : Command{"--chip", chip.name};
    OutputOf(Command{toolchain.self, "profile", "--timing-only", "--json", scratch / "times"} + which + source);
    return NumberAfter("\"time_us\":", driver::ReadFile(scratch / "times"));
}

double CalibrationRow::MeasuredUs(const Cann& cann, int arch) const
{
    const driver::ScratchDirectory scratch;
    const std::string number = std::to_string(arch);
    OutputOf(Command{cann.compiler, "-O2", "--npu-arch=dav-" + number, "-DKUKRI_ARCH=" + number, "-DMEASURE", "-o",
                     scratch / "program"} +
             source);
    return NumberAfter("time_us=", OutputOf({scratch / "program"}));
}

std::vector<CalibrationRow> QuickRows(const driver::Toolchain& toolchain, int arch)
{
    constexpr size_t kChipColumn = 1, kTimeColumn = 7;
    const std::vector<CsvRow> published = SplitCsv(driver::ReadFile(toolchain.calibration / "measurements.csv"));
    std::istringstream schedules(driver::ReadFile(toolchain.calibration / "schedules.toml"));
    std::vector<CalibrationRow> rows;
    for (std::string line; std::getline(schedules, line);) {
        if (line.find("quick = true") == line.npos) continue;
        const std::string name = line.substr(0, line.find(' '));
        const Command& fields = FieldsOf(published, name);
        CalibrationRow row{name, &sim::FindChip(fields.at(kChipColumn)), std::stod(fields.at(kTimeColumn)), {}};
        const size_t start = line.find('"') + 1;
        std::istringstream words(line.substr(start, line.rfind('"') - start));
        for (std::string word; words >> word;)
            row.source.push_back(row.source.empty() ? (toolchain.calibration / "kernels" / (word + ".asc")).string()
                                                    : "-D" + word);
        if (row.publishedFor->arch == arch) rows.push_back(row);
    }
    return rows;
}

} // namespace kukri::cli
