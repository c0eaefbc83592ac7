#include "execute/store.hpp"

#include <cmath>
#include <mutex>

#include "check/core_checker.hpp"

namespace kukri::sim {
namespace {

template <class T>
T Combine(AtomicOp op, T old, T value)
{
    if constexpr (std::is_integral_v<T>) {
        if (op == AtomicOp::Add) return static_cast<T>(static_cast<uint64_t>(old) + static_cast<uint64_t>(value));
    } else if (op == AtomicOp::Add || std::isnan(static_cast<float>(old)) || std::isnan(static_cast<float>(value))) {
        return old + value;
    }
    return (op == AtomicOp::Max ? old < value : value < old) ? value : old;
}

} // namespace

void Storer::StoreWithCare(int64_t offset, const char* values, const uint8_t* shadow, int64_t bytes) const
{
    if (core_.Tainted() && dst_.memory == Memory::GM) {
        core_.checker->OnTaintedStore(dst_.address + offset, shadow, bytes, wholeBlocks_);
    } else if (core_.Tainted()) {
        std::memmove(core_.Shadow(dst_) + offset, shadow, bytes);
    }
    if (!core_.Current().atomic) return void(std::memmove(data_ + offset, values, bytes));

    const AtomicMode& mode = core_.state.atomic;
    core_.CheckMultiple("the length of an atomic store in bytes", bytes, SizeOf(mode.type));
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    VisitType(mode.type, [&](auto element) {
        using T = decltype(element);
        char* const to = data_ + offset;
        for (int64_t i = 0; i < bytes; i += sizeof(T))
            Store<T>(to + i, Combine<T>(mode.op, Load<T>(to + i), Load<T>(values + i)));
    });
}

} // namespace kukri::sim
