// The rewriter on awkward text, and on random mutations of it.
#include "driver/rewriter.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "support/mutator.hpp"

namespace kukri::driver {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string Rewritten(const std::string& text, Pass pass = Pass::Host)
{
    Tokens tokens(text);
    return Rewrite(tokens, {pass}).text;
}

std::string WithoutSpaces(std::string text)
{
    text.erase(std::remove_if(text.begin(), text.end(), [](char c) { return c == ' ' || c == '\n'; }), text.end());
    return text;
}

TEST(Rewriter, Launches)
{
    const auto launch = [](const std::string& call, const std::string& config) {
        return call + ",(void)::kukri::sim::LaunchStaged(" + config + ')';
    };
    const std::pair<std::string, std::string> cases[] = {
        {"k<<<1>>>();", launch("k()", "1") + ';'},
        {"ns::k<A<B>><<<n, nullptr, s>>>(a, f(b));", launch("ns::k<A<B>>(a,f(b))", "n,nullptr,s") + ';'},
        {"k << <n >> 1, 0, s >> > (a);", launch("k(a)", "n>>1,0,s") + ';'},
        {"k<<<f<A<B<int>>>(x), 0>>>(y);", launch("k(y)", "f<A<B<int>>>(x),0") + ';'},
        {"k<<<kBlocks<int>>>>(\">>>(\");", launch("k(\">>>(\")", "kBlocks<int>") + ';'},
        {"c ? a<<<1>>>() : b<T><<<2>>>();", "c?" + launch("a()", "1") + ":(" + launch("b<T>()", "2") + ");"},
    };
    for (const auto& [text, expected] : cases) EXPECT_EQ(WithoutSpaces(Rewritten(text)), expected);
}

TEST(Rewriter, LeavesLookalikesAlone)
{
    for (const char* text : {"s = \"k<<<1>>>() \\\" __global__\";", "s = R\"x(a)\" k<<<1>>>()\n)x\";",
                             "c = '\"'; d = 1'000 << 2; // k<<<\n", "/* <<< */ operator<<<T>(a, b);",
                             "A<B<C<int>>> x(1); a[host] = b[aicore];", "#pragma message k<<<\n"}) {
        EXPECT_EQ(Rewritten(text), text);
    }
}

TEST(Rewriter, NamesAKernelFromInside)
{
    const auto device = [](const char* text) { return WithoutSpaces(Rewritten(text, Pass::Vector)); };
    EXPECT_THAT(device("template <class T, int N = 1, template <class> class C, typename = If<(N > 2)>, If<N < 4>* = "
                       "nullptr> __global__ void k(C<T> c) {}"),
                HasSubstr("Kernel<void(decltype(c))>::templateCall<k<T,N,C,kukriType3,kukriType4>>"));
    EXPECT_THAT(
        device("template <class... Ts> void __global__ k(const Tiling, unsigned int, P<A, B> p = {}, Ts... rest) {}"),
        HasSubstr("void(decltype(kukriArgument0),decltype(kukriArgument1),decltype(p),decltype(rest)...)>::"
                  "templateCall<k<Ts...>>"));
    EXPECT_THAT(device("template <> __global__ __mix__(1, 2) void k<float, 2>(void) {}"),
                HasSubstr("Kernel<void()>::templateCall<k<float,2>>"));
    EXPECT_THAT(device("extern \"C\" __global__ void k(int);"), Not(HasSubstr("kukri")));
}

TEST(Rewriter, AnErrorNamesTheUsersLine)
{
    const auto rewrite = [] { Rewritten("# 7 \"dir/my \\\"k\\\".asc\"\nint a;\nk<<<1, 0>>(a);\n"); };
    EXPECT_THAT(rewrite, testing::ThrowsMessage<CompileError>(
                             HasSubstr("dir/my \"k\".asc:8: error: this <<< needs a matching >>>")));
}

TEST(Rewriter, KeepsTheLinesOfAQualifier)
{
    const std::string text = Rewritten("__global__ __mix__(1, sizeof R\"(\n)\") void k() {}", Pass::Vector);
    EXPECT_EQ(std::count(text.begin(), text.end(), '\n'), 1);
}

/// Whatever the text, the rewriter keeps its lines or refuses it. KUKRI_FUZZ_ROUNDS makes the run longer.
TEST(Rewriter, Fuzz)
{
    const std::string seed = R"(# 1 "api.h" 3
void PRINTF();
# 1 "a.asc"
[[block_local]] int counter; __aicore__ int Helper(int); inline [host, aicore] int Both() { return 1; }
template <class T, int N = 2, class... Ts> __global__ __mix__(1, 2) void k(T* __kfc_workspace__ p, int, Ts... rest)
{ __task_type__(KERNEL_TYPE_AIV_ONLY); __ubuf__ T a[N][2], b[4]; extern __ubuf__ float c[]; printf("%d\n", '"'); }
namespace n { extern "C" __global__ __aicore__ void plain(__ubuf__ S s = {}) { Mmad(R"x(<<<)x"); } }
int main() { k<A<B>, 3><<<f(1), 0, s>>>(x, [] { n::plain<<<1>>>(); }); c ? p<<<1>>>() : q<<<2>>>(); }
)";
    // clang-format off
    test::Mutator mutate({"<<<", ">>>", "(", ")", "{", "}", "[", "]", ";", ",", "<", ">", "\"", "'", "R\"(", "\\", "\n",
        "\n# 1 \"", "/*", "//", " __global__ ", " __aicore__ ", " __mix__ ", " __ubuf__ ", " template ", "...", "::", "=",
        "\xB1\x5C"});
    // clang-format on
    int accepted = 0;
    for (int round = test::Rounds(5000); round > 0; --round) {
        const std::string text = mutate(seed);
        try {
            const std::string result = Rewritten(text, static_cast<Pass>(round % 3));
            ASSERT_EQ(std::count(result.begin(), result.end(), '\n'), std::count(text.begin(), text.end(), '\n'))
                << text;
            ++accepted;
        } catch (const CompileError& error) {
            ASSERT_THAT(error.what(), HasSubstr(": error: ")) << text;
        }
    }
    EXPECT_GT(accepted, 0);
}

} // namespace
} // namespace kukri::driver
