// Each file format, damaged at random: it is refused by name, or it yields something that works.
#include <gmock/gmock.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "kukri/sim/decoded.hpp"
#include "kukri/sim/profile.hpp"
#include "measure.hpp"
#include "npy.hpp"
#include "runtime/chip_file.hpp"
#include "support/mutator.hpp"
#include "workload.hpp"

namespace kukri::test {
namespace {

using namespace std::string_literals;
using testing::HasSubstr;

/// A file that lives in memory.
class Fuzz : public testing::Test {
protected:
    ~Fuzz() override { close(descriptor_); }

    void Save(const std::string& bytes) const { std::ofstream(path_, std::ios::binary) << bytes; }

    /// `use` reads the file. Both of its outcomes must occur.
    template <class Use>
    void Mutate(int rounds, const std::vector<std::string>& seeds, std::vector<std::string> pieces, const Use& use)
    {
        pieces.insert(pieces.end(), {"\n", "\r", " ", "\t", "#", "\"", "\xEF\xBB\xBF", "\xFF\xFE", "\xC2\xA0"});
        Mutator mutate(std::move(pieces));
        int accepted = 0, refused = 0;
        for (int round = Rounds(rounds); round > 0 && !HasFailure(); --round) {
            const std::string bytes = mutate(seeds[mutate.Below(seeds.size())]);
            SCOPED_TRACE(testing::PrintToString(bytes));
            Save(bytes);
            try {
                use(bytes);
                ++accepted;
            } catch (const std::exception& error) {
                EXPECT_THAT(error.what(), HasSubstr(path_));
                ++refused;
            }
        }
        EXPECT_GT(std::min(accepted, refused), 0);
    }

