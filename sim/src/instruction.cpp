#include "kukri/sim/instruction.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

namespace kukri::sim {
namespace {
thread_local Observer* observer = nullptr;
}

Footprint Footprint::Repeat(int64_t count, int64_t stride) const
{
    if (count <= 0 || bytes <= 0) return {};
    if (count == 1 || stride == 0) return *this;
    Footprint result = *this;
    if (stride == bytes) {
        result.bytes *= count;
        return result;
    }
    for (Loop& loop : result.loops) {
        if (loop.count == 1) {
            loop = {count, stride};
            return result;
        }
        if (loop.count * loop.stride == stride) {
            loop.count *= count;
            return result;
        }
    }
    throw std::logic_error("a footprint has more than three loops");
}

int64_t Footprint::Begin() const
{
    int64_t begin = offset;
    for (const Loop& loop : loops) begin += std::min<int64_t>(0, (loop.count - 1) * loop.stride);
    return begin;
}

int64_t Footprint::End() const
{
    int64_t end = offset + bytes;
    for (const Loop& loop : loops) end += std::max<int64_t>(0, (loop.count - 1) * loop.stride);
    return end;
}

Observer::Observer() : outer_(std::exchange(observer, this)) {}
Observer::~Observer() { observer = outer_; }
Observer* Observer::Current() { return observer; }

} // namespace kukri::sim
