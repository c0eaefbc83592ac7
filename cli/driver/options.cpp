#include "driver/options.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "driver/tokens.hpp"
#include "kukri/sim/chip.hpp"

namespace kukri::driver {
namespace {

using Language = Options::Language;

template <class... Prefixes>
bool StartsWith(std::string_view text, Prefixes... prefixes)
{
    return ((text.rfind(prefixes, 0) == 0) || ...);
}

bool IsVendorLibrary(std::string_view name)
{
    return IsOneOf(name, "ascendc_runtime", "runtime", "ascendcl", "acl_rt", "profapi", "unified_dlog", "ascendalog",
                   "mmpa", "ascend_dump", "c_sec", "error_manager", "platform", "tiling_api", "register", "graph",
                   "graph_base", "nnopbase", "ascend_hal");
}

int ArchOf(const std::string& name)
{
    if (StartsWith(name, "dav-2201", "dav-c220")) return 2201;
    if (StartsWith(name, "dav-3510", "dav-c310")) return 3510;
    if (StartsWith(name, "dav-1001", "dav-c100")) return 1001;
    throw std::invalid_argument(
        "the virtual NPU is dav-2201 (Atlas A2 and A3), dav-3510 (950) or dav-1001 (910), not " + name);
}

Language LanguageOf(const Path& path)
{
    std::string extension = path.extension();
    if (extension != ".C") {
        for (char& letter : extension) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    }
    if (IsOneOf(extension, ".asc", ".cce")) return Language::AscendC;
    if (IsOneOf(extension, ".cpp", ".cc", ".cxx", ".c++", ".C")) return Language::Cxx;
    if (IsOneOf(extension, ".h", ".hpp"))
        throw std::invalid_argument(path.string() +
                                    " is a header; name the source that includes it, or put -x asc before it");
    return extension == ".c" ? Language::C : Language::Linked;
}

Command ExpandResponseFiles(const Command& arguments)
{
    Command expanded;
    for (const std::string& argument : arguments) {
        if (!StartsWith(argument, "@")) {
            expanded.push_back(argument);
            continue;
        }
        std::istringstream words(ReadFile(argument.substr(1)));
        for (std::string word; words >> std::quoted(word);) expanded.push_back(word);
    }
    return expanded;
}

class Parser {
public:
    Parser(Options& options, Command arguments) : options_(options), arguments_(std::move(arguments)) {}

    void Run()
    {
        for (; next_ < arguments_.size(); ++next_) {
            const std::string& flag = arguments_[next_];
            if (!StartsWith(flag, "-")) {
                options_.inputs.push_back({flag, language_ ? *language_ : LanguageOf(flag)});
            } else if (!Vendor(flag) && !Stage(flag) && !Preprocessor(flag) && !Linker(flag)) {
                Compiler(flag);
            }
        }
    }

private:
    /// Of `-Xvalue` or `-X value`.
    std::string Value(std::string_view flag)
    {
        if (arguments_[next_].size() > flag.size()) return arguments_[next_].substr(flag.size());
        if (++next_ == arguments_.size()) throw std::invalid_argument(std::string(flag) + " needs a value");
        return arguments_[next_];
    }

    Command Until(const std::string& last)
    {
        Command flags;
        while (++next_ < arguments_.size() && arguments_[next_] != last) flags.push_back(arguments_[next_]);
        return flags;
    }

    bool Vendor(const std::string& flag)
    {
        const std::string value = flag.substr(std::min(flag.find('='), flag.size() - 1) + 1);
        if (StartsWith(flag, "--npu-arch=", "--cce-aicore-arch=")) {
            options_.arch = ArchOf(value);
            namesArch_ = true;
        } else if (StartsWith(flag, "--npu-soc=")) {
            if (const int arch = sim::FindChip(value).arch; !namesArch_) options_.arch = arch;
        } else if (flag == "--cce-auto-sync" || StartsWith(flag, "--cce-auto-sync=")) {
            if (!IsOneOf(value, "", "on", "off"))
                throw std::invalid_argument("--cce-auto-sync takes on or off, not " + value);
            options_.autoSync = value != "off";
        } else if (flag == "--profile") {
            // The scalar unit has no SIMD of its own, and the timing model counts its blocks, divisions and accesses.
            options_.deviceOnly = options_.deviceOnly +
                                  Command{"-fsanitize-coverage=bb,no-prune,trace-pc,trace-div,trace-loads,trace-stores",
                                          "-fno-vectorize", "-fno-slp-vectorize", "-fno-unroll-loops",
                                          R"(-DKUKRI_UNCOUNTED=__attribute__((noinline, no_sanitize("coverage"))))"};
        } else if (flag == "--catlass") {
            if (!options_.Defines("CATLASS_ARCH"))
                options_.preprocess = options_.preprocess + Command{"-D", "CATLASS_ARCH=2201"};
        } else if (flag == "--asc-aicore-lang") {
            language_ = Language::AscendC;
        } else if (flag == "-Xhost-start") {
            options_.hostOnly = options_.hostOnly + Until("-Xhost-end");
        } else if (flag == "-Xaicore-start") {
            options_.deviceOnly = options_.deviceOnly + Until("-Xaicore-end");
        } else if (flag == "-mllvm") {
            if (const std::string option = Value(flag); !StartsWith(option, "-cce-"))
                options_.compile = options_.compile + Command{flag, option};
        } else {
            return StartsWith(flag, "--cce-", "--run-mode=", "--sanitizer");
        }
        return true;
    }

