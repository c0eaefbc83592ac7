// kukri selftest: the catalogue against its references, and the calibration kernels against the model, in one report.
// Each runs in a process of its own, so that a kernel that brings a card down spoils only its own line.
#include <sys/utsname.h>

#include <CLI/CLI.hpp>
#include <cstdio>
#include <iomanip>
#include <iostream>

#include "commands.hpp"
#include "files.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/simd/isa.hpp"
#include "selftest/calibration.hpp"
#include "workload.hpp"

namespace kukri::cli {
namespace {

constexpr int kReportFormat = 1;

struct SelftestRequest {
    ops::Target target{"sim"};
    std::string output = "kukri-selftest.txt";
    std::vector<std::string> only;
};

/// A small case with tails, and one of several tiles. Sizes that have no entry here keep their usual values.
std::vector<std::string> ShapesFor(const ops::Operator& op)
{
    static const std::map<std::string, std::array<int64_t, 2>> kSizes{
        {"m", {37, 530}},     {"n", {48, 336}},      {"k", {64, 320}},          {"rows", {37, 530}},
        {"cols", {64, 1088}}, {"batch", {2, 1}},     {"groups", {3, 5}},        {"heads", {4, 8}},
        {"kv_heads", {2, 1}}, {"queries", {5, 130}}, {"keys", {40, 300}},       {"height", {7, 18}},
        {"width", {9, 31}},   {"channels", {5, 48}}, {"out_channels", {18, 80}}};
    std::vector<std::string> shapes;
    for (size_t i = 0; i < 2; ++i) {
        ops::Sizes sizes = ShapeFor(op, "").sizes;
        for (const std::string& name : op.workload.sizes) {
            if (const auto found = kSizes.find(name); found != kSizes.end()) sizes[name] = found->second[i];
        }
        shapes.push_back(FormatShape(sizes, op.workload));
    }
    return shapes;
}

class Selftest {
public:
    explicit Selftest(const SelftestRequest& request)
        : request_(request), platform_(PlatformFor(ops::FindOperator("matmul"), request.target)), file_(request.output)
    {
        if (platform_.card != nullptr) cann_.emplace(toolchain_, platform_.card->soc);
    }

    /// Whether all passed.
    bool Run()
    {
        DescribeMachine();
        Say("\nOperators against their fp64 references\n");
        for (const ops::Operator& op : ops::Operators()) {
            if (Wanted(op.name) && !FirstTypes(op, platform_.arch).empty()) Test(op);
        }
        if (platform_.arch != 0) Calibrate();
        if (passed_ + failed_ == 0)
            throw std::invalid_argument("--only names no operator or calibration kernel that this target has");
        Say(Concat('\n', passed_, " passed, ", failed_, " failed\n"));
        file_.Write(report_.data(), report_.size());
        file_.Commit();
        std::cout << "The report is in " << sim::Printable(request_.output) << '\n';
        return failed_ == 0;
    }

private:
    const sim::Chip& Chip() const { return platform_.card != nullptr ? *platform_.card : *platform_.chip; }

    bool Wanted(const std::string& name) const
    {
        return request_.only.empty() || std::count(request_.only.begin(), request_.only.end(), name) > 0;
    }

    void Say(const std::string& text)
    {
        report_ += text;
        std::cout << text << std::flush;
    }

    void Fail(const std::string& name, const std::string& output)
    {
        ++failed_;
        Say(Concat("  ", std::left, std::setw(22), name, " FAILED\n"));
        std::istringstream lines(output);
        for (std::string line; std::getline(lines, line);) Say("      " + sim::Printable(line) + '\n');
    }

    void DescribeMachine()
    {
        utsname system{};
        uname(&system);
        Say(Concat("kukri-selftest ", kReportFormat, "\nKukri: " KUKRI_VERSION "\nhost: ", system.machine, ", ",
                   simd::ActiveIsa(), "\ntarget: ", request_.target.name, '\n'));
        if (platform_.arch != 0)
            Say(Concat("chip: ", sim::Printable(Chip().Label()), ", ", platform_.cores, " cube cores\n"));
        if (cann_) Say("CANN: " + cann_->version + '\n');
    }

    void Test(const ops::Operator& op)
    {
        driver::Command command{toolchain_.self, request_.target.name == "sim" ? "check" : "test", op.name, "--target",
                                request_.target.name};
        // An element of these references costs a whole row of a first product.
        if (op.kernel == "attention" || op.name == "linear_chain") command.insert(command.end(), {"--samples", "256"});
        for (const std::string& shape : ShapesFor(op)) command.insert(command.end(), {"--shape", shape});
        const driver::Outcome outcome = driver::Execute(command);
        if (outcome.status != 0) return Fail(op.name, Concat(outcome.output, "its exit status is ", outcome.status));
        ++passed_;
        Say(Concat("  ", std::left, std::setw(22), op.name, " ok\n"));
    }

    /// A time that is off is what the report is for, and no failure.
    void Calibrate()
    {
        const std::vector<CalibrationRow> rows = QuickRows(toolchain_, platform_.arch);
        if (rows.empty())
            return Say("\nNo timing of this chip has been published, so there are no calibration kernels\n");
        Say(Concat("\nCalibration kernels: modelled time against that ", cann_ ? "on this card" : "published",
                   ", in microseconds\n"));
        for (const CalibrationRow& row : rows) {
            if (!Wanted(row.name)) continue;
            try {
                const sim::Chip& chip = cann_ ? Chip() : *row.publishedFor;
                const double modelled = row.ModelledUs(toolchain_, chip);
                const double measured = cann_ ? row.MeasuredUs(*cann_, chip.arch) : row.publishedUs;
                Say(Concat("  ", std::left, std::setw(22), row.name, ' ', std::setw(9), chip.name, std::right,
                           std::fixed, std::setprecision(1), std::setw(10), modelled, std::setw(10), measured,
                           std::showpos, std::setw(8), 100 * (modelled / measured - 1), "%\n"));
                ++passed_;
            } catch (const std::runtime_error& error) {
                Fail(row.name, error.what());
            }
        }
    }

    const SelftestRequest& request_;
    const ops::Platform platform_;
    const driver::Toolchain toolchain_;
    OutputFile file_;
    std::optional<Cann> cann_;
    std::string report_;
    int passed_ = 0, failed_ = 0;
};

} // namespace

void AddSelftestCommand(CLI::App& app)
{
    const auto request = std::make_shared<SelftestRequest>();
    CLI::App& command = *app.add_subcommand(
        "selftest", "Test the catalogue and the timing model, and write a report; the exit status is 1 on a failure");
    command.add_option("--target", request->target.name, "sim (the default), cpu or npu");
    command.add_option("--chip", request->target.chip, kChipHelp);
    command.add_option("-o,--output", request->output, "The report (default: kukri-selftest.txt)");
    command.add_option("--only", request->only, "Operators and calibration kernels, with commas")->delimiter(',');
    command.callback([request] {
        if (!Selftest(*request).Run()) throw ExitStatus{1};
    });
}

} // namespace kukri::cli
