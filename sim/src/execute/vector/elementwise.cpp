#include "execute/vector/elementwise.hpp"

#include "check/unwritten.hpp"
#include "execute/vector/overlap.hpp"

namespace kukri::sim::vec {
namespace {

/// One operand's active lanes, a batch of repeats at a time.
class Window {
public:
    Window(const Lanes& lanes, const Stream& stream, char* base, std::vector<uint64_t>& scratch, bool copies)
        : lanes_(lanes), stream_(stream), base_(base), direct_(!copies && stream.Contiguous(lanes))
    {
        if (!direct_) scratch.resize(std::max<size_t>(scratch.size(), std::max(kBatch, lanes.Active())));
        packed_ = reinterpret_cast<char*>(scratch.data());
    }

    char* Open(int64_t first, int64_t end, bool reads) const
    {
        if (direct_) return base_ + stream_.Offset(first, 0);
        if (reads) Exchange<false>(first, end);
        return packed_;
    }

    void Close(int64_t first, int64_t end) const
    {
        if (!direct_) Exchange<true>(first, end);
    }

private:
    template <bool kOut>
    void Exchange(int64_t first, int64_t end) const
    {
        char* next = packed_;
        for (int64_t repeat = first; repeat < end; ++repeat) {
            stream_.ForEachPiece(lanes_, repeat, [&](int64_t offset, int64_t bytes) {
                kOut ? std::memcpy(base_ + offset, next, bytes) : std::memcpy(next, base_ + offset, bytes);
                next += bytes;
            });
        }
    }

    const Lanes& lanes_;
    const Stream& stream_;
    char *base_, *packed_;
    bool direct_;
};

template <class BaseOf>
void Sweep(const Elementwise& call, bool stepwise, const BaseOf& baseOf, const Elementwise::Loop& loop)
{
    thread_local std::array<std::vector<uint64_t>, 3> scratch;
    const Lanes& lanes = call.lanes;
    const Window dst(lanes, call.dst, baseOf(call.dst), scratch[0], false);
    std::optional<Window> src0, src1;
    if (call.src0) src0.emplace(lanes, *call.src0, baseOf(*call.src0), scratch[1], stepwise);
    if (call.src1) src1.emplace(lanes, *call.src1, baseOf(*call.src1), scratch[2], stepwise);
    const int64_t batch = stepwise ? 1 : std::max<int64_t>(1, kBatch / lanes.Active());
    for (int64_t first = 0; first < lanes.repeats; first += batch) {
        const int64_t end = std::min(first + batch, lanes.repeats);
        loop(dst.Open(first, end, call.readsDst), src0 ? src0->Open(first, end, true) : nullptr,
             src1 ? src1->Open(first, end, true) : nullptr, lanes.Count(first, end));
        dst.Close(first, end);
    }
}

/// Works through groups of lanes, since most are wholly written.
void MergeShadows(const Core& core, const Elementwise& call, char* dst, const char* src0, const char* src1,
                  int64_t count)
{
    constexpr int64_t kGroup = 64;
    const auto width = [&](const Stream& stream) { return call.bitwise ? 8 : stream.bits; };
    const int64_t dstBits = width(call.dst);
    count *= call.dst.bits / dstBits;
    const std::pair<const char*, int64_t> inputs[] = {{src0, call.src0 ? width(*call.src0) : 0},
                                                      {src1, call.src1 ? width(*call.src1) : 0},
                                                      {dst, call.readsDst ? dstBits : 0}};
    for (int64_t first = 0; first < count; first += kGroup) {
        const int64_t lanes = std::min(kGroup, count - first);
        uint8_t worst[kGroup] = {};
        bool tainted = false;
        for (const auto& [input, bits] : inputs) {
            const uint8_t* shadow = reinterpret_cast<const uint8_t*>(input) + first * bits / 8;
            if (AllWritten(shadow, lanes * bits / 8)) continue;
            tainted = true;
            for (int64_t i = 0; i < lanes; ++i)
                worst[i] = std::max({worst[i], shadow[i * bits / 8], shadow[((i + 1) * bits - 1) / 8]});
        }
        char* const out = dst + first * dstBits / 8;
        std::memset(out, 0, lanes * dstBits / 8);
        for (int64_t i = 0; tainted && i < lanes; ++i) {
            if (worst[i] != 0)
                std::memset(out + i * dstBits / 8, call.computes ? core.Derive(worst[i]) : worst[i],
                            CeilDiv(dstBits, 8));
        }
    }
}

} // namespace

void Elementwise::Run(Core& core, const Loop& loop) const
{
    if (lanes.Empty()) return;
    if (dst.strides.block == 0 && lanes.Count(0, 1) > dst.perBlock) {
        core.Flag(Problem::Parameter, "the destination's block stride is 0, so its blocks overwrite each other");
    }
    Instruction& instruction = core.Begin(PIPE_V);
    if (src0) src0->Record(instruction, lanes, false);
    if (src1) src1->Record(instruction, lanes, false);
    if (readsDst) dst.Record(instruction, lanes, false);
    dst.Record(instruction, lanes, true);
    core.Validate();

    bool stepwise = readsDst && Entangled(lanes, dst, dst);
    for (const std::optional<Stream>* src : {&src0, &src1}) {
        if (!*src || !Entangled(lanes, dst, **src)) continue;
        stepwise = true;
        const bool accumulates = chains && src == &src1 && (dst.strides.repeat == 0 || src1->strides.repeat == 0);
        CheckOverlap(core, lanes, dst, **src, accumulates);
    }
    if (!core.Issue()) return;

    Sweep(
        *this, stepwise, [&](const Stream& stream) { return core.Data(stream.operand); }, loop);
    if (!core.Tainted()) return;
    Sweep(
        *this, stepwise, [&](const Stream& stream) { return reinterpret_cast<char*>(core.Shadow(stream.operand)); },
        [&](char* to, const char* a, const char* b, int64_t count) { MergeShadows(core, *this, to, a, b, count); });
}

} // namespace kukri::sim::vec
