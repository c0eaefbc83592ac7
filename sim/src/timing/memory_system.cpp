#include "timing/memory_system.hpp"

namespace kukri::sim::timing {

MemorySystem::MemorySystem(const Chip& chip, L2Cache& l2) : l2_(l2), recent_(size_t{1} << kRecentBits)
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

double MemorySystem::Serve(double now, double delivered, const Batch& batch, const Transfer& transfer, uint32_t core, Line& line)
{
    const bool fetches = !transfer.write || transfer.atomic;
    double read = 0, written = 0; // bytes of HBM
    double arrives = 0;           // lines that an earlier miss is still fetching
    int collisions = 0;
    std::array<Recent*, Batch::kCapacity> filled;
    int fills = 0;
    for (int i = 0; i < batch.count; ++i) {
        const uint64_t index = batch.addresses[i] >> lineBits_;
        Recent& recent = RecentOf(index);
        if (recent.line != index) recent = {index, now, 0, core};
        collisions += recent.core != core && now - recent.time < window_ ? 1 : 0;
        recent.time = now;
        recent.core = core;
        if (transfer.bypass) {
            (transfer.write ? written : read) += std::max<double>(batch.sizes[i], burstBytes_);
            if (transfer.write) l2_.Drop(index);
            continue;
        }
        const L2Cache::Outcome outcome = l2_.Access(index, transfer.write);
        if (outcome.wroteBack) written += lineBytes_;
        if (outcome.hit) arrives = std::max(arrives, recent.arrives);
        if (outcome.hit && !transfer.write) traffic.hitBytes += batch.sizes[i];
        if (outcome.hit || !fetches) continue;
        read += lineBytes_;
        filled[fills++] = &recent;
    }
    line.requests += batch.count;
    line.collisions += collisions;
    traffic.bytes += batch.bytes;
    traffic.readBytes += transfer.write ? 0 : batch.bytes;
    traffic.hbmBytes += read + written;

    l2Free_ = std::max(l2Free_, now) + batch.bytes * l2Byte_ * (transfer.atomic ? 2 : 1) + (transfer.bypass ? 0 : collisions * l2Collision_);
    double served = std::max(delivered, l2Free_);
    if (read + written > 0) {
        hbmFree_ = std::max(hbmFree_, now) + read * readByte_ + written * writeByte_ + (transfer.bypass ? collisions * hbmCollision_ : 0);
        served = std::max(served, hbmFree_);
    }
    const double answered = std::max(arrives, served + (read > 0 ? miss_ : hit_));
    for (int i = 0; i < fills; ++i) filled[i]->arrives = answered;
    return answered;
}

} // namespace kukri::sim::timing
