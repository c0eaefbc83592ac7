#include "driver/rewriter.hpp"

#include <algorithm>
#include <utility>

#include "driver/arrays.hpp"
#include "driver/declaration.hpp"
#include "driver/kernel_code.hpp"
#include "driver/launches.hpp"
#include "kukri/sim/operand.hpp"

namespace kukri::driver {
namespace {

std::optional<sim::Memory> MemoryOf(std::string_view qualifier)
{
    using sim::Memory;
    constexpr std::pair<std::string_view, Memory> kSpaces[] = {{"__ubuf__", Memory::UB},
                                                               {"__cbuf__", Memory::L1},
                                                               {"__ca__", Memory::L0A},
                                                               {"__cb__", Memory::L0B},
                                                               {"__cc__", Memory::L0C}};
    for (const auto& [name, memory] : kSpaces) {
        if (name == qualifier) return memory;
    }
    return std::nullopt;
}

class Rewriter {
public:
    Rewriter(Tokens& tokens, const RewriteOptions& options) : tokens_(tokens), options_(options) {}

    Rewritten Run()
    {
        for (size_t i = 0; i < tokens_.Size(); ++i) tokens_.IsWord(i) ? OnWord(i) : OnSymbol(i);
        // Last, so that a launch's configuration moves with its qualifiers gone.
        RewriteLaunches(tokens_);
        bool runsHere = definesDeviceFunctions_;
        for (const KernelDeclaration& kernel : kernels_) {
            const StatedType type = TypeOf(tokens_, kernel);
            runsHere |= options_.pass == Pass::Cube ? type.mayUseCube && (!type.spelling.empty() || suggestsCubeWork_)
                                                    : options_.pass == Pass::Host || type.mayUseVector;
            const auto namesakes = std::count_if(kernels_.begin(), kernels_.end(),
                                                 [&](const auto& other) { return other.name == kernel.name; });
            options_.pass == Pass::Host ? WriteHostCode(tokens_, kernel, options_, namesakes == 1)
                                        : WriteDeviceCode(tokens_, kernel, options_, type);
        }
        return {tokens_.Render(), runsHere};
    }

private:
    void OnWord(size_t i)
    {
        const std::string_view word = tokens_[i];
        if (word.size() < 2 || word[0] != '_' || word[1] != '_') {
            suggestsCubeWork_ |= !tokens_.IsSystem(i) && SuggestsCubeWork(word);
            hasKernelPrintf_ |= word == "PRINTF" && tokens_.IsSystem(i);
            if (word == "printf" && hasKernelPrintf_ && !tokens_.IsSystem(i)) ChoosePrintf(i);
            if (word == "main" && options_.pass != Pass::Host) SkipMain(i);
            if (word == "KukriDefaultTiling") OnDefaultTiling(i);
        } else if (word == "__global__") {
            KernelDeclaration kernel = ReadKernel(tokens_, i);
            const auto hides = [&](const auto& parameter) { return parameter.name == kernel.name; };
            if (std::any_of(kernel.parameters.begin(), kernel.parameters.end(), hides)) kernel.scope = Scope();
            if (kernel.body) kernels_.push_back(std::move(kernel));
            // It stays a function of its own, where a debugger can stop, even if its launch is dead code in this pass.
            tokens_.Replace(i, options_.pass == Pass::Host ? "" : "__attribute__((noinline, used))");
        } else if (word == "__aicore__") {
            tokens_.Replace(i, IsLinkedDeviceFunction(i) ? "__attribute__((visibility(\"protected\")))" : "");
        } else if (IsOneOf(word, "__cube__", "__vector__", "__kfc_workspace__")) {
            tokens_.Erase({i, i + 1});
        } else if (IsOneOf(word, "__mix__", "__task_type__") && tokens_[i + 1] == "(") {
            tokens_.Erase({i, tokens_.Closer(i + 1) + 1});
        } else if (const std::optional<sim::Memory> memory = MemoryOf(word)) {
            tokens_.Erase({i, i + 1});
            if (!AtNamespaceScope()) PlaceOnChipArrays(tokens_, i, *memory);
        }
    }

