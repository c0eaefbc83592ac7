// Kukri's CPU GEMM against its peers, in one process and on one thread pool. Prints Markdown.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <cstdio>

#include "contender.hpp"
#include "kukri/sim/printable.hpp"
#include "kukri/simd/isa.hpp"
#include "kukri/simd/threads.hpp"
#include "main.hpp"
#include "measure.hpp"
#include "ratios.hpp"
#include "shapes_file.hpp"

namespace kukri::bench {
namespace {

struct Options {
    std::string prefix, shapes;
    std::vector<std::string> types{"fp32", "bf16", "int8", "fp16"};
    std::string only;
    bool prepacked = false, gelu = false, scaled = false;
    int64_t groups = 0;
    double seconds = 0.2;

    bool IsFused() const { return gelu || scaled; }
};

/// One case's data, in one type.
struct Setup {
    Setup(const cli::NamedSizes& shape, DType type, const Options& options)
        : call(Describe(shape.sizes, type, options)),
          // Without VNNI the peers' int8 sums saturate in 16 bits; this range keeps their results right.
          data(call, 64),
          product{shape.sizes.at("m"),
                  shape.sizes.at("n"),
                  shape.sizes.at("k"),
                  type,
                  !options.IsFused() && options.groups == 0 && shape.sizes.at("a_transposed") != 0,
                  options.IsFused() || shape.sizes.at("b_transposed") != 0,
                  options.prepacked,
                  data.inputs[0],
                  data.inputs[1],
                  data.outputs[0]}
    {
        if (options.gelu) product.geluBias = static_cast<const float*>(data.inputs[2]);
        if (options.scaled) {
            product.columnScale = static_cast<const float*>(data.inputs[2]);
            auto* ofRows = static_cast<float*>(const_cast<void*>(data.inputs[3]));
            std::fill_n(ofRows, product.m, 0.75F);
            product.rowScale = ofRows;
        }
        product.groups = options.groups;
        if (options.groups > 0) product.groupSizes = static_cast<const int32_t*>(data.inputs[2]);
    }

    static ops::Call Describe(ops::Sizes sizes, DType type, const Options& options)
    {
        const char* plain = options.groups > 0 ? "grouped_matmul" : "matmul";
        const ops::Operator& op =
            ops::FindOperator(options.gelu ? "linear" : (options.scaled ? "quant_matmul" : plain));
        if (options.groups > 0) sizes["groups"] = options.groups;
        for (const std::string& name : op.workload.switches) sizes.emplace(name, 0);
        ops::Problem problem = op.workload.problem(sizes, type);
        problem.attributes["out_dtype"] = std::string(NameOf(options.scaled ? DType::Float32 : AccumulatorOf(type)));
        return {op, problem, {}};
    }

