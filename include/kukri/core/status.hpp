// The outcome of a host call: fine, or a sentence that says what is wrong.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace kukri {

template <class... Parts>
std::string Concat(const Parts&... parts)
{
    std::ostringstream text;
    (text << ... << parts);
    return text.str();
}

class [[nodiscard]] Status {
public:
    Status() = default;

    template <class... Parts>
    __attribute__((cold, noinline)) static Status Error(const Parts&... parts)
    {
        Status status;
        status.failed_ = true;
        status.message_ = Concat(parts...);
        return status;
    }

    bool Ok() const { return !failed_; }
    const std::string& Message() const { return message_; }

    void ThrowIfFailed() const
    {
        if (failed_) throw std::runtime_error(message_);
    }

private:
    bool failed_ = false;
    std::string message_;
};

} // namespace kukri

/// Returns a Status from the calling function if it is a failure.
#define KUKRI_TRY(expression) \
    if (::kukri::Status kukriStatus = (expression); !kukriStatus.Ok()) return kukriStatus