    void OnSymbol(size_t i)
    {
        if (tokens_[i] == "{") {
            const size_t start = StartOfDeclaration(tokens_, i);
            const size_t name = start + (tokens_[start] == "inline" ? 2 : 1);
            std::optional<std::string>& scope = namespaces_.emplace_back();
            if (tokens_[name - 1] == "namespace") scope = tokens_.Spell({name, i});
            if (tokens_[start] == "extern" && i == start + 2) scope = "";
        } else if (tokens_[i] == "}" && !namespaces_.empty()) {
            namespaces_.pop_back();
        } else if (tokens_[i] == "[" && tokens_[i + 1] == "[" && tokens_[i + 2] == "block_local" &&
                   tokens_[i + 4] == "]") {
            tokens_.Erase({i, i + 5});
            if (options_.pass != Pass::Host)
                tokens_.InsertAfter(i + 4, "__attribute__((section(\"kukri_block_local\")))");
        } else if (tokens_[i] == "[" && IsOneOf(tokens_[i + 1], "host", "aicore")) {
            // [aicore] and [host, aicore], but not a subscript.
            const size_t close = tokens_[i + 2] == "," ? i + 4 : i + 2;
            const bool marks = tokens_[close] == "]" && (tokens_[i + 1] == "aicore" || tokens_[i + 3] == "aicore");
            if (marks && tokens_[i - 1] != "[" && tokens_.IsWord(close + 1)) tokens_.Erase({i, close + 1});
        }
    }

    bool AtNamespaceScope() const
    {
        return std::find(namespaces_.begin(), namespaces_.end(), std::nullopt) == namespaces_.end();
    }

    std::string Scope() const
    {
        std::string scope = "::";
        for (const std::optional<std::string>& name : namespaces_)
            scope += name.value_or("").empty() ? "" : *name + "::";
        return scope;
    }

    /// REGISTER_TILING_DEFAULT, within a kernel, also holds for the classes before it.
    void OnDefaultTiling(size_t i)
    {
        if (tokens_[i - 1] != "using") {
            if (!hasDefaultTiling_) earlyTilings_.push_back(i);
            return;
        }
        hasDefaultTiling_ = true;
        size_t equals = i;
        while (equals < tokens_.Size() && tokens_[equals] != "=") ++equals;
        size_t end = equals;
        while (end < tokens_.Size() && tokens_[end] != ";") ++end;
        for (const size_t use : std::exchange(earlyTilings_, {}))
            tokens_.Replace(use, tokens_.Spell({equals + 1, end}));
    }

    /// A device pass reads main() for the kernels that it instantiates. Generating its code would only take time.
    void SkipMain(size_t name)
    {
        if (tokens_[name + 1] != "(" || !namespaces_.empty() || tokens_[name - 1] == "::") return;
        const size_t open = tokens_.Closer(name + 1) + 1;
        if (tokens_[open] != "{") return;
        tokens_.InsertAfter(open, " if (false) {");
        tokens_.InsertBefore(tokens_.Closer(open), "} ");
    }

    /// A kernel's printf takes half, and prefixes its lines. The host's is the C library's.
    void ChoosePrintf(size_t i)
    {
        const bool global = tokens_[i - 1] == "::" && !tokens_.IsWord(i - 2);
        const bool bare = tokens_.IsWord(i - 1) ? IsOneOf(tokens_[i - 1], "return", "else", "do")
                                                : !IsOneOf(tokens_[i - 1], ".", "->", "::");
        if (tokens_[i + 1] != "(" || !(global || bare) || AtNamespaceScope()) return;
        tokens_.InsertBefore(i, std::string(global ? "" : " ::") + (options_.pass == Pass::Host ? "" : "AscendC::"));
    }

    /// Such a function may be called from another file, so each pass's copy needs a name of its own: see object.hpp.
    bool IsLinkedDeviceFunction(size_t qualifier)
    {
        if (options_.pass == Pass::Host || tokens_.IsSystem(qualifier) || !AtNamespaceScope()) return false;
        size_t i = StartOfDeclaration(tokens_, qualifier);
        for (; i < tokens_.Size() && (i < qualifier || tokens_[i] != "("); ++i) {
            if (IsOneOf(tokens_[i], "inline", "__inline__", "static", "template", "constexpr", "__global__", "operator",
                        "=", ";"))
                return false;
        }
        if (i == tokens_.Size() || tokens_[i - 2] == "::" || tokens_[i - 1] == "__attribute__" ||
            tokens_[i - 1] == "__mix__")
            return false;
        definesDeviceFunctions_ |= tokens_[tokens_.Closer(i) + 1] != ";";
        return true;
    }

    Tokens& tokens_;
    const RewriteOptions& options_;
    std::vector<KernelDeclaration> kernels_;
    std::vector<std::optional<std::string>> namespaces_; // for each open brace, its name if it is a namespace's
    std::vector<size_t> earlyTilings_;
    bool hasDefaultTiling_ = false;
    bool suggestsCubeWork_ = false, hasKernelPrintf_ = false, definesDeviceFunctions_ = false;
};

} // namespace

bool SuggestsCubeWork(std::string_view word)
{
    return word.rfind("Mmad", 0) == 0 || word.rfind("LoadData", 0) == 0 ||
           IsOneOf(word, "Fixpipe", "OfferMatmul", "InitConstValueParams", "DataCopyCO12DstParams", "SetKernelMode");
}

Rewritten Rewrite(Tokens& tokens, const RewriteOptions& options) { return Rewriter(tokens, options).Run(); }

} // namespace kukri::driver
