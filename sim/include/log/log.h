// The logging and checking macros of an operator project's host side. Errors and warnings go to standard error.
#pragma once

#include <cstdio>
#include <string>

namespace kukri::sim {

inline const char* LogOwner(const char* name) { return name != nullptr ? name : ""; }
inline const char* LogOwner(const std::string& name) { return name.c_str(); }
template <class Context>
auto LogOwner(const Context* context) -> decltype(context->GetNodeName())
{
    return context != nullptr ? context->GetNodeName() : "";
}

} // namespace kukri::sim

#define KUKRI_SIM_LOG(level, owner, ...)                                                                      \
    (void)(std::fprintf(stderr, "%s:%d: " level ": %s: ", __FILE__, __LINE__, ::kukri::sim::LogOwner(owner)), \
           std::fprintf(stderr, __VA_ARGS__), std::fputc('\n', stderr))
#define OP_LOGE(owner, ...) KUKRI_SIM_LOG("error", owner, __VA_ARGS__)
#define OP_LOGW(owner, ...) KUKRI_SIM_LOG("warning", owner, __VA_ARGS__)
#define OP_LOGI(...) (void)0
#define OP_LOGD(...) (void)0
#define ASC_CPU_LOG_ERROR(...) OP_LOGE("tiling", __VA_ARGS__)
#define ASC_CPU_LOG_WARNING(...) OP_LOGW("tiling", __VA_ARGS__)
#define ASC_CPU_LOG_INFO OP_LOGI
#define ASC_CPU_LOG_DEBUG OP_LOGD

// NOLINTBEGIN(bugprone-macro-parentheses)
#define OP_CHECK_IF(failed, log, action) \
    do {                                 \
        if (failed) {                    \
            log;                         \
            action;                      \
        }                                \
    } while (false)
// NOLINTEND(bugprone-macro-parentheses)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)
