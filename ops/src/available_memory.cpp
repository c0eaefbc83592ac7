// Linux grants more memory than it has, and kills the process later. So ask first.
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iomanip>

#include "kukri/core/status.hpp"
#include "kukri/ops/tensor.hpp"

namespace kukri::ops {
namespace {

/// The number after the word `key` in a file, or the file's first word if `key` is empty.
double ReadNumber(const std::string& path, std::string_view key, double fallback)
{
    std::ifstream file(path);
    for (std::string word; !key.empty() && file >> word && word != key;) {
    }
    double value = 0;
    return file >> value ? value : fallback;
}

/// The room in this process's control group, or the tightest one above it. Page cache can be reclaimed.
double ContainerRoom()
{
    std::string group;
    std::ifstream groups("/proc/self/cgroup");
    for (std::string line; std::getline(groups, line);) {
        if (line.rfind("0::", 0) == 0) group = line.substr(3);
    }
    const auto room = [](const std::string& directory, const char* limit, const char* used) {
        return ReadNumber(directory + limit, "", INFINITY) - ReadNumber(directory + "/memory.stat", used, 0);
    };
    double least = room("/sys/fs/cgroup/memory", "/memory.limit_in_bytes", "total_rss");
    for (group += '/'; !group.empty();) {
        group.erase(group.rfind('/'));
        least = std::min(least, room("/sys/fs/cgroup" + group, "/memory.max", "anon"));
    }
    return least;
}

} // namespace

void RequireMemory(double bytes, std::string_view purpose)
{
    constexpr double kWorthAsking = 64 << 20;
    constexpr double kGiB = 1 << 30;
    if (bytes < kWorthAsking) return;
    const double available = std::min(ReadNumber("/proc/meminfo", "MemAvailable:", INFINITY) * 1024, ContainerRoom());
    if (bytes <= available) return;
    throw MemoryError(Concat(std::fixed, std::setprecision(1), purpose, " needs ", bytes / kGiB, " GiB of memory, and ",
                             available / kGiB, " GiB are available"));
}

} // namespace kukri::ops
