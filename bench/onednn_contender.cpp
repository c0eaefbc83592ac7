// oneDNN's matmul primitive, created before the clock starts, and its BLAS-like calls.
#include <oneapi/dnnl/dnnl.hpp>

#include "contender.hpp"
#include "kukri/core/status.hpp"

namespace kukri::bench {
namespace {

using dnnl::memory;

memory::data_type TypeOf(DType type)
{
    constexpr memory::data_type kTypes[] = {memory::data_type::f32, memory::data_type::f16, memory::data_type::bf16,
                                            memory::data_type::s8, memory::data_type::s32};
    return kTypes[static_cast<int>(type)];
}

Runner Primitive(const Product& p)
{
    static const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    static dnnl::stream stream(engine);
    const auto order = [](bool transposed) { return transposed ? memory::format_tag::ba : memory::format_tag::ab; };
    const memory a({{p.m, p.k}, TypeOf(p.type), order(p.aTransposed)}, engine, const_cast<void*>(p.a));
    memory b({{p.k, p.n}, TypeOf(p.type), order(p.bTransposed)}, engine, const_cast<void*>(p.b));
    const memory c({{p.m, p.n}, TypeOf(p.IsFused() ? DType::Float32 : AccumulatorOf(p.type)), order(false)}, engine,
                   p.c);
    const auto floats = [&](const float* data, int64_t rows, int64_t cols) {
        return memory({{rows, cols}, memory::data_type::f32, order(false)}, engine, const_cast<float*>(data));
    };

    const memory::desc weights =
        p.prepacked ? memory::desc({p.k, p.n}, TypeOf(p.type), memory::format_tag::any) : b.get_desc();
    memory bias({}, engine);
    dnnl::primitive_attr attributes;
    dnnl::post_ops steps;
    std::unordered_map<int, memory> args;
    if (p.geluBias != nullptr) {
        bias = floats(p.geluBias, 1, p.n);
        steps.append_eltwise(dnnl::algorithm::eltwise_gelu_erf, 0, 0);
    }
    if (p.rowScale != nullptr) {
        attributes.set_scales_mask(DNNL_ARG_SRC, 0);
        attributes.set_scales_mask(DNNL_ARG_WEIGHTS, 1 << 1);
        args[DNNL_ARG_ATTR_SCALES | DNNL_ARG_SRC] = floats(p.rowScale, 1, 1);
        args[DNNL_ARG_ATTR_SCALES | DNNL_ARG_WEIGHTS] = floats(p.columnScale, 1, p.n);
    }
    attributes.set_post_ops(steps);
    const dnnl::matmul::primitive_desc plan(engine, a.get_desc(), weights, bias.get_desc(), c.get_desc(), attributes,
                                            /*allow_empty=*/true);
    // The reference implementation takes minutes, and never is the fastest.
    if (!plan || std::string(plan.impl_info_str()).rfind("ref", 0) == 0) return nullptr;
    if (p.prepacked) {
        memory packed(plan.weights_desc(), engine);
        dnnl::reorder(b, packed).execute(stream, b, packed);
        b = packed;
    }
    args.insert({{DNNL_ARG_SRC, a}, {DNNL_ARG_WEIGHTS, b}, {DNNL_ARG_BIAS, bias}, {DNNL_ARG_DST, c}});
    return [args, matmul = dnnl::matmul(plan)] {
        matmul.execute(stream, args);
        stream.wait();
    };
}

Runner BlasCall(const Product& p)
{
    const char ta = p.aTransposed ? 'T' : 'N';
    const char tb = p.bTransposed ? 'T' : 'N';
    const int64_t lda = p.aTransposed ? p.m : p.k;
    const int64_t ldb = p.bTransposed ? p.k : p.n;
    if (p.prepacked || p.IsFused() || SizeOf(p.type) == 2) return nullptr;
    if (p.type == DType::Float32) {
        return [=] {
            dnnl_sgemm(ta, tb, p.m, p.n, p.k, 1, static_cast<const float*>(p.a), lda, static_cast<const float*>(p.b),
                       ldb, 0, static_cast<float*>(p.c), p.n);
        };
    }
    return [=] {
        const int32_t offset = 0;
        dnnl_gemm_s8s8s32(ta, tb, 'F', p.m, p.n, p.k, 1, static_cast<const int8_t*>(p.a), lda, 0,
                          static_cast<const int8_t*>(p.b), ldb, 0, 0, static_cast<int32_t*>(p.c), p.n, &offset);
    };
}

} // namespace

Library OneDnn()
{
    const dnnl_version_t& version = *dnnl_version();
    return {"oneDNN", Concat(version.major, '.', version.minor, '.', version.patch),
            [](const Product& p) -> std::vector<Runner> {
                return {Primitive(p), BlasCall(p)};
            }};
}

} // namespace kukri::bench
