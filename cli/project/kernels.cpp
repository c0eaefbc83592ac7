#include "project/kernels.hpp"

#include <set>
#include <sstream>

#include "driver/options.hpp"
#include "driver/rewriter.hpp"
#include "kukri/core/status.hpp"
#include "kukri/sim/project/operator.hpp"
#include "project/source_text.hpp"

namespace kukri::project {
namespace {

using driver::IsOneOf;
using sim::KernelRow;

std::optional<uint64_t> NumberIn(const std::string& text)
{
    const std::string bare = Replaced(Replaced(Replaced(Replaced(text, "(", ""), ")", ""), " ", ""), "'", "");
    char* end = nullptr;
    const uint64_t value = std::strtoull(bare.c_str(), &end, 0);
    if (end == bare.c_str() || end[std::strspn(end, "uUlL")] != '\0') return std::nullopt;
    return value;
}

Command ArgumentsAt(const driver::Tokens& tokens, size_t open)
{
    Command arguments(1);
    for (size_t i = open + 1, end = tokens.Closer(open); i < end; ++i)
        tokens[i] == "," ? void(arguments.emplace_back()) : void(arguments.back().append(tokens[i]));
    return arguments;
}

/// A summary, read back.
struct Scan {
    explicit Scan(const std::string& summary)
    {
        std::istringstream lines(summary);
        for (std::string line; std::getline(lines, line);) {
            std::istringstream words(line);
            std::string kind;
            uint64_t key = 0;
            words >> kind;
            if (kind == "key" && words >> key) keys.insert(key);
            if (kind == "task" && words >> key) words >> tasks[key];
            if (kind == "file") files.insert(line.substr(kind.size() + 1));
            facts.insert(kind);
        }
    }

    bool Says(const char* fact) const { return facts.count(fact) > 0; }

    std::set<uint64_t> keys;
    std::map<uint64_t, std::string> tasks;
    std::set<std::string> facts;
    std::set<Path> files;
};

class Planner {
public:
    Planner(const KernelSpec& kernel, Flavour flavour, const Scanner& scan)
        : kernel_(kernel), flavour_(flavour), scan_(scan)
    {
    }

    std::vector<KernelBinary> Plan(const Command& targets)
    {
        ReadSources();
        for (const std::vector<int>& group : Groups()) {
            const Command flags = FlagsFor(group[0]);
            const Scan scan(scan_(Prelude(), flags));
            for (const std::string& target : targets) {
                if (target == "sim") AddForChip(group, flags, scan);
                if (target == "cpu" && kernel_.macros.empty()) AddStarts(Begin(flags, true), group, KeysOf(scan), "");
            }
        }
        for (KernelBinary& binary : binaries_)
            binary.source += flavour_ == Flavour::Probed ? "#include <kukri/ops/probe.hpp>\n" : "";
        return binaries_;
    }

private:
    using Keys = std::vector<std::optional<uint64_t>>;

    /// Macros leave no trace in preprocessed text.
    void ReadSources()
    {
        std::set<Path> files = Scan(scan_(Prelude(), FlagsFor(0))).files;
        for (const Path& file : FilesUnder(kernel_.file.parent_path())) {
            if (IsSourceOrHeader(file)) files.insert(file);
        }
        for (const Path& file : files) {
            const std::vector<Word> words =
                is_regular_file(file) ? WordsOf(driver::ReadFile(file)) : std::vector<Word>{};
            for (size_t i = 0; i < words.size(); ++i) {
                mentioned_.insert(words[i].text);
                const bool inConstant = i >= 2 && (words[i - 2].text == "constexpr" || words[i - 2].text == "#");
                keyIsConstant_ |= words[i].text == "TILING_KEY_VAR" ||
                                  (inConstant && IsOneOf(words[i].text, "TILING_KEY_IS", "TILING_KEY_LIST"));
            }
        }
    }

