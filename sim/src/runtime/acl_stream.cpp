// Streams and events. A task runs to its end inside the call that queues it; only a kernel's fault waits for the
// synchronisation.
#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "check/checker.hpp"
#include "runtime/acl.hpp"

using namespace kukri::sim;

namespace {

using Time = std::chrono::steady_clock::time_point;

struct Stream {
    aclError fault = ACL_SUCCESS;
    std::string report;
};

/// Handles are never reused, so a stale one is recognised.
struct Queues {
    std::mutex mutex;
    std::map<aclrtStream, Stream> streams{{nullptr, {}}};
    std::map<aclrtEvent, std::optional<Time>> events; // with the time of their last record
    uintptr_t created = 0;
};

Queues& TheQueues()
{
    static Queues& queues = *new Queues; // outlives the program's static destructors
    return queues;
}

/// Holds both locks, in the order in which a launch takes them.
class Call {
public:
    explicit Call(const char* name) : error(RequireDevice(name)), name_(name) {}

    Stream* Find(aclrtStream handle)
    {
        return Look(TheQueues().streams, handle, "the stream was destroyed, or never created");
    }
    std::optional<Time>* FindEvent(aclrtEvent handle)
    {
        return Look(TheQueues().events, handle, "the event was destroyed, or never created");
    }

    template <class Map>
    aclError Create(Map& map, void** handle)
    {
        if (error == ACL_SUCCESS) error = Answer(name_, handle, reinterpret_cast<void*>(++TheQueues().created));
        if (error == ACL_SUCCESS) map[*handle] = {};
        return error;
    }

    void Synchronize(aclrtStream handle, Stream& stream)
    {
        if (checker) checker->streams.HostAwaitsStream(handle);
        if (stream.fault == ACL_SUCCESS) return;
        error = std::exchange(stream.fault, ACL_SUCCESS);
        RememberError(error, stream.report);
    }

    aclError error;
    const Checker::Lock checker;

private:
    template <class Map>
    typename Map::mapped_type* Look(Map& map, void* handle, const char* complaint)
    {
        const auto found = map.find(handle);
        if (error == ACL_SUCCESS && found == map.end()) error = Refuse(ACL_ERROR_RT_PARAM_INVALID, name_, complaint);
        return error == ACL_SUCCESS ? &found->second : nullptr;
    }

    const std::lock_guard<std::mutex> lock_{TheQueues().mutex};
    const char* name_;
};

} // namespace

aclError kukri::sim::RequireStream(const char* call, aclrtStream stream)
{
    Call lookup(call);
    lookup.Find(stream);
    return lookup.error;
}

bool kukri::sim::HasFaulted(aclrtStream stream)
{
    const std::lock_guard lock(TheQueues().mutex);
    const auto found = TheQueues().streams.find(stream);
    return found != TheQueues().streams.end() && found->second.fault != ACL_SUCCESS;
}

void kukri::sim::LeaveFault(aclrtStream stream, aclError code, std::string report)
{
    Call call("kernel launch");
    if (Stream* found = call.Find(stream)) *found = {code, std::move(report)};
}

aclError aclrtCreateStream(aclrtStream* stream) { return Call(__func__).Create(TheQueues().streams, stream); }
aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flags*/)
{
    return aclrtCreateStream(stream);
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    if (stream == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the default stream cannot be destroyed");
    Call call(__func__);
    if (call.Find(stream) == nullptr) return call.error;
    if (call.checker) call.checker->streams.HostAwaitsStream(stream);
    TheQueues().streams.erase(stream);
    return ACL_SUCCESS;
}

aclError aclrtDestroyStreamForce(aclrtStream stream) { return aclrtDestroyStream(stream); }

aclError aclrtSynchronizeStream(aclrtStream stream)
{
    Call call(__func__);
    if (Stream* found = call.Find(stream)) call.Synchronize(stream, *found);
    return call.error;
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t /*milliseconds*/)
{
    return aclrtSynchronizeStream(stream);
}

aclError aclrtSynchronizeDevice()
{
    Call call(__func__);
    if (call.error != ACL_SUCCESS) return call.error;
    for (auto& [handle, stream] : TheQueues().streams) call.Synchronize(handle, stream);
    return call.error;
}

aclError aclrtCreateEvent(aclrtEvent* event) { return Call(__func__).Create(TheQueues().events, event); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flags*/) { return aclrtCreateEvent(event); }
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flags*/) { return aclrtCreateEvent(event); }

aclError aclrtDestroyEvent(aclrtEvent event)
{
    Call call(__func__);
    if (call.FindEvent(event) != nullptr) TheQueues().events.erase(event);
    return call.error;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream)
{
    Call call(__func__);
    call.Find(stream);
    if (std::optional<Time>* recorded = call.FindEvent(event)) {
        *recorded = std::chrono::steady_clock::now();
        if (call.checker) call.checker->streams.Record(event, stream);
    }
    return call.error;
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream)
{
    Call call(__func__);
    call.Find(stream);
    if (std::optional<Time>* recorded = call.FindEvent(event)) recorded->reset();
    return call.error;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event)
{
    Call call(__func__);
    call.Find(stream);
    if (call.FindEvent(event) != nullptr && call.checker) call.checker->streams.StreamAwaitsEvent(stream, event);
    return call.error;
}

aclError aclrtSynchronizeEvent(aclrtEvent event)
{
    Call call(__func__);
    if (call.FindEvent(event) != nullptr && call.checker) call.checker->streams.HostAwaitsEvent(event);
    return call.error;
}

/// A recorded event is always complete, and a host that has seen so has synchronised with it.
aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status)
{
    Call call(__func__);
    const std::optional<Time>* recorded = call.FindEvent(event);
    if (recorded == nullptr) return call.error;
    if (call.checker) call.checker->streams.HostAwaitsEvent(event);
    return Answer(__func__, status,
                  *recorded ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY);
}

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end)
{
    Call call(__func__);
    const std::optional<Time>* first = call.FindEvent(start);
    const std::optional<Time>* last = call.FindEvent(end);
    if (last == nullptr) return call.error;
    if (!*first || !*last) return Refuse(ACL_ERROR_RT_PARAM_INVALID, __func__, "an event has not been recorded");
    return Answer(__func__, milliseconds, std::chrono::duration<float, std::milli>(**last - **first).count());
}
