// How a benchmark ends.
#pragma once

#include <cstdio>
#include <exception>

namespace kukri::bench {

/// The exit status of `run`, or 2 with one line if it throws.
template <class Run>
int StatusOf(const Run& run)
{
    try {
        return run();
    } catch (const std::exception& error) {
        std::fprintf(stderr, "error: %s\n", error.what());
        return 2;
    }
}

} // namespace kukri::bench