    /// Combinations of types share a binary if the kernel cannot tell them apart.
    std::vector<std::vector<int>> Groups() const
    {
        const bool pastes =
            mentioned_.count("DTYPE_") + mentioned_.count("ORIG_DTYPE_") + mentioned_.count("FORMAT_") > 0;
        std::map<Command, std::vector<int>> byValues;
        for (size_t i = 0; i < kernel_.macros.size(); ++i) {
            Command values;
            for (const auto& [name, value] : kernel_.macros[i]) {
                if (pastes || mentioned_.count(name) > 0) values.push_back(value);
            }
            byValues[values].push_back(static_cast<int>(i));
        }
        if (byValues.size() <= 1) return {{KernelRow::kAny}};
        std::vector<std::vector<int>> groups;
        groups.reserve(byValues.size());
        for (const auto& entry : byValues) groups.push_back(entry.second);
        return groups;
    }

    Command FlagsFor(int combination) const
    {
        Command flags = kernel_.flags;
        if (kernel_.macros.empty()) return flags;
        for (const auto& [name, value] : kernel_.macros[std::max(combination, 0)])
            flags.push_back(Concat("-D", name, '=', value));
        return flags;
    }

    std::string Prelude() const
    {
        const char* numbers = "#define KUKRI_OP_KERNEL\n#include <kukri/sim/project/type_numbers.hpp>\n";
        return Concat(kernel_.macros.empty() ? "" : numbers, kernel_.declarations, "#include \"", kernel_.file.string(),
                      "\"\n");
    }

    static Keys KeysOf(const Scan& scan)
    {
        return scan.keys.empty() || scan.Says("computed") ? Keys(1) : Keys(scan.keys.begin(), scan.keys.end());
    }

    KernelBinary& Begin(Command flags, bool onCpu)
    {
        std::string first = onCpu ? "#include <kukri/ops/cpu_entry.hpp>\n" : "";
        if (flavour_ == Flavour::Probed)
            first = "#include <kukri/ops/probed.hpp>\n#define KUKRI_PROBE(kernel) return ::kukri::ops::Probe(kernel)\n";
        flags.emplace_back(flavour_ == Flavour::Probed ? "-O0" : "-O2");
        if (!onCpu) flags = flags + Command{"-DHAVE_WORKSPACE", "-DHAVE_TILING"};
        if (!onCpu && flavour_ == Flavour::Profiled) flags.emplace_back("--profile");
        return binaries_.emplace_back(KernelBinary{first + Prelude(), flags, onCpu});
    }

    /// The vendor builds a binary for each key. One serves them all, unless the key decides what is compiled, or on
    /// which cores it runs.
    void AddForChip(const std::vector<int>& group, const Command& flags, const Scan& scan)
    {
        if (kernel_.templateKeys) return AddInstances(Begin(flags, false), group);
        const Keys keys = KeysOf(scan);
        const bool apart = keyIsConstant_ || !scan.tasks.empty() || (!scan.Says("stated") && scan.Says("cube"));
        if (!keys[0] || !apart) return AddStarts(Begin(flags, false), group, keys, "");
        for (const uint64_t key : scan.keys) {
            Command own = flags + Command{Concat("-DKUKRI_TILING_KEY=", key, "UL")};
            if (const auto task = scan.tasks.find(key); task != scan.tasks.end())
                own.push_back("-DKUKRI_TASK_TYPE=" + task->second);
            AddStarts(Begin(own, false), group, {key}, "");
        }
    }

    void AddInstances(KernelBinary& binary, const std::vector<int>& group) const
    {
        const sim::TemplateKeys& keys = *kernel_.templateKeys;
        uint64_t key = 0;
        for (const sim::TemplateKeys::Instance& instance : keys.Instances()) {
            std::string arguments;
            for (size_t i = 0; i < instance.arguments.size(); ++i) {
                const uint64_t value = instance.arguments[i];
                const bool isType = keys.declared[i].kind == sim::TemplateParameter::Kind::Element;
                arguments +=
                    (i == 0 ? "<" : ", ") + (isType ? std::string(sim::KernelTypeName(static_cast<ge::DataType>(value)))
                                                    : std::to_string(value));
            }
            AddStarts(binary, group, {key++}, arguments + "> ", instance.task);
        }
    }

