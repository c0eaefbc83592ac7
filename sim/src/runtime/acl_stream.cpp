// Streams and launches. A kernel runs to its end inside the launch; only its fault waits for the synchronisation.
#include <cstdio>
#include <map>
#include <mutex>
#include <utility>

#include "runtime/acl.hpp"
#include "runtime/grid.hpp"

using namespace kukri::sim;

namespace {

struct Stream {
    aclError fault = ACL_SUCCESS;
    std::string report;
};

struct Streams {
    std::mutex mutex;
    std::map<aclrtStream, Stream> live{{nullptr, {}}};
    uintptr_t created = 0;
};

Streams& TheStreams()
{
    static Streams& streams = *new Streams; // outlives the program's static destructors
    return streams;
}

template <class Action>
aclError WithStream(const char* call, aclrtStream handle, const Action& action)
{
    if (const aclError error = RequireDevice(call)) return error;
    const std::lock_guard lock(TheStreams().mutex);
    const auto found = TheStreams().live.find(handle);
    if (found == TheStreams().live.end()) {
        return Refuse(ACL_ERROR_RT_PARAM_INVALID, call, "the stream was destroyed, or never created");
    }
    return action(found->second);
}

aclError TakeFault(Stream& stream)
{
    if (stream.fault != ACL_SUCCESS) RememberError(stream.fault, stream.report);
    return std::exchange(stream.fault, ACL_SUCCESS);
}

aclError CodeOf(const Finding& fault, const KernelType& type)
{
    if (fault.problem == Problem::Deadlock) {
        return type.cubeCores > 0 ? ACL_ERROR_RT_AICORE_TIMEOUT : ACL_ERROR_RT_VECTOR_CORE_TIMEOUT;
    }
    return type.cubeCores > 0 ? ACL_ERROR_RT_AICORE_EXCEPTION : ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
}

} // namespace

void kukri::sim::LaunchEntry(const LaunchConfig& config, void (*entry)(const void*), const void* arguments)
{
    constexpr const char* kCall = "kernel launch";
    if (config.blocks < 1 || config.blocks > 65535) {
        Refuse(ACL_ERROR_RT_PARAM_INVALID, kCall,
               Concat("the number of blocks is ", config.blocks, "; its range is 1 to 65535"));
        return;
    }
    // A stream that has faulted runs nothing more until it is synchronised.
    if (WithStream(kCall, config.stream, [](const Stream& stream) { return stream.fault; }) != ACL_SUCCESS) return;

    const std::optional<Finding> fault = Grid(config, entry, arguments).Run();
    if (!fault) return;
    const std::string report = Format(*fault);
    std::fputs(report.c_str(), stderr);
    WithStream(kCall, config.stream, [&](Stream& stream) {
        stream = {CodeOf(*fault, config.type), report};
        return ACL_SUCCESS;
    });
}

aclError aclrtCreateStream(aclrtStream* stream)
{
    if (const aclError error = RequireDevice(__func__)) return error;
    if (stream == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the result pointer is null");
    const std::lock_guard lock(TheStreams().mutex);
    // Handles are never reused, so a stale one is recognised.
    *stream = reinterpret_cast<aclrtStream>(++TheStreams().created);
    TheStreams().live[*stream] = {};
    return ACL_SUCCESS;
}

aclError aclrtDestroyStream(aclrtStream stream)
{
    if (stream == nullptr) return Refuse(ACL_ERROR_INVALID_PARAM, __func__, "the default stream cannot be destroyed");
    return WithStream(__func__, stream, [&](const Stream& /*found*/) {
        TheStreams().live.erase(stream);
        return ACL_SUCCESS;
    });
}

aclError aclrtSynchronizeStream(aclrtStream stream) { return WithStream(__func__, stream, TakeFault); }

aclError aclrtSynchronizeDevice()
{
    return WithStream(__func__, nullptr, [](const Stream& /*default*/) {
        aclError result = ACL_SUCCESS;
        for (auto& [handle, stream] : TheStreams().live) {
            if (const aclError fault = TakeFault(stream)) result = fault;
        }
        return result;
    });
}
