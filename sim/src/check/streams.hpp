// The order of whole tasks, which are launches and asynchronous copies, across streams and the host.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "acl/acl.h"

namespace kukri::sim {

class StreamOrder {
public:
    /// For each stream, its last task that is known to be complete.
    using Progress = std::map<aclrtStream, uint32_t>;

    struct Task {
        uint32_t id; ///< 0 for what the host does itself
        Progress before;
    };

    Task Begin(std::optional<aclrtStream> stream)
    {
        if (!stream) return {0, host_};
        Progress& progress = streams_[*stream];
        Join(progress, host_);
        Task task{static_cast<uint32_t>(streamOfTask_.size()), progress};
        streamOfTask_.push_back(*stream);
        progress[*stream] = task.id;
        return task;
    }

    bool Precedes(uint32_t earlier, const Task& task) const
    {
        const auto found = task.before.find(streamOfTask_[earlier]);
        return found != task.before.end() && found->second >= earlier;
    }

    void Record(aclrtEvent event, aclrtStream stream) { events_[event] = streams_[stream]; }
    void StreamAwaitsEvent(aclrtStream stream, aclrtEvent event) { Join(streams_[stream], events_[event]); }
    void HostAwaitsEvent(aclrtEvent event) { Join(host_, events_[event]); }
    void HostAwaitsStream(aclrtStream stream) { Join(host_, streams_[stream]); }

private:
    static void Join(Progress& into, const Progress& other)
    {
        for (const auto& [stream, task] : other) into[stream] = std::max(into[stream], task);
    }

    std::vector<aclrtStream> streamOfTask_{nullptr};
    std::map<aclrtStream, Progress> streams_;
    std::map<aclrtEvent, Progress> events_;
    Progress host_;
};

} // namespace kukri::sim
