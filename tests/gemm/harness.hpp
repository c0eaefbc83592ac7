// Runs a GEMM description on a test problem, on whichever architecture it names.
#pragma once

#include "kukri/kukri.hpp"
#include "support/device_memory.hpp"

namespace kukri::test {

template <class Matmul>
struct Harness {
    using Arguments = typename Matmul::Arguments;
    using ArchTag = typename Matmul::Kernel::ArchTag;
    using A = decltype(std::declval<Arguments>().MatrixA());
    using B = decltype(std::declval<Arguments>().MatrixB());
    using C = decltype(std::declval<Arguments>().MatrixC());
    using BiasElement = typename decltype(std::declval<Arguments>().BiasRow())::Element;

    static GemmCase Case(int64_t m = 0, int64_t n = 0, int64_t k = 0)
    {
        GemmCase problem{m,
                         n,
                         k,
                         DTypeOf<typename A::Element>(),
                         DTypeOf<typename C::Element>(),
                         std::is_same_v<typename A::Layout, ColumnMajor>,
                         std::is_same_v<typename B::Layout, ColumnMajor>};
        if constexpr (Arguments::kHasBias) problem.bias = DTypeOf<BiasElement>();
        return problem;
    }

    static const MemorySpace& Space() { return std::is_same_v<ArchTag, Arch::Cpu> ? kHostMemory : kDeviceMemory; }

    static Arguments ArgumentsFor(const GemmData& data)
    {
        Arguments args{{data.problem.m, data.problem.n, data.problem.k},
                       {reinterpret_cast<typename A::Element*>(data.a.Data()), data.a.Ld()},
                       {reinterpret_cast<typename B::Element*>(data.b.Data()), data.b.Ld()},
                       {reinterpret_cast<typename C::Element*>(data.c.Data()), data.c.Ld()}};
        if (data.problem.bias) args.bias = reinterpret_cast<BiasElement*>(data.bias.Data());
        return args;
    }

    static testing::AssertionResult Finishes(const Status& launch, const GemmData& data)
    {
        const Status status = launch.Ok() ? Runtime<ArchTag>::Synchronize() : launch;
        if (!status.Ok()) return testing::AssertionFailure() << data.problem << ": " << status.Message();
        return data.Verify();
    }

    static testing::AssertionResult Multiplies(const GemmCase& problem, const Tiling& tiling = {}, int cores = 0)
    {
        const GemmData data(problem, Space());
        Arguments args = ArgumentsFor(data);
        args.tiling = tiling;
        args.cores = cores;
        return Finishes(Matmul{}(args), data);
    }

    /// Few cores, so that each takes several tiles.
    static testing::AssertionResult MultipliesRandomShapes(int count, int64_t maxExtent, int64_t maxDepth)
    {
        std::mt19937 random(count);
        for (int i = 0; i < count; ++i) {
            GemmCase problem = RandomShape(Case(), random, maxExtent, maxDepth);
            if (i % 4 == 0) problem.bias.reset();
            if (testing::AssertionResult result = Multiplies(problem, {}, i % 3); !result) return result;
        }
        return testing::AssertionSuccess();
    }
};

} // namespace kukri::test
