// kukri bench: times an operator of the registry, after checking its result.
#include <CLI/CLI.hpp>
#include <cstdio>

#include "commands.hpp"
#include "kukri/core/shape.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/sim/profile.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"
#include "measure.hpp"
#include "shapes_file.hpp"

namespace kukri::cli {
namespace {

struct Request {
    std::string op = "matmul";
    std::vector<std::string> shapes, types;
    std::string shapesFile;
    double seconds = 0.3;
    ops::Target target;
};

std::vector<NamedSizes> CasesOf(const Request& request, const ops::Workload& workload)
{
    std::vector<NamedSizes> cases;
    if (!request.shapesFile.empty()) cases = ReadShapesFile(request.shapesFile, workload);
    for (const std::string& shape : request.shapes) cases.push_back(ParseShape(shape, workload));
    if (!cases.empty()) return cases;
    std::string cube = "1024";
    for (size_t i = 1; i < workload.sizes.size(); ++i) cube += "x1024";
    return {ParseShape(cube, workload)};
}

std::vector<ops::DType> TypesOf(const Request& request, const ops::Operator& op)
{
    std::vector<ops::DType> types;
    for (const std::string& name : request.types) types.push_back(ops::ParseDType(name, "--dtype"));
    for (const ops::Signature& signature : op.types) {
        if (request.types.empty() && std::count(types.begin(), types.end(), signature.inputs[0]) == 0)
            types.push_back(signature.inputs[0]);
    }
    return types;
}

std::string Describe(const ops::Sizes& sizes, const ops::Workload& workload)
{
    std::string text = FormatShape(sizes, workload);
    for (const std::string& name : workload.switches) text += sizes.at(name) != 0 ? "," + name : "";
    return text;
}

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

/// The rest of a row for an operator that arithmetic limits. `peak` is 0 on the virtual NPU.
void ReportOperations(const ops::Call& call, double operations, double peak, double budget)
{
    const Trial trial(call);
    const double seconds = TimeInterleaved({[&] { trial.execution.Run(); }}, budget)[0];
    std::printf(" %12.1f %10.1f", seconds * 1e6, operations / seconds / 1e9);
    if (peak > 0) {
        std::printf(" %8.0f%%\n", 100 * operations / seconds / peak);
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
    const ops::Call copying(ops::FindOperator("copy"),
                            {{ops::TensorDesc::Dense(ops::DType::Float32, {CeilDiv(bytes, 8)})}, {}}, target);
    const Trial copy(copying);
    if (target.name != "cpu") {
        const double seconds = TimeInterleaved({[&] { trial.execution.Run(); }}, budget)[0];
        const double modelledUs = trial.Model().timeUs;
        std::printf(" %12.1f %10.1f %14.1f %12.0f%%\n", seconds * 1e6, bytes / seconds / 1e9, modelledUs,
                    100 * copy.Model().timeUs / modelledUs);
        return;
    }
    const std::vector<double> seconds =
        TimeInterleaved({[&] { trial.execution.Run(); }, [&] { copy.execution.Run(); },
                         [&] { CopyOnAllThreads(copy.data.outputs[0], copy.data.inputs[0], bytes / 2); }},
                        budget);
    std::printf(" %12.1f %10.1f %8.0f%%\n", seconds[0] * 1e6, bytes / seconds[0] / 1e9,
                100 * std::min(seconds[1], seconds[2]) / seconds[0]);
}

void Run(const Request& request)
{
    const ops::Operator& op = ops::FindOperator(request.op);
    const std::vector<NamedSizes> cases = CasesOf(request, op.workload);
    const std::vector<ops::DType> types = TypesOf(request, op);
    const auto callFor = [&](const NamedSizes& one, ops::DType type) {
        return ops::Call(op, op.workload.problem(one.sizes, type), request.target);
    };
    for (const ops::DType type : types) { // refuse before measuring anything
        for (const NamedSizes& one : cases) callFor(one, type).RequireMemory(/*inputsToo=*/true);
    }

    const bool native = request.target.name == "cpu";
    const bool inBytes = !op.workload.operations;
    std::printf("%s on %s, %s, threads: %d%s\n", op.name.c_str(), request.target.name.c_str(),
                simd::ActiveIsa().c_str(), simd::NumThreads(),
                native ? "" : " (time and rate are this machine's, emulating; the NPU's are modelled, with L2 cold)");
    std::printf("%-18s %-28s %-9s %12s %10s%s %*s\n", "name", "shape", "dtype", "time (us)",
                inBytes ? "GB/s" : "GFLOP/s", native ? "" : "  modelled (us)", native ? 9 : 13,
                inBytes ? "of copy" : (native ? "of peak" : "of cube peak"));
    for (const ops::DType type : types) {
        const double peak = native && !inBytes ? simd::MeasurePeak(type, simd::NumThreads()) : 0;
        for (const NamedSizes& one : cases) {
            const ops::Call call = callFor(one, type);
            std::printf("%-18s %-28s %-9s", sim::Printable(one.name).c_str(), Describe(one.sizes, op.workload).c_str(),
                        NameOf(type));
            inBytes ? ReportBytes(call, request.target, request.seconds)
                    : ReportOperations(call, op.workload.operations(one.sizes), peak, request.seconds);
            std::fflush(stdout);
        }
    }
}

} // namespace

void AddBenchCommand(CLI::App& app)
{
    const auto request = std::make_shared<Request>();
    CLI::App& command = *app.add_subcommand("bench", "Time an operator, after checking its result");
    command.add_option("operator", request->op, "Default: matmul");
    command
        .add_option("--shape", request->shapes,
                    "Such as 512x4096x1024 (M x N x K) or 4096x1024 (rows x cols); may be repeated")
        ->allow_extra_args(false);
    command.add_option("--shapes", request->shapesFile, "A CSV file with a column for each size");
    command.add_option("--dtype", request->types, "Such as fp16,int8 (default: all)")
        ->delimiter(',')
        ->allow_extra_args(false);
    command.add_option("--seconds", request->seconds, "How long to time each case")->check(CLI::Range(0.0, 3600.0));
    AddTargetOptions(command, request->target);
    command.callback([request] { Run(*request); });
}

} // namespace kukri::cli