    ops::Call call;
    cli::BenchmarkData data;
    Product product;
};

struct Entry {
    const Library* library;
    const Setup* setup;
};

struct Way {
    size_t entry;
    Runner run;
    double seconds; ///< of its first call
};

/// A wrong peer is left out; a wrong Kukri is fatal.
std::vector<Way> VerifiedWays(const std::vector<Entry>& entries)
{
    using Clock = std::chrono::steady_clock;
    std::vector<Way> ways;
    for (size_t i = 0; i < entries.size(); ++i) {
        const auto& [library, setup] = entries[i];
        for (const Runner& runner : library->prepare(setup->product)) {
            if (!runner) continue;
            setup->data.Spoil();
            const Clock::time_point start = Clock::now();
            runner();
            const std::chrono::duration<double> took = Clock::now() - start;
            try {
                setup->data.Verify(library->name);
                ways.push_back({i, runner, took.count()});
            } catch (const std::runtime_error& error) {
                if (library == entries[0].library) throw;
                std::fprintf(stderr, "left out: %s\n", error.what());
            }
        }
    }
    return ways;
}

/// The best rate of each entry in operations a second, or 0.
std::vector<double> Race(const std::vector<Entry>& entries, double operations, double seconds)
{
    const std::vector<Way> ways = VerifiedWays(entries);
    double quickestPeer = INFINITY;
    for (const Way& way : ways) quickestPeer = way.entry > 0 ? std::min(quickestPeer, way.seconds) : quickestPeer;

    std::vector<double> rates(entries.size());
    const auto credit = [&](size_t entry, double time) { rates[entry] = std::max(rates[entry], operations / time); };
    std::vector<Runner> runners;
    std::vector<size_t> owners;
    for (const Way& way : ways) {
        // More rounds would not make a long call that is this far behind the fastest.
        if (way.entry > 0 && way.seconds > std::max(0.2, 1.6 * quickestPeer)) {
            credit(way.entry, way.seconds);
        } else {
            runners.push_back(way.run);
            owners.push_back(way.entry);
        }
    }
    const std::vector<double> times = cli::TimeInterleaved(runners, seconds);
    for (size_t i = 0; i < times.size(); ++i) credit(owners[i], times[i]);
    return rates;
}

/// float16 has no peer on most processors, so it is measured against our own float32.
void Compare(const std::vector<Library>& libraries, const std::vector<cli::NamedSizes>& shapes, DType type,
             const Options& options)
{
    const bool againstSelf = type == DType::Float16;
    const double peak = simd::MeasurePeak(type, simd::NumThreads());
    std::printf("\n### %s%s, threads: %d, peak %.0f GFLOP/s\n\n| shape | Kukri | of peak |", NameOf(type),
                options.prepacked ? ", pre-packed" : "", simd::NumThreads(), peak / 1e9);
    const size_t rivals = againstSelf ? 1 : libraries.size() - 1;
    for (size_t i = 1; i <= rivals; ++i)
        std::printf(" %s |", againstSelf ? "Kukri float32" : libraries[i].name.c_str());
    std::printf(" ratio |\n|---|");
    for (size_t i = 0; i < rivals + 3; ++i) std::printf("--:|");
    std::puts("");

    Ratios ratios;
    for (const cli::NamedSizes& shape : shapes) {
        if (shape.name.find(options.only) == std::string::npos) continue;
        const Setup setup(shape, type, options);
        std::optional<Setup> wide;
        std::vector<Entry> entries;
        for (size_t i = 0; i <= rivals; ++i) entries.push_back({&libraries[i], &setup});
        if (againstSelf) entries[1] = {libraries.data(), &wide.emplace(shape, DType::Float32, options)};

        const std::vector<double> rates =
            Race(entries, setup.call.Op().workload.operations(shape.sizes), options.seconds);
        std::printf("| %-18s | %6.0f | %3.0f%% |", sim::Printable(shape.name).c_str(), rates[0] / 1e9,
                    100 * rates[0] / peak);
        for (size_t i = 1; i < rates.size(); ++i)
            rates[i] > 0 ? std::printf(" %6.0f |", rates[i] / 1e9) : std::printf("      - |");
        const double best = *std::max_element(rates.begin() + 1, rates.end());
        best > 0 ? std::printf(" %.2f |\n", rates[0] / best) : std::printf("    - |\n");
        if (best > 0) ratios.Add(rates[0] / best, shape.name);
        std::fflush(stdout);
    }
    ratios.Print();
}

int Main(int argc, char** argv)
{
    Options options;
    CLI::App app("Kukri's CPU GEMM against OpenBLAS, oneDNN and MKL. OMP_NUM_THREADS sets the threads of all.");
    app.add_option("--prefix", options.prefix, "Where the peers are installed")->required();
    app.add_option("--shapes", options.shapes, "A CSV file")->required();
    app.add_option("--dtype", options.types, "Such as fp32,int8")
        ->delimiter(',')
        ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    app.add_option("--only", options.only, "Only shapes with this in their name");
    auto* packing = app.add_flag("--prepacked", options.prepacked, "Let every library pack B beforehand");
    auto* gelu = app.add_flag("--gelu", options.gelu, "A linear layer with bias and GELU, against oneDNN's post-ops");
    auto* scaled =
        app.add_flag("--scaled", options.scaled, "int8 with a scale for each row and column")->excludes(gelu);
    app.add_option("--groups", options.groups, "Deal the rows unevenly to this many matrices B, against loops")
        ->check(CLI::PositiveNumber)
        ->excludes(packing, gelu, scaled);
    app.add_option("--seconds", options.seconds, "How long to time each contender on each shape");
    CLI11_PARSE(app, argc, argv);

    const std::vector<cli::NamedSizes> shapes =
        cli::ReadShapesFile(options.shapes, ops::FindOperator("matmul").workload);
    if (options.scaled) options.types = {"int8"};
    std::vector<Library> libraries =
        options.IsFused() ? std::vector{Kukri(), OneDnn()}
                          : std::vector{Kukri(), OpenBlas(options.prefix), OneDnn(), Mkl(options.prefix)};
    if (options.groups > 0) std::transform(libraries.begin() + 1, libraries.end(), libraries.begin() + 1, Looped);
    for (const Library& library : libraries) std::printf("- %s: %s\n", library.name.c_str(), library.version.c_str());
    for (const std::string& type : options.types) Compare(libraries, shapes, ops::ParseDType(type, "--dtype"), options);
    return 0;
}

} // namespace
} // namespace kukri::bench

int main(int argc, char** argv)
{
    return kukri::bench::StatusOf([&] { return kukri::bench::Main(argc, argv); });
}
