#include "driver/unit.hpp"

#include <array>
#include <future>
#include <regex>

#include "driver/encoding.hpp"
#include "driver/object.hpp"

namespace kukri::driver {
namespace {

// In the order in which their errors are shown: only a device pass sees the kernels' bodies.
constexpr Pass kPasses[] = {Pass::Vector, Pass::Cube, Pass::Host};

const char* NameOf(Pass pass) { return pass == Pass::Host ? "host" : (pass == Pass::Cube ? "cube" : "vector"); }

/// The vendor's build writes one of these for each kernel. This one needs only the name.
std::string LaunchHeader(const std::string& kernel)
{
    return "#pragma once\n#include <acl/acl.h>\nextern \"C\" const kukri::sim::KernelDescriptor kukri_kernel_" +
           kernel + ";\ntemplate <class... Args>\nuint32_t aclrtlaunch_" + kernel +
           "(uint32_t blocks, aclrtStream stream, Args... args)\n{\n    return kukri::sim::LaunchByName(kukri_kernel_" +
           kernel + ", blocks, stream, args...);\n}\n";
}

struct PassState {
    Pass pass;
    Outcome preprocessing{};
    std::string text = {};
    std::optional<Tokens> tokens = {};
    std::optional<Rewritten> rewritten = {};
};

class Unit {
public:
    Unit(const Toolchain& toolchain, const Options& options, const Options::Input& source)
        : toolchain_(toolchain), options_(options), source_(source)
    {
        create_directory(generated_);
    }

    std::string DeviceText()
    {
        PreprocessAll();
        Require(passes_.front());
        return passes_[0].text + passes_[1].text;
    }

    CompiledUnit Compile(const Path& object)
    {
        PreprocessAll();
        PassState& host = passes_.back();
        Require(host);
        const uint64_t unit = Hash(host.text + absolute(Path(source_.argument)).string());
        const size_t workspace = options_.Defines("HAVE_WORKSPACE") ? (options_.Defines("HAVE_TILING") ? 2 : 1) : 0;
        ForEachPass([&](PassState& state) {
            if (state.preprocessing.status == 0)
                state.rewritten =
                    Rewrite(*state.tokens, {state.pass, unit, options_.autoSync, workspace, options_.arch});
        });
        for (const PassState& state : passes_) {
            if (host.rewritten->hasDeviceCode) Require(state);
        }
        const auto needed = [](const PassState& state) {
            return state.pass == Pass::Host || (state.rewritten && state.rewritten->hasDeviceCode);
        };
        ForEachPass([&](PassState& state) {
            if (needed(state)) state.preprocessing.output += CompilePass(state);
        });

        CompiledUnit result{std::find_if(passes_.begin(), passes_.end(), needed)->preprocessing.output, {}};
        Command merge{"ld", "-r", "-o", object};
        for (const PassState& state : passes_) {
            if (!needed(state)) continue;
            merge.push_back(FileOf(state.pass, ".o"));
            for (const SourceFile& file : state.tokens->Files()) {
                if (file.path.rfind(generated_, 0) != 0) result.files.insert(file);
            }
        }
        if (options_.product != Options::Product::Nothing) RunTool(merge);
        return result;
    }

private:
    void PreprocessAll()
    {
        Recode(source_.argument);
        do {
            ForEachPass([&](PassState& state) { Preprocess(state); });
        } while (Amend());
    }

    /// At once. The first exception, in the order of the passes, is the one that leaves.
    template <class Step>
    void ForEachPass(const Step& step)
    {
        std::vector<std::future<void>> steps;
        for (PassState& state : passes_) steps.push_back(std::async(std::launch::async, step, std::ref(state)));
        for (std::future<void>& each : steps) each.get();
    }

    Path FileOf(Pass pass, const char* extension) const { return scratch_ / (std::string(NameOf(pass)) + extension); }

    static void Require(const PassState& state)
    {
        if (state.preprocessing.status != 0) throw CompileError(state.preprocessing.output);
    }

    void Preprocess(PassState& state) const
    {
        const Path output = FileOf(state.pass, ".i");
        state.preprocessing = Execute(toolchain_.Preprocess(options_, source_.language, state.pass) + remaps_ +
                                      Command{"-idirafter", generated_, source_.argument, "-o", output});
        state.tokens.reset();
        state.text = state.preprocessing.status == 0 ? ReadFile(output) : "";
        state.tokens.emplace(state.text);
    }

