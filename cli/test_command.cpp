// kukri test: runs each case of an operator once, and compares it with the reference.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "cases.hpp"
#include "commands.hpp"
#include "kukri/sim/printable.hpp"
#include "measure.hpp"

namespace kukri::cli {
namespace {

struct Request {
    Cases cases;
    int64_t samples = 8192;
    bool unverified = false;
};

void RunCase(const ops::Call& call, int64_t samples)
{
    const BenchmarkData data(call);
    const ops::Execution execution(call, data.inputs, data.outputs);
    execution.Run();
    execution.Fetch();
    data.Verify(call.Op().name, samples);
}

void Run(Request& request)
{
    Cases& cases = request.cases;
    cases.Resolve(request.unverified ? Cases::Defaults::UsualInFirstType : Cases::Defaults::Tests);
    const bool verifies = !request.unverified && cases.op->workload.reference;
    std::printf("%s on %s%s\n", cases.op->name.c_str(), cases.target.name.c_str(),
                cases.op->workload.reference ? "" : ", with no reference to compare it with");
    int failures = 0;
    for (const ops::DType type : cases.types) {
        for (const NamedSizes& shape : cases.shapes) {
            std::string verdict = verifies ? "ok" : "ran";
            try {
                std::fflush(stdout);
                RunCase(cases.CallFor(shape, type), verifies ? request.samples : 0);
            } catch (const std::exception& error) {
                verdict = "FAILED: " + sim::Printable(error.what());
                ++failures;
            }
            std::printf("  %-32s %-9s %s\n", cases.TextOf(shape).c_str(), NameOf(type), verdict.c_str());
        }
    }
    if (failures > 0) throw ExitStatus{1};
}

} // namespace

void AddTestCommand(CLI::App& app)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command =
        *app.add_subcommand("test", "Compare an operator with its fp64 reference; the exit status is 1 if it differs");
    request->cases.AddOptions(command);
    command.add_option("--samples", request->samples, "The most elements to compare in each case (default: 8192)")
        ->check(CLI::PositiveNumber);
    command.add_flag("--unverified", request->unverified)->group(""); // from kukri profile, which may move no data
    command.callback([request] { Run(*request); });
}

} // namespace kukri::cli
