// The whole catalogue on random shapes, strides, types, targets and chips, against fp64. Each tensor touches an
// unmapped page at one end, and has NaNs in its gaps.
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <iostream>
#include <list>
#include <numeric>

#include "kukri/core/shape.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/chip.hpp"
#include "kukri/simd/threads.hpp"
#include "measure.hpp"
#include "runtime/mapping.hpp"
#include "support/random_sizes.hpp"
#include "support/sampling.hpp"
#include "workload.hpp"

namespace kukri::test {
namespace {

using ops::TensorDesc;

template <class Items>
const auto& Pick(const Items& items, Random& random)
{
    return items[random() % std::size(items)];
}

/// Dense, or with some dimensions exchanged, padded, spread out or reversed.
TensorDesc Restrided(TensorDesc desc, Random& random)
{
    if (random() % 3 == 0 || desc.shape.empty()) return desc;
    std::vector<size_t> order(desc.shape.size());
    std::iota(order.rbegin(), order.rend(), 0);
    if (random() % 2 == 0) std::swap(order[random() % order.size()], order[random() % order.size()]);
    int64_t stride = random() % 8 == 0 ? 2 : 1;
    for (const size_t dim : order) {
        desc.strides[dim] = random() % 16 == 0 ? -stride : stride;
        stride = stride * std::max<int64_t>(desc.shape[dim], 1) + (random() % 3 == 0 ? random() % 40 : 0);
    }
    return desc;
}

class GuardedTensor {
public:
    GuardedTensor(const TensorDesc& desc, bool atEnd) : desc_(desc), pages_(RoundUp(Span(), Page()) + 2 * Page())
    {
        char* const end = pages_.Data() + pages_.Size() - Page();
        std::memset(pages_.Data(), 0xFF, pages_.Size());
        for (char* guard : {pages_.Data(), end}) mprotect(guard, Page(), PROT_NONE);
        data_ = (atEnd ? end - Span() : pages_.Data() + Page()) + Reach(-1);
    }

    char* Data() const { return data_; }

    void Fill(const void* dense) const
    {
        const int64_t size = SizeOf(desc_.type);
        for (int64_t i = 0, count = desc_.Elements(); i < count; ++i) {
            int64_t offset = 0, rest = i;
            for (size_t dim = desc_.shape.size(); dim-- > 0; rest /= desc_.shape[dim])
                offset += rest % desc_.shape[dim] * desc_.strides[dim];
            std::memcpy(data_ + offset * size, static_cast<const char*>(dense) + i * size, size);
        }
    }

    /// For a dense one.
    bool NothingAroundIsWritten() const
    {
        const auto untouched = [](char* from, char* to) { return std::count(from, to, '\xFF') == to - from; };
        return untouched(pages_.Data() + Page(), data_) &&
               untouched(data_ + Span(), pages_.Data() + pages_.Size() - Page());
    }

private:
    static int64_t Page() { return getpagesize(); }

    /// Bytes from the first element to the furthest in that direction.
    int64_t Reach(int direction) const
    {
        int64_t elements = 0;
        for (size_t dim = 0; dim < desc_.shape.size() && desc_.Elements() > 0; ++dim)
            elements += (desc_.shape[dim] - 1) * std::max<int64_t>(direction * desc_.strides[dim], 0);
        return elements * SizeOf(desc_.type);
    }

    int64_t Span() const { return desc_.Elements() > 0 ? Reach(-1) + Reach(1) + SizeOf(desc_.type) : 0; }

    TensorDesc desc_;
    sim::Mapping pages_;
    char* data_;
};

void RunGuarded(const ops::Call& dense, const ops::Target& target, Random& random)
{
    const cli::BenchmarkData data(dense);
    ops::Problem problem = dense.GetProblem();
    std::list<GuardedTensor> given, results;
    std::vector<const void*> inputs(data.inputs.size());
    std::string strides;
    for (size_t i = 0; i < inputs.size(); ++i) {
        std::optional<TensorDesc>& input = problem.inputs[i];
        if (!input) continue;
        input = Restrided(*input, random);
        strides += ops::Format(input->strides);
        given.emplace_back(*input, random() % 4 > 0).Fill(data.inputs[i]);
        inputs[i] = given.back().Data();
    }
    SCOPED_TRACE("strides " + strides);
    std::vector<void*> outputs;
    for (const TensorDesc& output : dense.Outputs())
        outputs.push_back(results.emplace_back(output, random() % 4 > 0).Data());

    const ops::Call call(dense.Op(), problem, target);
    const ops::Execution execution(call, inputs, outputs);
    execution.Run();
    execution.Fetch();
    for (const GuardedTensor& result : results) EXPECT_TRUE(result.NothingAroundIsWritten());
    std::memcpy(data.outputs[0], outputs[0], dense.Outputs()[0].Bytes());
    data.Verify(dense.Op().name, 48);
}

/// Returns whether there was a call to run.
bool RunCase(unsigned seed)
{
    Random random(seed);
    const ops::Operator* op = &Pick(ops::Operators(), random);
    if (!op->choices) op = &Pick(ops::Operators(), random); // the many elementwise ones are alike
    const sim::Chip& chip = Pick(sim::Chips(), random);
    const bool native = random() % 2 == 0 || cli::FirstTypes(*op, chip.arch).empty();
    const ops::Target target{native ? "cpu" : "sim", chip.name};
    simd::SetIsa(Pick(simd::AvailableIsas(), random));
    simd::SetNumThreads(static_cast<int>(1 + random() % 3));
    const ops::DType type = Pick(cli::FirstTypes(*op, native ? 0 : chip.arch), random);

    ops::Sizes sizes = RandomSizes(*op, type, random);
    const bool empty = random() % 12 == 0;
    if (sizes.count("cols") > 0 && random() % 6 == 0)
        sizes = {{"rows", 1 + random() % 5},
                 {"cols", RoundUp(1 + random() % 40000, op->name == "quantize_mx" ? 64 : 1)}};
    if (empty) sizes[Pick(op->workload.sizes, random)] = 0;
    SCOPED_TRACE(Concat("KUKRI_FUZZ_SEED=", seed, ": ", op->name, ' ', NameOf(type), ' ', testing::PrintToString(sizes),
                        " on ", native ? simd::ActiveIsa() : chip.name));
    std::optional<ops::Call> dense;
    try {
        dense.emplace(*op, op->workload.problem(sizes, type), target);
        RunGuarded(*dense, target, random);
        return true;
    } catch (const std::exception& error) {
        // A size such as a filter's may not be 0.
        EXPECT_TRUE(empty && !dense && dynamic_cast<const ops::ValueError*>(&error) != nullptr) << error.what();
        return false;
    }
}

TEST(Campaign, EveryCallIsRightAndStaysInItsTensors)
{
    const std::string isa = simd::ActiveIsa();
    const int rounds = Rounds(600);
    int ran = 0;
    for (int round = 0; round < rounds; ++round) ran += RunCase(Seed() + round) ? 1 : 0;
    std::cout << ran << " of " << rounds << " calls ran\n";
    EXPECT_GE(ran, rounds * 9 / 10);
    simd::SetIsa(isa);
    simd::SetNumThreads(0);
}

} // namespace
} // namespace kukri::test