    /// Returns whether it did something that calls for preprocessing again.
    bool Amend()
    {
        static const std::regex missingHeader(R"('(aclrtlaunch_(\w+)\.h)' file not found)");
        static const std::regex utf16(R"(byte order mark detected in '([^\n]+)', but)");
        bool amended = false;
        for (const PassState& state : passes_) {
            std::smatch match;
            if (std::regex_search(state.preprocessing.output, match, missingHeader) &&
                !exists(generated_ / match.str(1))) {
                WriteFile(generated_ / match.str(1), LaunchHeader(match.str(2)));
                amended = true;
            }
            if (std::regex_search(state.preprocessing.output, match, utf16)) amended |= Recode(match.str(1));
            for (const SourceFile& file : state.tokens->Files())
                amended |= !file.system && exists(Path(file.path)) && Recode(file.path);
        }
        return amended;
    }

    /// clang reads the converted text under the original's name.
    bool Recode(const std::string& path)
    {
        if (!examined_.insert(path).second) return false;
        const std::optional<std::string> text = ToUtf8(ReadFile(path));
        if (!text) return false;
        const Path copy = scratch_ / ("utf8-" + std::to_string(examined_.size()));
        WriteFile(copy, *text);
        remaps_ = remaps_ + Command{"-Xclang", "-remap-file", "-Xclang", path + ';' + copy.string()};
        return true;
    }

    std::string CompilePass(const PassState& state) const
    {
        const Path source = FileOf(state.pass, ".ii");
        const Path object = FileOf(state.pass, ".o");
        WriteFile(source, state.rewritten->text);
        std::string warnings = RunTool(toolchain_.Compile(options_, state.pass) + Command{source, "-o", object});
        if (state.pass != Pass::Host) Seal(state.pass, object);
        return warnings;
    }

    /// Inline functions have other bodies in other passes, so nothing of a device pass may be shared by the linker.
    /// Its copy of the host code is dead, and must not construct its globals again.
    void Seal(Pass pass, const Path& object) const
    {
        std::string bytes = ReadFile(object);
        MarkReachableWork(bytes);
        const Path marked = FileOf(pass, ".marked.o");
        WriteFile(marked, bytes);
        RunTool({"ld", "-r", "--force-group-allocation", marked, "-o", object});
        Command hide{"objcopy", "--keep-global-symbol=kukri.nothing",
                     "-R",      ".init_array*",
                     "-R",      ".rela.init_array*",
                     "-R",      ".fini_array*",
                     "-R",      ".rela.fini_array*",
                     object};
        for (const std::string& name : LinkedDeviceFunctions(bytes)) {
            const std::string own = name + '.' + NameOf(pass);
            hide = hide + Command{"--redefine-sym", (name + '=').append(own), "--keep-global-symbol=" + own};
        }
        RunTool(hide);
    }

    const Toolchain& toolchain_;
    const Options& options_;
    const Options::Input& source_;
    const ScratchDirectory scratch_;
    const Path generated_ = scratch_ / "include";
    std::array<PassState, 3> passes_{{{kPasses[0]}, {kPasses[1]}, {kPasses[2]}}};
    std::set<std::string> examined_;
    Command remaps_;
};

} // namespace

std::string RunTool(const Command& command)
{
    Outcome outcome = Execute(command);
    if (outcome.status == 0) return std::move(outcome.output);
    throw CompileError(outcome.output.empty() ? "kukri: error: " + command[0] + " failed with status " +
                                                    std::to_string(outcome.status) + '\n'
                                              : outcome.output);
}

std::string DeviceText(const Toolchain& toolchain, const Options& options, const Options::Input& source)
{
    return Unit(toolchain, options, source).DeviceText();
}

CompiledUnit CompileUnit(const Toolchain& toolchain, const Options& options, const Options::Input& source,
                         const Path& object)
{
    if (source.language == Options::Language::AscendC || source.language == Options::Language::Cxx)
        return Unit(toolchain, options, source).Compile(object);
    const Command compile = toolchain.CompileOnce(options, source.language) + Command{source.argument};
    const std::string warnings = RunTool(compile + Command{"-o", object});
    const std::string text = RunTool(compile + Command{"-E", "-w"});
    return {warnings, Tokens(text).Files()};
}

} // namespace kukri::driver
