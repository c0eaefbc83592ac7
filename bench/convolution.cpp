// Kukri's CPU convolution against oneDNN's, in one process and on one thread pool. Both pack their filters before the
// clock starts. Prints Markdown.
#include "kukri/conv/convolution.hpp"

#include <CLI/CLI.hpp>
#include <oneapi/dnnl/dnnl.hpp>

#include "conv/conv.hpp"
#include "kukri/sim/printable.hpp"
#include "main.hpp"
#include "measure.hpp"
#include "ratios.hpp"
#include "shapes_file.hpp"

namespace kukri::bench {
namespace {

using dnnl::memory;
using Runner = std::function<void()>;

struct Options {
    std::string shapes, only;
    std::vector<std::string> types{"fp32"};
    std::vector<int64_t> batches{1, 16};
    bool nchw = false;
    double seconds = 0.2;
};

template <class T>
Runner Ours(const ConvShape& shape, const cli::BenchmarkData& data)
{
    const auto kept = std::make_shared<PackedFilter<Arch::Cpu, T>>(shape, static_cast<const T*>(data.inputs[1]));
    return [&, kept] {
        Convolution<Arch::Cpu, T>{}(
            {{shape, static_cast<const T*>(data.inputs[0]), *kept, static_cast<DefaultOutput<T>*>(data.outputs[0])}})
            .ThrowIfFailed();
    };
}

/// With `ownLayout` oneDNN chooses the images' layout too. `converts` then says whether going there and back is timed.
Runner Theirs(const ConvShape& shape, DType type, const cli::BenchmarkData& data, bool ownLayout, bool converts)
{
    using Tag = memory::format_tag;
    static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    static dnnl::stream stream(engine);
    const auto input = type == DType::Float32 ? memory::data_type::f32
                                              : (type == DType::Int8 ? memory::data_type::s8 : memory::data_type::bf16);
    const auto output = type == DType::Int8 ? memory::data_type::s32 : input;
    const Slide &h = shape.height, &w = shape.width;
    const Tag images = shape.ChannelsLast() ? Tag::nhwc : Tag::nchw;
    memory x({{shape.batch, shape.channels, h.extent, w.extent}, input, images}, engine,
             const_cast<void*>(data.inputs[0]));
    memory filter({{shape.groups, shape.outChannels / shape.groups, shape.channels / shape.groups, h.taps, w.taps},
                   input,
                   shape.ChannelsLast() ? Tag::gohwi : Tag::goihw},
                  engine, const_cast<void*>(data.inputs[1]));
    const memory y({{shape.batch, shape.outChannels, h.Outputs(), w.Outputs()}, output, images}, engine,
                   data.outputs[0]);
    const auto wanted = [](const memory& given, bool any) {
        return any ? memory::desc(given.get_desc().get_dims(), given.get_desc().get_data_type(), Tag::any)
                   : given.get_desc();
    };
    const memory::dims padding{h.padding.before, w.padding.before};
    const dnnl::convolution_forward::primitive_desc plan(
        engine, dnnl::prop_kind::forward_inference, dnnl::algorithm::convolution_direct, wanted(x, ownLayout),
        wanted(filter, true), wanted(y, ownLayout), {h.stride, w.stride}, padding, padding, {}, /*allow_empty=*/true);
    if (!plan || std::string(plan.impl_info_str()).rfind("ref", 0) == 0) return nullptr;
    const auto as = [](const memory& given, const memory::desc& layout) {
        return layout == given.get_desc() ? given : memory(layout, engine);
    };
    const auto move = [](const memory& from, const memory& to) -> Runner {
        if (from == to) return [] {};
        return [=, reorder = dnnl::reorder(from, to)] {
            reorder.execute(stream, {{DNNL_ARG_FROM, from}, {DNNL_ARG_TO, to}});
        };
    };
    const memory source = as(x, plan.src_desc()), packed = as(filter, plan.weights_desc()),
                 result = as(y, plan.dst_desc());
    move(filter, packed)();
    const Runner before = move(x, source), after = move(result, y);
    const Runner alone = [=, convolution = dnnl::convolution_forward(plan)] {
        convolution.execute(stream, {{DNNL_ARG_SRC, source}, {DNNL_ARG_WEIGHTS, packed}, {DNNL_ARG_DST, result}});
        stream.wait();
    };
    const Runner whole = [=] { before(), alone(), after(); };
    data.Spoil();
    whole();
    data.Verify("oneDNN");
    return converts ? whole : alone;
}

void Compare(const std::vector<cli::NamedSizes>& layers, DType type, int64_t batch, const Options& options)
{
    std::printf("\n### %s, %s, batch %lld, threads: %d\n\n", NameOf(type), options.nchw ? "NCHW" : "NHWC",
                static_cast<long long>(batch), simd::NumThreads());
    std::puts(
        "| layer | Kukri, GFLOP/s | oneDNN | ratio | oneDNN in its own layout | ratio |\n|---|--:|--:|--:|--:|--:|");
    const ops::Operator& op = ops::FindOperator("conv2d");
    Ratios ratios[2];
    for (const cli::NamedSizes& layer : layers) {
        if (layer.name.find(options.only) == std::string::npos) continue;
        ops::Sizes sizes = layer.sizes;
        sizes["batch"] = batch;
        sizes["channels_last"] = options.nchw ? 0 : 1;
        const ops::Call call(op, op.workload.problem(sizes, type), {});
        // Without VNNI, oneDNN's sums saturate beyond 64, and it halves the weights, so they are made even.
        const cli::BenchmarkData data(call, 64);
        auto* weights = static_cast<int8_t*>(const_cast<void*>(data.inputs[1]));
        for (int64_t i = 0; type == DType::Int8 && i < call.GetProblem().inputs[1]->Elements(); ++i) weights[i] &= ~1;
        const ConvShape& shape = reinterpret_cast<const ops::ConvCall*>(call.GetTiling().data.data())->shape;
        const Runner ours = type == DType::Float32
                                ? Ours<float>(shape, data)
                                : (type == DType::Int8 ? Ours<int8_t>(shape, data) : Ours<bfloat16_t>(shape, data));
        ours();
        data.Verify("Kukri");
        const Runner converting = Theirs(shape, type, data, true, true),
                     direct = Theirs(shape, type, data, false, true);
        if (!converting) continue;
        const std::vector<double> times = cli::TimeInterleaved(
            {ours, converting, direct ? direct : converting, Theirs(shape, type, data, true, false)}, options.seconds);
        const double operations = op.workload.operations(sizes) / 1e9, same = std::min(times[1], times[2]),
                     peers[] = {same, std::min(same, times[3])};
        std::printf("| %-20s | %5.0f |", sim::Printable(layer.name).c_str(), operations / times[0]);
        for (int i = 0; i < 2; ++i) {
            std::printf(" %5.0f | %.2f |", operations / peers[i], peers[i] / times[0]);
            ratios[i].Add(peers[i] / times[0], layer.name);
        }
        std::puts("");
        std::fflush(stdout);
    }
    for (const Ratios& each : ratios) each.Print();
}

int Main(int argc, char** argv)
{
    Options options;
    CLI::App app("Kukri's CPU convolution against oneDNN. OMP_NUM_THREADS sets the threads of both.");
    app.add_option("--shapes", options.shapes, "A CSV file")->required();
    app.add_option("--dtype", options.types, "Any of fp32,bf16,int8")
        ->delimiter(',')
        ->check(CLI::IsMember({"fp32", "bf16", "int8"}));
    app.add_option("--batch", options.batches, "In place of the file's")->delimiter(',');
    app.add_option("--only", options.only, "Only layers with this in their name");
    app.add_flag("--nchw", options.nchw, "In place of NHWC");
    app.add_option("--seconds", options.seconds, "How long to time each contender on each layer");
    CLI11_PARSE(app, argc, argv);
    const std::vector<cli::NamedSizes> layers =
        cli::ReadShapesFile(options.shapes, ops::FindOperator("conv2d").workload);
    for (const std::string& type : options.types) {
        for (const int64_t batch : options.batches) Compare(layers, ops::ParseDType(type, "--dtype"), batch, options);
    }
    return 0;
}

} // namespace
} // namespace kukri::bench

int main(int argc, char** argv)
{
    return kukri::bench::StatusOf([&] { return kukri::bench::Main(argc, argv); });
}
