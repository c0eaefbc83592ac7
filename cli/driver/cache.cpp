#include "driver/cache.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "driver/build.hpp"
#include "kukri/ops/tuning.hpp"

namespace kukri::driver {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKeptFiles = 2048;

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

std::optional<Product> Look(const Path& manifest)
{
    std::ifstream lines(manifest);
    std::string name;
    std::getline(lines, name);
    Product product{manifest.parent_path() / Path(name).filename(), {}};
    for (std::string line; std::getline(lines, line);) {
        const std::string path = line.substr(line.find(' ') + 1);
        if (line != LineFor(path)) return std::nullopt;
        product.sources.insert({path, false});
    }
    if (product.sources.empty() || access(product.file.c_str(), X_OK) != 0 || !is_regular_file(product.file))
        return std::nullopt;
    std::error_code ignored;
    for (const Path& used : {manifest, product.file}) last_write_time(used, fs::file_time_type::clock::now(), ignored);
    return product;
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
std::optional<Path> Keep(const Path& manifest, const Path& built, const std::set<SourceFile>& files,
                         fs::file_time_type started)
{
    std::string sources;
    std::error_code error;
    for (const SourceFile& file : files) {
        if (file.system && file.path.rfind("/usr/", 0) == 0) continue;
        sources += LineFor(file.path) + '\n';
        const fs::file_time_type changed = last_write_time(Path(file.path), error);
        if (!error && changed > started && changed <= fs::file_time_type::clock::now()) return std::nullopt;
    }
    const std::string name = manifest.stem().string() + '-' + std::to_string(Hash(sources));
    const Path partial = manifest.parent_path() / (name + '.' + std::to_string(getpid()));
    permissions(built, fs::perms::owner_exec, fs::perm_options::add, error);
    if (copy_file(built, partial, fs::copy_options::overwrite_existing, error))
        rename(partial, manifest.parent_path() / name, error);
    if (error) return remove(partial, error), std::nullopt;
    WriteFile(manifest, name + '\n' + sources);
    Prune(manifest.parent_path());
    return manifest.parent_path() / name;
}

} // namespace

Product Cached(const std::string& recipe, const Path& fresh, const std::function<std::set<SourceFile>()>& make)
{
    const std::optional<Path> directory = CacheDirectory();
    const Path manifest = directory.value_or("") / (std::to_string(Hash(recipe)) + ".manifest");
    if (std::optional<Product> kept = directory ? Look(manifest) : std::nullopt) return std::move(*kept);
    const auto started = fs::file_time_type::clock::now();
    const std::set<SourceFile> sources = make();
    return {(directory ? Keep(manifest, fresh, sources, started) : std::nullopt).value_or(fresh), sources};
}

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
    options.output = scratch / "program";
    // The program runs at once, so it must find the libraries where the linker did.
    for (const std::string& flag : Command(options.link)) {
        if (flag.rfind("-L", 0) == 0)
            options.link = options.link + Command{"-Xlinker", "-rpath", "-Xlinker", absolute(Path(flag.substr(2)))};
    }
    const auto build = [&] {
        std::set<SourceFile> files = Build(toolchain, options);
        AddStaticLibraries(options, files);
        return files;
    };
    return Cached(key, options.output, build).file;
}

} // namespace kukri::driver
