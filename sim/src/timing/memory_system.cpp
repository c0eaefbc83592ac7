#include "timing/memory_system.hpp"

#include <utility>

namespace kukri::sim::timing {

MemorySystem::MemorySystem(const Chip& chip, L2Cache& l2)
    : l2_(l2), channelFree_(chip.timing.memory.hbmChannels), recent_(size_t{1} << kRecentBits)
{
    const auto& memory = chip.timing.memory;
    const auto perByte = [&](double terabytesPerSecond) { return chip.CyclesIn(1e-3 / terabytesPerSecond); };
    lineBytes_ = chip.timing.global.lineBytes;
    lineBits_ = __builtin_ctzll(static_cast<uint64_t>(lineBytes_));
    burstBytes_ = memory.hbmBurstBytes;
    l2Byte_ = perByte(memory.l2TbS);
    readByte_ = perByte(memory.hbmReadTbS);
    writeByte_ = perByte(memory.hbmWriteTbS);
    hit_ = chip.CyclesIn(chip.timing.global.hitNs);
    miss_ = chip.CyclesIn(chip.timing.global.missNs);
    window_ = chip.CyclesIn(memory.sameLineWindowNs);
    l2Collision_ = chip.CyclesIn(memory.sameLineL2Ns);
    hbmCollision_ = chip.CyclesIn(memory.sameLineHbmNs);
}

double MemorySystem::UseChannel(uint64_t line, double now, double cycles)
{
    // Lines are spread at random, so the channels queue before all of them are busy.
    line = (line ^ line >> 17) * 0xD6E8FEB86659FD93U;
    line = (line ^ line >> 32) * 0xD6E8FEB86659FD93U;
    double& free = channelFree_[(line >> 32) * channelFree_.size() >> 32];
    return free = std::max(free, now) + cycles * channelFree_.size();
}

double MemorySystem::Serve(double now, double delivered, const Batch& batch, const Transfer& transfer, uint32_t core,
                           Line& line)
{
    const bool fetches = !transfer.write || transfer.atomic;
    double answered = 0;
    bool missed = false;
    for (int i = 0; i < batch.count; ++i) {
        const uint64_t index = batch.addresses[i] >> lineBits_;
        Recent& recent = RecentOf(index);
        if (recent.line != index) recent = {index, now, 0, core};
        const bool collides = std::exchange(recent.core, core) != core && now - recent.time < window_;
        recent.time = now;
        line.collisions += collides ? 1 : 0;
        l2Free_ = std::max(l2Free_, now) + batch.sizes[i] * l2Byte_ * (transfer.atomic ? 2 : 1) +
                  (collides && !transfer.bypass ? l2Collision_ : 0);

        double read = 0, written = 0; // bytes of HBM
        if (transfer.bypass) {
            (transfer.write ? written : read) = std::max<double>(batch.sizes[i], burstBytes_);
            if (transfer.write) l2_.Drop(index);
        } else {
            const L2Cache::Outcome outcome = l2_.Access(index, transfer.write);
            written = outcome.wroteBack ? lineBytes_ : 0;
            read = !outcome.hit && fetches ? lineBytes_ : 0;
            if (outcome.hit) answered = std::max(answered, recent.arrives);
            if (outcome.hit && !transfer.write) traffic.hitBytes += batch.sizes[i];
        }
        if (read + written == 0) continue;
        traffic.hbmBytes += read + written;
        missed |= read > 0;
        const double served = UseChannel(
            index, now, read * readByte_ + written * writeByte_ + (collides && transfer.bypass ? hbmCollision_ : 0));
        recent.arrives = served + (read > 0 ? miss_ : hit_);
        answered = std::max(answered, recent.arrives);
    }
    line.requests += batch.count;
    traffic.bytes += batch.bytes;
    traffic.readBytes += transfer.write ? 0 : batch.bytes;
    return std::max(answered, std::max(delivered, l2Free_) + (missed ? miss_ : hit_));
}

} // namespace kukri::sim::timing