    bool Stage(const std::string& flag)
    {
        using Product = Options::Product;
        if (IsOneOf(flag, "-c", "-dc", "-lib", "-fsyntax-only")) {
            options_.product =
                flag == "-lib" ? Product::Archive : (flag == "-fsyntax-only" ? Product::Nothing : Product::Objects);
        } else if (StartsWith(flag, "-o")) {
            options_.output = Value("-o");
        } else if (StartsWith(flag, "-x")) {
            const std::string name = Value("-x");
            language_ = name == "c" ? Language::C : (name == "c++" ? Language::Cxx : Language::AscendC);
            if (name == "none") language_.reset();
        } else if (IsOneOf(flag, "-E", "-M", "-MM", "--version") || StartsWith(flag, "-dump", "-print-")) {
            options_.query = true;
            options_.compile.push_back(flag);
        } else if (flag == "-S") {
            throw std::invalid_argument("-S is not supported: a source is compiled once for each kind of core");
        } else {
            return false;
        }
        return true;
    }

    bool Preprocessor(const std::string& flag)
    {
        for (const char* prefix : {"-I", "-D", "-U", "-isystem", "-iquote", "-idirafter", "-include"}) {
            if (!StartsWith(flag, prefix)) continue;
            options_.preprocess = options_.preprocess + Command{prefix, Value(prefix)};
            return true;
        }
        Options::Dependencies& dependencies = options_.dependencies;
        if (IsOneOf(flag, "-MD", "-MMD")) dependencies.wanted = true;
        if (flag == "-MP") dependencies.phony = true;
        if (StartsWith(flag, "-MF")) dependencies.file = Value("-MF");
        if (StartsWith(flag, "-MT", "-MQ")) dependencies.target = Value("-MT");
        return StartsWith(flag, "-M");
    }

    bool Linker(const std::string& flag)
    {
        const auto add = [&](const std::string& argument) { options_.inputs.push_back({argument, Language::Linked}); };
        if (StartsWith(flag, "-l")) {
            if (const std::string name = Value("-l"); !IsVendorLibrary(name)) add("-l" + name);
        } else if (StartsWith(flag, "-Wl,")) {
            add(flag);
        } else if (flag == "-Xlinker") {
            add(flag);
            add(Value(flag));
        } else if (StartsWith(flag, "-L")) {
            options_.link.push_back("-L" + Value("-L"));
        } else if (StartsWith(flag, "-shared", "-static", "-rdynamic", "-fuse-ld=") ||
                   IsOneOf(flag, "-pie", "-no-pie", "-s")) {
            options_.link.push_back(flag);
        } else {
            return false;
        }
        return true;
    }

    void Compiler(const std::string& flag)
    {
        if (StartsWith(flag, "-std=")) {
            // The API's headers need C++17.
            if (flag.find("++2") != flag.npos || flag.find("++17") != flag.npos) options_.standard = flag;
        } else if (StartsWith(flag, "-g")) {
            options_.debugs = flag != "-g0";
        } else if (IsOneOf(flag, "-Xclang", "-target", "--sysroot")) {
            options_.compile = options_.compile + Command{flag, Value(flag)};
        } else if (flag != "-Werror" && !StartsWith(flag, "-flto")) {
            // The rewritten text draws warnings of its own, and the passes must end in machine code.
            options_.compile.push_back(flag);
        }
    }

    Options& options_;
    Command arguments_;
    size_t next_ = 0;
    bool namesArch_ = false; // which wins over a chip's name
    std::optional<Language> language_;
};

} // namespace

Options::Options(const Command& arguments) { Parser(*this, ExpandResponseFiles(arguments)).Run(); }

bool Options::Defines(const std::string& macro) const
{
    return std::any_of(preprocess.begin(), preprocess.end(),
                       [&](const std::string& value) { return value.substr(0, value.find('=')) == macro; });
}

} // namespace kukri::driver