    const int descriptor_ = memfd_create("fuzzed", 0);
    const std::string path_ = "/proc/self/fd/" + std::to_string(descriptor_);
};

std::string AsUtf16(const std::string& ascii)
{
    std::string bytes = "\xFF\xFE";
    for (const char c : ascii) bytes += {c, '\0'};
    return bytes;
}

TEST(Decoded, ConvertsUtf16AndDropsMarks)
{
    EXPECT_EQ(sim::Decoded("\xFF\xFEk\0\xB5\0\x38\x68\x3D\xD8\x00\xDE\x3D\xD8"s), "kµ核😀?");
    EXPECT_EQ(sim::Decoded("\xFE\xFF\0k\x68\x38\0"s), "k核");
    EXPECT_EQ(sim::Decoded("\xEF\xBB\xBFk\xB5"), "k\xB5");
}

TEST_F(Fuzz, Npy)
{
    const auto file = [](const std::string& header) {
        return "\x93NUMPY\1\0"s + static_cast<char>(header.size() + 40) + '\0' + header + std::string(40, ' ') +
               std::string(60, '\1');
    };
    Mutate(20000,
           {file("{'descr': '<f4', 'fortran_order': False, 'shape': (3, 5), }"),
            file("{\"shape\": (2L, 0, 3,), \"descr\": \">i8\", \"fortran_order\": True}"),
            file("{'descr':'<V2','fortran_order':True,'shape':(2,1,3)}")},
           {"'", "(", ")", ",", "{", "}", ":", "[", "True", "'descr': ''", "'|b1'", "'shape': ()", "\2", "\3"},
           [&](const std::string& bytes) {
               const ops::HostTensor tensor = cli::NpyReader(path_).Read();
               EXPECT_LE(tensor.desc.SpanBytes(), static_cast<int64_t>(bytes.size()));
               EXPECT_TRUE(ops::DenseCopy(tensor, tensor.desc.type).desc.IsDense());
           });
}

TEST_F(Fuzz, ShapesFile)
{
    const ops::Operator& op = ops::FindOperator("matmul");
    const std::string plain = "name,m,n,k,b_transposed\nfirst,128,\"1,024\",64,1\r\n\"a \"\"b\"\"\",1,2,3\n";
    Mutate(2000, {plain, AsUtf16(plain), "Title\n\nM;N;K;A transposed\n# no\n4096;1 024;7,0;yes\n"},
           {",", ";", "|", "m", "k", "name", "\"\"", "no"}, [&](const std::string& /*bytes*/) {
               for (const cli::NamedSizes& shape : cli::ReadShapesFile(path_, op.workload)) {
                   EXPECT_NE(shape.name, "");
                   try {
                       for (const char* target : {"cpu", "sim"}) {
                           const ops::Call call(op, cli::ProblemFor(op, shape, ops::DType::Float16), {target});
                           EXPECT_THAT(call.Outputs()[0].shape,
                                       testing::ElementsAre(shape.sizes.at("m"), shape.sizes.at("n")));
                       }
                   } catch (const ops::MemoryError&) { // a size may be too large
                   } catch (const ops::ValueError&) {
                   }
               }
           });
}

TEST_F(Fuzz, TuningCache)
{
    const ops::Operator& op = ops::FindOperator("matmul");
    const ops::Call call(op, cli::ProblemFor(op, cli::ShapeFor(op, "40x70x90"), ops::DType::Float16), {"sim"});
    const cli::BenchmarkData data(call);
    const std::unique_ptr<ops::Choices> choices = call.GetChoices();
    const std::string key = ops::TuningCache::Key(call.GetPlatform(), *choices);
    ops::TuningCache seed;
    seed.Set(key, choices->Seeds()[0]);
    seed.Set("cpu\tsoftmax", {{"cores", 2}});

    Mutate(2000, {seed.Text()}, {"=", "end\n", "kukri-tuning 1\n", "-", "cores="}, [&](const std::string& /*bytes*/) {
        const ops::TuningCache cache = ops::TuningCache::Read(path_);
        Save(cache.Text());
        EXPECT_EQ(ops::TuningCache::Read(path_).Text(), cache.Text());
        const ops::Settings* settings = cache.Find(key);
        if (settings == nullptr || *settings == *seed.Find(key) || !choices->Allows(*settings)) return;
        ops::Tiling tiling = call.GetTiling();
        choices->Apply(*settings, tiling);
        data.Spoil();
        ops::Execution execution(call, data.inputs, data.outputs);
        execution.Retile(tiling);
        execution.Run();
        execution.Fetch();
        data.Verify(op.name);
    });
}

TEST_F(Fuzz, ChipFile)
{
    const std::string whole = sim::FindChip("910B1").description;
    std::string bare; // without comments, most edits meet a constant
    std::istringstream lines(whole);
    for (std::string line; std::getline(lines, line);) bare += line.substr(0, line.find('#')) + '\n';
    const std::string derived = "base = \"950\"\nname = 'mine'\n[chip]\nclock_mhz = 1_000 # a guess\nl2_mib = 8\n";

    const ops::Operator& op = ops::FindOperator("linear");
    Mutate(
        300, {bare, bare, bare, derived, AsUtf16(derived)}, {"[", "]", "=", ".", "'", "*", "_", ",", "base = "},
        [&](const std::string& bytes) {
            const sim::Chip chip = sim::ParseChip(bytes, path_, sim::FindChip);
            EXPECT_EQ(sim::ParseChip(chip.description, "its description", sim::FindChip).description, chip.description);
            const sim::ChipScope scope(chip);
            const ops::Call call(op, cli::ProblemFor(op, cli::ShapeFor(op, "20x40x30"), ops::DType::Float16), {"sim"});
            const cli::BenchmarkData data(call);
            const sim::ProfileScope profile;
            ops::Execution(call, data.inputs, data.outputs).Run();
            EXPECT_TRUE(profile.TimeUs() > 0 && std::isfinite(profile.TimeUs())) << profile.TimeUs();
        });
}

} // namespace
} // namespace kukri::test