    /// One function serves all these combinations and keys.
    void AddStarts(KernelBinary& binary, const std::vector<int>& group, const Keys& keys,
                   const std::string& templateArguments, int task = KernelRow::kAny) const
    {
        const std::string symbol = Concat("kukri_start_", kernel_.op, binary.onCpu ? "_cpu_" : "_sim_", group[0] + 1,
                                          '_', keys[0].value_or(0));
        std::string pointers;
        for (size_t i = 0; i < kernel_.pointers; ++i)
            pointers += Concat(i == 0 ? "" : ", ", "(GM_ADDR)kukriArguments[", i, ']');
        const std::string call = binary.onCpu ? Concat("::kukri::ops::StartOnCpu(kukriBlocks, kukriKey, [=] { ",
                                                       kernel_.entry, '(', pointers, "); })")
                                              : Concat(kernel_.entry, templateArguments,
                                                       "<<<kukriBlocks, nullptr, kukriStream>>>(", pointers, ')');
        binary.source +=
            Concat("extern \"C\" void ", symbol,
                   "(void* const* kukriArguments, uint32_t kukriBlocks, uint64_t kukriKey, void* kukriStream)\n{\n    ",
                   call, "; // an entry takes its inputs, its outputs, the workspace and the tiling data\n}\n");
        for (const int combination : group) {
            for (const std::optional<uint64_t>& key : keys)
                binary.starts.push_back({{nullptr, binary.onCpu ? 0 : driver::Options(kernel_.flags).arch, combination,
                                          !key, key.value_or(0), task, nullptr},
                                         kernel_.op,
                                         symbol});
        }
    }

    const KernelSpec& kernel_;
    Flavour flavour_;
    const Scanner& scan_;
    std::set<std::string> mentioned_;
    bool keyIsConstant_ = false;
    std::vector<KernelBinary> binaries_;
};

} // namespace

std::string SummariseKernel(const std::string& preprocessed)
{
    const driver::Tokens tokens(preprocessed);
    std::set<std::string> lines;
    for (size_t i = 0; i < tokens.Size(); ++i) {
        if (!tokens.IsWord(i)) continue;
        if (tokens[i] == "__task_type__") lines.insert("stated");
        if (!tokens.IsSystem(i) && driver::SuggestsCubeWork(tokens[i])) lines.insert("cube");
        if (!IsOneOf(tokens[i], "__tiling_keys__", "KERNEL_TASK_TYPE") || tokens[i + 1] != "(") continue;
        const Command arguments = ArgumentsAt(tokens, i + 1);
        if (tokens[i] == "KERNEL_TASK_TYPE") {
            if (!NumberIn(arguments[0]))
                tokens.Fail(i, "the key of KERNEL_TASK_TYPE must be a number, or a macro for one");
            lines.insert(Concat("task ", *NumberIn(arguments[0]), ' ', arguments.back()));
            continue;
        }
        for (const std::string& key : arguments)
            lines.insert(NumberIn(key) ? Concat("key ", *NumberIn(key)) : "computed");
    }
    for (const driver::SourceFile& file : tokens.Files()) {
        if (!file.system && file.path.find("/include/kukri/") == std::string::npos) lines.insert("file " + file.path);
    }
    std::string summary;
    for (const std::string& line : lines) summary += line + '\n';
    return summary;
}

std::vector<KernelBinary> PlanBinaries(const KernelSpec& kernel, const Command& targets, Flavour flavour,
                                       const Scanner& scan)
{
    return Planner(kernel, flavour, scan).Plan(targets);
}

} // namespace kukri::project
