#include "driver/cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "driver/build.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptFiles = 512;

std::optional<Path> CacheDirectory()
{
    const std::optional<Path> root = ops::CacheRoot();
    if (!root) return std::nullopt;
    const Path directory = *root / "programs-v1";
    std::error_code ignored;
    create_directories(directory, ignored);
    return access(directory.c_str(), W_OK) == 0 ? std::optional(directory) : std::nullopt;
}

std::string LineFor(const std::string& path)
{
    std::error_code unreadable;
    return (is_regular_file(Path(path), unreadable) ? std::to_string(Hash(ReadFile(path))) : "none") + ' ' + path;
}

std::optional<Path> Look(const Path& manifest)
{
    std::ifstream lines(manifest);
    std::string name;
    size_t sources = 0;
    std::getline(lines, name);
    for (std::string line; std::getline(lines, line); ++sources) {
        if (line != LineFor(line.substr(line.find(' ') + 1))) return std::nullopt;
    }
    const Path program = manifest.parent_path() / Path(name).filename();
    if (sources == 0 || access(program.c_str(), X_OK) != 0 || !is_regular_file(program)) return std::nullopt;
    std::error_code ignored;
    for (const Path& used : {manifest, program}) last_write_time(used, fs::file_time_type::clock::now(), ignored);
    return program;
}

/// The least recently used go first.
void Prune(const Path& directory)
{
    std::error_code ignored;
    std::vector<std::pair<fs::file_time_type, Path>> files;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, ignored))
        files.emplace_back(entry.last_write_time(ignored), entry.path());
    std::sort(files.rbegin(), files.rend());
    for (size_t i = kKeptFiles; i < files.size(); ++i) remove(files[i].second, ignored);
}

void AddStaticLibraries(const Options& options, std::set<SourceFile>& files)
{
    for (const Options::Input& input : options.inputs) {
        for (const std::string& flag : options.link) {
            if (input.argument.rfind("-l", 0) == 0 && flag.rfind("-L", 0) == 0)
                files.insert({flag.substr(2) + "/lib" + input.argument.substr(2) + ".a", false});
        }
    }
}

/// A source that changed while it was compiled may not be the text that is hashed now.
void Keep(const Path& manifest, const Path& built, const std::set<SourceFile>& files, fs::file_time_type started)
{
    std::string sources;
    std::error_code error;
    for (const SourceFile& file : files) {
        if (file.system && file.path.rfind("/usr/", 0) == 0) continue;
        sources += LineFor(file.path) + '\n';
        const fs::file_time_type changed = last_write_time(Path(file.path), error);
        if (!error && changed > started && changed <= fs::file_time_type::clock::now()) return;
    }
    const std::string name = manifest.stem().string() + '-' + std::to_string(Hash(sources));
    const Path partial = manifest.parent_path() / (name + '.' + std::to_string(getpid()));
    if (copy_file(built, partial, fs::copy_options::overwrite_existing, error))
        rename(partial, manifest.parent_path() / name, error);
    if (error) return void(remove(partial, error));
    WriteFile(manifest, name + '\n' + sources);
    Prune(manifest.parent_path());
}

} // namespace

Path BuildCached(const Command& arguments, const ScratchDirectory& scratch)
{
    const Toolchain toolchain;
    Options options(arguments);
    if (options.product != Options::Product::Program || options.query || !options.output.empty()) {
        throw std::invalid_argument("-c, -E, -o and their like belong to kukri cc");
    }
    std::string key = toolchain.Identity() + fs::current_path().string();
    for (const std::string& argument : arguments)
        key += '\0' + (argument.rfind('@', 0) == 0 ? ReadFile(argument.substr(1)) : argument);
    const std::optional<Path> directory = CacheDirectory();
    const Path manifest = directory.value_or("") / (std::to_string(Hash(key)) + ".manifest");
    if (const std::optional<Path> program = directory ? Look(manifest) : std::nullopt) return *program;

    const auto started = fs::file_time_type::clock::now();
    options.output = scratch / "program";
    std::set<SourceFile> files = Build(toolchain, options);
    AddStaticLibraries(options, files);
    if (directory) Keep(manifest, options.output, files, started);
    return options.output;
}

} // namespace kukri::driver
