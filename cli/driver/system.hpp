// Processes and scratch files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kukri::driver {

using Command = std::vector<std::string>;
using Path = std::filesystem::path;

inline Command operator+(Command first, const Command& second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

struct Outcome {
    int status;
    int signal; ///< that killed it, or 0
    std::string output;
};

/// Runs a command with no shell in between. It dies with this process.
Outcome Execute(const Command& command, bool captures = true);

/// Calls `job(i)` for each i below `count`, on up to `threads` threads. After an exception it starts no more, and the
/// one of the lowest i leaves.
void InParallel(size_t count, size_t threads, const std::function<void(size_t)>& job);

std::optional<Path> FindProgram(const std::string& name);

std::string ReadFile(const Path& path);
/// It appears whole or not at all.
void WriteFile(const Path& path, std::string_view bytes);

uint64_t Hash(std::string_view bytes);

class ScratchDirectory {
public:
    ScratchDirectory();
    ~ScratchDirectory();
    ScratchDirectory(const ScratchDirectory&) = delete;
    ScratchDirectory& operator=(const ScratchDirectory&) = delete;

    Path operator/(const std::string& name) const { return path_ / name; }

private:
    Path path_;
};

} // namespace kukri::driver
