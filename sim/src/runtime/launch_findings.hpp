// The findings of one launch. They wait for its end, when it is known which of them stand.
#pragma once

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "kukri/sim/finding.hpp"

namespace kukri::sim {

class LaunchFindings {
public:
    struct Entry {
        Finding finding;
        /// A race at this address is none if the address turns out to be a semaphore.
        uint64_t semaphore = 0;
        /// It is only a symptom if cores race each other.
        bool symptom = false;
        bool betweenCores = false;
        uint32_t core = 0;
    };

    bool Has(uint64_t key)
    {
        const std::lock_guard lock(mutex_);
        return indices_.count(key) != 0;
    }

    /// Keeps `make()` of the lowest core for each key, so that the choice does not depend on the threads.
    template <class Make>
    void Add(uint64_t key, const CoreId& core, const Make& make)
    {
        const std::lock_guard lock(mutex_);
        const auto [found, fresh] = indices_.try_emplace(key, entries.size());
        if (fresh) entries.emplace_back();
        Entry& entry = entries[found->second];
        if (!fresh && entry.core <= core.Index()) return;
        entry = make();
        entry.core = core.Index();
    }

    /// Errors first, then by core, then as they happened.
    void Sort()
    {
        std::stable_sort(entries.begin(), entries.end(), [](const Entry& a, const Entry& b) {
            return std::pair(a.finding.severity, a.core) < std::pair(b.finding.severity, b.core);
        });
    }

    std::vector<Entry> entries;

private:
    std::mutex mutex_;
    std::unordered_map<uint64_t, size_t> indices_;
};

} // namespace kukri::sim
