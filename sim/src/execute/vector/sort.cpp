// Sorting and merging, in descending order. Equal scores keep their order.
#include "kukri/sim/ascendc/vector/sort.hpp"

#include <cmath>
#include <numeric>

#include "check/core_checker.hpp"
#include "execute/vector/overlap.hpp"

namespace kukri::sim::vec {
namespace {

constexpr int64_t kRecord = 8, kPerRepeat = 32;

/// NaN comes first.
float KeyAt(const char* score, Type type)
{
    const float value = LoadAsFloat(score, type);
    return std::isnan(value) ? INFINITY : value;
}

/// An unwritten score unsettles the whole order.
void Unsettle(const Core& core, const Operand& dst, int64_t first, int64_t records)
{
    uint8_t* const shadows = core.Shadow(dst) + first * kRecord;
    uint8_t worst = 0;
    for (int64_t i = 0; i < records; ++i) worst = std::max(worst, shadows[i * kRecord]);
    if (worst != 0) std::memset(shadows, core.Derive(worst), records * kRecord);
}

void SetEffort(Instruction& instruction, const char* timedAs, int64_t records)
{
    instruction.effort.timedAs = timedAs;
    instruction.effort.laneBits = 32;
    instruction.effort.repeats = CeilDiv(records, kRepeatBits / 32);
}

void CheckLocal(Core& core, std::initializer_list<const Operand*> operands)
{
    for (const Operand* operand : operands) core.CheckMemory("each operand", *operand, {Memory::UB});
    core.CheckType("the scores", **operands.begin(), kFloats);
}

} // namespace

void Sort(const Operand& dst, const Operand& scores, const Operand& indices, int32_t repeats, bool whole)
{
    Core& core = Enter(whole ? "Sort" : "Sort32");
    if (!core.OnVector()) return;
    CheckLocal(core, {&dst, &scores, &indices});
    core.CheckRange("repeatTime", repeats, 0, 255);
    const int64_t size = scores.elementBytes;
    const int64_t count = repeats * kPerRepeat;
    Instruction& instruction = core.Begin(PIPE_V)
                                   .Reads("the scores", scores, Bytes(count * size), kBlock)
                                   .Reads("the indices", indices, Bytes(count * 4), kBlock)
                                   .Writes("dst", dst, Bytes(count * kRecord), kBlock);
    // A whole sort then merges four runs at a time.
    int64_t passes = 1;
    for (int64_t runs = whole ? repeats : 1; runs > 1; runs = CeilDiv(runs, 4)) ++passes;
    SetEffort(instruction, "Sort32", passes * count);
    if (!core.Issue()) return;

    std::vector<int64_t> order(count);
    std::iota(order.begin(), order.end(), 0);
    const int64_t run = whole ? count : kPerRepeat;
    const char* keys = core.Data(scores);
    for (int64_t first = 0; first < count; first += run) {
        std::stable_sort(&order[first], &order[first] + run, [&](int64_t a, int64_t b) {
            return KeyAt(keys + a * size, scores.type) > KeyAt(keys + b * size, scores.type);
        });
    }
    const Operand ub{Memory::UB};
    core.Move(ub, ub, [&](char* to, const char* from) {
        std::vector<char> records(count * kRecord);
        for (int64_t i = 0; i < count; ++i) {
            std::memcpy(&records[i * kRecord], from + scores.address + order[i] * size, size);
            std::memcpy(&records[i * kRecord + 4], from + indices.address + order[i] * 4, 4);
        }
        std::copy(records.begin(), records.end(), to + dst.address);
    });
    for (int64_t first = 0; core.Tainted() && first < count; first += run) Unsettle(core, dst, first, run);
}

void Merge(const Operand& dst, const Operand queues[4], const AscendC::MrgSort4Info& info, uint32_t taken[4])
{
    Core& core = Enter("MrgSort");
    if (!core.OnVector()) return;
    if (info.validBit != 3 && info.validBit != 7 && info.validBit != 15)
        core.Fail(Problem::Parameter, "validBit is ", info.validBit, "; it must be 3, 7 or 15");
    const int used = __builtin_popcount(info.validBit);
    const uint16_t* lengths = info.elementLengths;
    if (info.repeatTimes > 1 &&
        (used < 4 || info.ifExhaustedSuspension || std::count(lengths, lengths + 4, lengths[0]) < 4)) {
        core.Fail(Problem::Parameter, "more than one repeat needs four queues of equal length, and no suspension");
    }
    const int64_t total = std::accumulate(lengths, lengths + used, int64_t{0});
    Instruction& instruction = core.Begin(PIPE_V);
    for (int q = 0; q < used; ++q) {
        CheckLocal(core, {&dst, &queues[q]});
        core.CheckRange("a queue's length", lengths[q], 0, 4095);
        instruction.Reads("a queue", queues[q], Bytes(lengths[q] * kRecord).Repeat(info.repeatTimes, total * kRecord),
                          kRecord);
    }
    core.Validate();

    std::vector<int64_t> sources;
    std::array<uint16_t, 4>& heads = core.state.vector.merged;
    for (int64_t repeat = 0; repeat < info.repeatTimes; ++repeat) {
        heads = {};
        const auto head = [&](int q) {
            return static_cast<int64_t>(queues[q].address) + (repeat * total + heads[q]) * kRecord;
        };
        const auto key = [&](int q) { return KeyAt(core.Data({Memory::UB}) + head(q), dst.type); };
        for (int64_t i = 0; i < total; ++i) {
            int best = -1;
            for (int q = 0; q < used; ++q) {
                if (heads[q] < lengths[q] && (best < 0 || key(q) > key(best))) best = q;
            }
            sources.push_back(head(best));
            if (++heads[best] == lengths[best] && info.ifExhaustedSuspension) break;
        }
    }
    instruction.Writes("dst", dst, Bytes(sources.size() * kRecord), kBlock);
    SetEffort(instruction, "MrgSort", sources.size());
    if (!IssueDisjoint(core)) return;
    core.Move(dst, {Memory::UB}, [&](char* to, const char* from) {
        for (size_t i = 0; i < sources.size(); ++i) Store(to + i * kRecord, Load<uint64_t>(from + sources[i]));
    });
    if (core.Tainted()) Unsettle(core, dst, 0, sources.size());
    if (core.checker != nullptr) core.checker->UseResultRegister(true);
    if (taken != nullptr) std::copy(heads.begin(), heads.end(), taken);
}

void SplitRecords(const Operand& scores, const Operand& indices, const Operand& records, int32_t repeats)
{
    Core& core = Enter("Extract");
    if (!core.OnVector()) return;
    CheckLocal(core, {&scores, &indices, &records});
    core.CheckRange("repeatTime", repeats, 0, 255);
    const int64_t size = scores.elementBytes;
    const int64_t count = repeats * kPerRepeat;
    core.Begin(PIPE_V)
        .Reads("the records", records, Bytes(count * kRecord), kBlock)
        .Writes("the scores", scores, Bytes(count * size), kBlock)
        .Writes("the indices", indices, Bytes(count * 4), kBlock);
    if (!core.Issue()) return;
    core.Move({Memory::UB}, records, [&](char* to, const char* from) {
        const std::vector<char> copy(from, from + count * kRecord);
        for (int64_t i = 0; i < count; ++i) {
            std::memcpy(to + scores.address + i * size, &copy[i * kRecord], size);
            std::memcpy(to + indices.address + i * 4, &copy[i * kRecord + 4], 4);
        }
    });
}

} // namespace kukri::sim::vec

void AscendC::GetMrgSortResult(uint16_t& first, uint16_t& second, uint16_t& third, uint16_t& fourth)
{
    kukri::sim::Core& core = kukri::sim::Enter("GetMrgSortResult");
    kukri::sim::vec::ReadResultRegister(core, 0);
    const auto& taken = core.state.vector.merged;
    std::tie(first, second, third, fourth) = std::tie(taken[0], taken[1], taken[2], taken[3]);
}
