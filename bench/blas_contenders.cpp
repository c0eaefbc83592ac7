// OpenBLAS and MKL. They export the same names, so each is opened privately and called through pointers.
#include <dlfcn.h>

#include <cstdlib>
#include <memory>

#include "contender.hpp"
#include "kukri/core/status.hpp"

namespace kukri::bench {
namespace {

// CBLAS's and MKL's enumerators.
constexpr int kRowMajor = 101;
constexpr int kPlain = 111;
constexpr int kTransposed = 112;
constexpr int kPacked = 151;
constexpr int kMatrixB = 162;
constexpr int kFixedOffset = 173;

class Blas {
public:
    explicit Blas(const std::string& path) : handle_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL))
    {
        if (handle_ == nullptr) throw std::runtime_error(dlerror());
    }

    /// Returns a call of `name` with these arguments, whose types must be exactly the function's.
    template <class Result = void, class... Args>
    std::function<Result()> Bind(const std::string& name, Args... args) const
    {
        auto* function = reinterpret_cast<Result (*)(Args...)>(dlsym(handle_, name.c_str()));
        if (function == nullptr) return nullptr;
        return [=] { return function(args...); };
    }

private:
    void* handle_;
};

/// A product in CBLAS's terms.
struct Call {
    explicit Call(const Product& p)
        : m(static_cast<int>(p.m)),
          n(static_cast<int>(p.n)),
          k(static_cast<int>(p.k)),
          ta(p.aTransposed ? kTransposed : kPlain),
          tb(p.bTransposed ? kTransposed : kPlain),
          lda(p.aTransposed ? m : k),
          ldb(p.bTransposed ? k : n),
          a(p.a),
          b(p.b),
          c(p.c)
    {
    }

    Runner Gemm(const Blas& blas, const char* name) const
    {
        return blas.Bind(name, kRowMajor, ta, tb, m, n, k, 1.0F, a, lda, b, ldb, 0.0F, c, n);
    }

    /// What NumPy calls for a single row.
    Runner Gemv(const Blas& blas) const
    {
        if (m != 1) return nullptr;
        if (tb == kTransposed) return blas.Bind("cblas_sgemv", kRowMajor, kPlain, n, k, 1.0F, b, ldb, a, 1, 0.0F, c, 1);
        return blas.Bind("cblas_sgemv", kRowMajor, kTransposed, k, n, 1.0F, b, ldb, a, 1, 0.0F, c, 1);
    }

    int m, n, k, ta, tb, lda, ldb;
    const void *a, *b;
    void* c;
};

/// MKL multiplies unsigned by signed bytes. It gets A with 128 added, free of charge, and is told to take that off.
Runner MklInt8(const Blas& mkl, const char* name, Call call)
{
    const auto* source = static_cast<const uint8_t*>(call.a);
    const auto shifted = std::make_shared<std::vector<uint8_t>>(source, source + int64_t{call.m} * call.k);
    for (uint8_t& value : *shifted) value ^= 0x80U;
    static const int32_t kNoOffset = 0;
    const Runner run =
        mkl.Bind(name, kRowMajor, call.ta, call.tb, kFixedOffset, call.m, call.n, call.k, 1.0F, shifted->data(),
                 call.lda, int8_t{-128}, call.b, call.ldb, int8_t{0}, 0.0F, call.c, call.n, &kNoOffset);
    return [run, shifted] { run(); };
}

Runner MklPrepacked(const Blas& mkl, const Product& p)
{
    Call call(p);
    const std::string base = p.type == DType::Float32
                                 ? "cblas_sgemm"
                                 : (p.type == DType::Int8 ? "cblas_gemm_s8u8s32" : "cblas_gemm_bf16bf16f32");
    const size_t bytes = mkl.Bind<size_t>(base + "_pack_get_size", kMatrixB, call.m, call.n, call.k)();
    const std::shared_ptr<void> packed(std::aligned_alloc(4096, (bytes + 4095) / 4096 * 4096), std::free);
    if (p.type == DType::Float32) {
        mkl.Bind(base + "_pack", kRowMajor, kMatrixB, call.tb, call.m, call.n, call.k, 1.0F, call.b, call.ldb,
                 packed.get())();
    } else {
        mkl.Bind(base + "_pack", kRowMajor, kMatrixB, call.tb, call.m, call.n, call.k, call.b, call.ldb,
                 packed.get())();
    }
    call.b = packed.get();
    call.tb = kPacked;

    const std::string compute = base + "_compute";
    Runner run;
    if (p.type == DType::Float32) { // its alpha went in with the packing
        run = mkl.Bind(compute, kRowMajor, call.ta, call.tb, call.m, call.n, call.k, call.a, call.lda, call.b, call.ldb,
                       0.0F, call.c, call.n);
    } else {
        run = p.type == DType::Int8 ? MklInt8(mkl, compute.c_str(), call) : call.Gemm(mkl, compute.c_str());
    }
    return [run, packed] { run(); };
}

} // namespace

Library OpenBlas(const std::string& prefix)
{
    const Blas blas(prefix + "/lib/libopenblas.so.0");
    return {"OpenBLAS", blas.Bind<const char*>("openblas_get_config")(),
            [blas](const Product& p) -> std::vector<Runner> {
                const Call call(p);
                if (p.prepacked) return {};
                if (p.type == DType::Float32) return {call.Gemm(blas, "cblas_sgemm"), call.Gemv(blas)};
                return {p.type == DType::BFloat16 ? call.Gemm(blas, "cblas_sbgemm") : nullptr};
            }};
}

Library Mkl(const std::string& prefix)
{
    const Blas mkl(prefix + "/lib/libmkl_rt.so");
    char version[256] = {};
    mkl.Bind("MKL_Get_Version_String", &version[0], int{sizeof version - 1})();
    return {"MKL", version, [mkl](const Product& p) -> std::vector<Runner> {
                const Call call(p);
                if (p.type == DType::Float16) return {};
                if (p.prepacked) return {MklPrepacked(mkl, p)};
                if (p.type == DType::Float32) return {call.Gemm(mkl, "cblas_sgemm"), call.Gemv(mkl)};
                return {p.type == DType::Int8 ? MklInt8(mkl, "cblas_gemm_s8u8s32", call)
                                              : call.Gemm(mkl, "cblas_gemm_bf16bf16f32")};
            }};
}

} // namespace kukri::bench
