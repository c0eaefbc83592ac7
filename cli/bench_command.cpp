// kukri bench: times an operator of the registry, after checking its result.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "cases.hpp"
#include "commands.hpp"
#include "kukri/core/shape.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/sim/profile.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"
#include "measure.hpp"

namespace kukri::cli {
namespace {

struct Request {
    Cases cases;
    double seconds = 0.3;
    bool explain = false;
};

/// A call with its data, run once and verified.
struct Trial {
    explicit Trial(const ops::Call& call) : data(call), execution(call, data.inputs, data.outputs)
    {
        execution.Run();
        execution.Fetch();
        data.Verify(call.Op().name);
    }

    struct Modelled {
        double timeUs = 0, cubeShare = 0;
    };

    Modelled Model() const
    {
        const sim::ProfileScope scope;
        execution.Run();
        Modelled result{scope.TimeUs()};
        for (const sim::KernelProfile& kernel : scope.Kernels())
            result.cubeShare += kernel.CubeShare() * kernel.timeUs / result.timeUs;
        return result;
    }

    BenchmarkData data;
    ops::Execution execution;
};

/// The rest of a row for an operator that arithmetic limits. `peak` is 0 on an NPU.
void ReportOperations(const ops::Call& call, double operations, double peak, double budget)
{
    const Trial trial(call);
    const double seconds = TimeInterleaved({[&] { trial.execution.Run(); }}, budget)[0];
    std::printf(" %12.1f %10.1f", seconds * 1e6, operations / seconds / 1e9);
    if (peak > 0) {
        std::printf(" %8.0f%%\n", 100 * operations / seconds / peak);
    } else if (call.GetPlatform().chip == nullptr) {
        std::puts("");
    } else {
        const Trial::Modelled modelled = trial.Model();
        std::printf(" %14.1f %12.0f%%\n", modelled.timeUs, 100 * modelled.cubeShare);
    }
}

/// The same for one that memory limits, against a copy that moves as many bytes.
void ReportBytes(const ops::Call& call, const ops::Target& target, double budget)
{
    int64_t bytes = 0;
    for (const auto& input : call.GetProblem().inputs) bytes += input ? input->Bytes() : 0;
    for (const ops::TensorDesc& output : call.Outputs()) bytes += output.Bytes();
    const Trial trial(call);
    // A chip with no copy operator is held to the nearest that it has.
    const ops::Operator& plain = ops::FindOperator("copy");
    const ops::Call copying(FirstTypes(plain, call.GetPlatform().arch).empty() ? ops::FindOperator("scale") : plain,
                            {{ops::TensorDesc::Dense(ops::DType::Float32, {CeilDiv(bytes, 8)})}, {}}, target);
    const Trial copy(copying);
    if (target.name == "sim") {
        const double seconds = TimeInterleaved({[&] { trial.execution.Run(); }}, budget)[0];
        const double modelledUs = trial.Model().timeUs;
        std::printf(" %12.1f %10.1f %14.1f %12.0f%%\n", seconds * 1e6, bytes / seconds / 1e9, modelledUs,
                    100 * copy.Model().timeUs / modelledUs);
        return;
    }
    std::vector<std::function<void()>> contenders{[&] { trial.execution.Run(); }, [&] { copy.execution.Run(); }};
    if (target.name == "cpu")
        contenders.emplace_back([&] { CopyOnAllThreads(copy.data.outputs[0], copy.data.inputs[0], bytes / 2); });
    const std::vector<double> seconds = TimeInterleaved(contenders, budget);
    std::printf(" %12.1f %10.1f %8.0f%%\n", seconds[0] * 1e6, bytes / seconds[0] / 1e9,
                100 * std::min(seconds[1], seconds.back()) / seconds[0]);
}

void Explain(const ops::Call& call)
{
    if (call.Op().onHost) return PrintIndented("it runs on the host, on one thread");
    const std::unique_ptr<ops::Choices> choices = call.GetChoices();
    PrintIndented((call.Tuned() != nullptr ? "from the tuning cache: " : "") +
                  choices->Explain(call.Tuned() != nullptr ? *call.Tuned() : choices->Seeds()[0]));
}

void Run(Request& request)
{
    Cases& cases = request.cases;
    cases.Resolve();
    const ops::Operator& op = *cases.op;
    const ops::Platform platform = PlatformFor(op, cases.target);
    const bool native = platform.arch == 0, modelled = platform.chip != nullptr;
    const bool inBytes = !op.workload.operations;
    const std::string note = modelled ? " (time and rate are this machine's, emulating; those of the " +
                                            sim::Printable(platform.chip->Label()) + " are modelled, with L2 cold)"
                                      : "";
    std::printf("%s on %s, %s, threads: %d%s\n", op.name.c_str(), cases.target.name.c_str(),
                (platform.card != nullptr ? platform.card->name : simd::ActiveIsa()).c_str(), simd::NumThreads(),
                note.c_str());
    Cases::PrintHeading();
    const char* share = native ? "of peak" : (modelled ? "of cube peak" : "");
    std::printf(" %12s %10s%s %*s\n", "time (us)", inBytes ? "GB/s" : "GFLOP/s", modelled ? "  modelled (us)" : "",
                modelled ? 13 : 9, inBytes ? "of copy" : share);
    for (const ops::DType type : cases.types) {
        // The CPU multiplies packed int4 as int8.
        const ops::DType multiplied = type == ops::DType::UInt8 ? ops::DType::Int8 : type;
        const double peak = native && !inBytes ? simd::MeasurePeak(multiplied, simd::NumThreads()) : 0;
        for (const NamedSizes& shape : cases.shapes) {
            const ops::Call call = cases.CallFor(shape, type);
            cases.PrintRow(shape, type);
            inBytes ? ReportBytes(call, cases.target, request.seconds)
                    : ReportOperations(call, op.workload.operations(shape.sizes), peak, request.seconds);
            if (request.explain) Explain(call);
            std::fflush(stdout);
        }
    }
}

} // namespace

void AddBenchCommand(CLI::App& app)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command = *app.add_subcommand("bench", "Time an operator, after checking its result");
    request->cases.AddOptions(command);
    command.add_option("--seconds", request->seconds, "How long to time each case")->check(CLI::Range(0.0, 3600.0));
    command.add_flag("--explain", request->explain, "Say which schedule, tiles and cores each case has, and why");
    command.callback([request] { Run(*request); });
}

} // namespace kukri::cli
