#include "execute/vector/overlap.hpp"

namespace kukri::sim::vec {
namespace {

class ByteSet {
public:
    void Add(int64_t begin, int64_t bytes)
    {
        ForEachWord(begin, bytes, [](uint64_t& word, uint64_t bits) { word |= bits; });
    }

    bool Meets(int64_t begin, int64_t bytes)
    {
        uint64_t common = 0;
        ForEachWord(begin, bytes, [&](uint64_t& word, uint64_t bits) { common |= word & bits; });
        return common != 0;
    }

private:
    template <class Visitor>
    void ForEachWord(int64_t begin, int64_t bytes, const Visitor& visit)
    {
        for (int64_t end = begin + bytes, count = 0; begin < end; begin += count) {
            count = std::min(end - begin, 64 - begin % 64);
            visit(words_[begin / 64], UINT64_MAX >> (64 - count) << begin % 64);
        }
    }

    std::array<uint64_t, LargestOf(Memory::UB) / 64> words_{};
};

int64_t SpanOfRepeat(const Lanes& lanes, const Stream& stream)
{
    int64_t span = 0;
    lanes.ForEachRun(0, [&](Lanes::Run run) { span = stream.Offset(0, run.first + run.count - 1) / kBlock + 1; });
    return span;
}

bool SameWithinRepeat(const Lanes& lanes, const Stream& a, const Stream& b)
{
    return a.bits == b.bits &&
           (a.strides.block == b.strides.block || SpanOfRepeat(lanes, a) + SpanOfRepeat(lanes, b) == 2);
}

} // namespace

bool Entangled(const Lanes& lanes, const Stream& dst, const Stream& src)
{
    const auto end = [&](const Stream& stream) {
        return stream.operand.address +
               kBlock * ((lanes.repeats - 1) * stream.strides.repeat + SpanOfRepeat(lanes, stream));
    };
    if (end(dst) <= src.operand.address || end(src) <= dst.operand.address) return false;
    if (dst.operand.address != src.operand.address || !SameWithinRepeat(lanes, dst, src)) return true;
    return lanes.repeats > 1 &&
           (dst.strides.repeat != src.strides.repeat || dst.strides.repeat < SpanOfRepeat(lanes, dst));
}

void CheckOverlap(Core& core, const Lanes& lanes, const Stream& dst, const Stream& src, bool chains)
{
    const auto to = static_cast<int64_t>(dst.operand.address);
    const auto from = static_cast<int64_t>(src.operand.address);
    ByteSet written;
    for (int64_t repeat = 0; repeat < lanes.repeats; ++repeat) {
        // Kernels convert in place between widths, and a repeat reads before it writes.
        const bool mayMeet = dst.bits != src.bits || (to + dst.Offset(repeat, 0) == from + src.Offset(repeat, 0) &&
                                                      SameWithinRepeat(lanes, dst, src));
        bool stale = false;
        bool partial = false;
        src.ForEachPiece(lanes, repeat, [&](int64_t offset, int64_t bytes) {
            stale |= !chains && written.Meets(from + offset, bytes);
            if (mayMeet) return;
            dst.ForEachPiece(lanes, repeat, [&](int64_t other, int64_t length) {
                partial |= to + other < from + offset + bytes && from + offset < to + other + length;
            });
        });
        if (partial)
            return core.Flag(Problem::Parameter, "dst and ", src.role, " overlap in part within repeat ", repeat,
                             "; they must coincide exactly or be disjoint");
        if (stale)
            return core.Flag(Problem::Parameter, "repeat ", repeat, " reads bytes of ", src.role,
                             " that an earlier repeat has written as dst");
        dst.ForEachPiece(lanes, repeat, [&](int64_t offset, int64_t bytes) { written.Add(to + offset, bytes); });
    }
}

bool IssueDisjoint(Core& core)
{
    core.Validate();
    std::array<std::pair<int64_t, int64_t>, 2> spans{{{INT64_MAX, 0}, {INT64_MAX, 0}}};
    for (const Access& access : core.Current().accesses) {
        auto& [begin, end] = spans[access.write ? 1 : 0];
        begin = std::min<int64_t>(begin, access.operand.address + access.footprint.Begin());
        end = std::max<int64_t>(end, access.operand.address + access.footprint.End());
    }
    if (spans[0].first < spans[1].second && spans[1].first < spans[0].second) {
        ByteSet written;
        for (const bool writes : {true, false}) {
            for (const Access& access : core.Current().accesses) {
                if (access.write != writes) continue;
                access.footprint.ForEachRun([&](int64_t offset, int64_t bytes) {
                    const auto begin = static_cast<int64_t>(access.operand.address) + offset;
                    if (writes) written.Add(begin, bytes);
                    if (!writes && written.Meets(begin, bytes))
                        core.Flag(Problem::Parameter, "the destination overlaps ", access.role,
                                  ", which this call does not allow");
                });
            }
        }
    }
    return core.Issue();
}

} // namespace kukri::sim::vec
