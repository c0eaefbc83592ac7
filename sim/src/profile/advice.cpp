// Says what to change. Each rule looks for its cause in the lines that take a fair share of the time.
#include "profile/digest.hpp"
#include "text.hpp"

namespace kukri::sim {
namespace {

using timing::Line;

std::string Percent(double share) { return Concat(std::lround(100 * share), '%'); }

class Adviser {
public:
    Adviser(const KernelProfile& kernel, const std::vector<Line>& totals, const Chip& chip)
        : kernel_(kernel), totals_(totals), chip_(chip)
    {
    }

    std::vector<Advice> Run()
    {
        AdviseOnScalarUnit();
        AdviseOnCores();
        if (std::max(BusyShare("cube.M"), BusyShare("vector.V")) < kSaturated) {
            AdviseOnBuffering();
            AdviseOnBursts();
        }
        AdviseOnBanks();
        return std::move(advice_);
    }

private:
    static constexpr double kWorthwhile = 0.05; // of a core's time
    static constexpr double kSaturated = 0.88;  // faster copies cannot help a kernel that computes this much

    struct Blame {
        double share = 0; ///< of a core's time, over all lines
        int worst = -1;
    };

    /// `guilt` gives the part of a line's busy time that has the cause.
    template <class Guilt>
    Blame Find(const Guilt& guilt) const
    {
        Blame blame;
        double worst = 0;
        for (size_t i = 0; i < totals_.size(); ++i) {
            const double share =
                kernel_.lines[i].busyUs > 0 ? guilt(totals_[i]) * kernel_.lines[i].busyUs / kernel_.slowestCoreUs : 0;
            blame.share += share;
            if (share > worst) std::tie(worst, blame.worst) = std::tuple(share, i);
        }
        return blame;
    }

    static double Ratio(double part, double whole) { return whole > 0 ? part / whole : 0; }

    double BusyShare(const std::string& name) const
    {
        const auto pipe = std::find_if(kernel_.pipes.begin(), kernel_.pipes.end(),
                                       [&](const PipeProfile& each) { return each.name == name; });
        return pipe == kernel_.pipes.end() ? 0 : pipe->busyUs / kernel_.meanCoreUs;
    }

    const PipeProfile& Busiest() const
    {
        return *std::max_element(kernel_.pipes.begin(), kernel_.pipes.end(),
                                 [](auto& a, auto& b) { return a.busyUs < b.busyUs; });
    }

    template <class... Parts>
    void Say(const char* kind, int line, const Parts&... parts)
    {
        advice_.push_back({kind, Concat(parts...), line});
    }

    void AdviseOnScalarUnit()
    {
        constexpr int64_t kLoop = 32;
        const Blame loop =
            Find([&](const Line& line) { return line.scalarAccesses >= kLoop * kernel_.coresUsed ? 1 : 0; });
        const PipeProfile& busiest = Busiest();
        if (loop.share > kWorthwhile) {
            Say("scalar-loop", loop.worst,
                "a loop of GetValue and SetValue handles one element at a time on the scalar unit, ",
                totals_[loop.worst].scalarAccesses, " times here; a vector call does 256 bytes a cycle");
        } else if (busiest.name.back() == 'S' &&
                   busiest.busyUs - chip_.timing.launch.blockStartUs > 0.6 * kernel_.meanCoreUs) {
            Say("scalar-bound", -1,
                "the scalar unit is the busiest pipe; give each instruction more work, make the tiling constant, and "
                "launch no more blocks than cores");
        }
    }

    void AdviseOnCores()
    {
        if (kernel_.coresUsed < 0.9 * kernel_.coresAvailable) {
            Say("idle-cores", -1, kernel_.coresAvailable - kernel_.coresUsed, " of ", kernel_.coresAvailable,
                " cores are idle; split the work over more blocks");
        }
        if (kernel_.meanCoreUs < 0.9 * kernel_.slowestCoreUs) {
            Say("imbalance", -1, "the mean core works for ", Percent(kernel_.meanCoreUs / kernel_.slowestCoreUs),
                " as long as the slowest, and is then idle; even out the blocks' shares");
        }
    }

    void AdviseOnBuffering()
    {
        const Blame reloads =
            Find([](const Line& line) { return line.reloadedBytes >= 0.45 * line.bytes && line.bytes > 0 ? 1 : 0; });
        if (reloads.share < kWorthwhile) return;
        const bool cube = totals_[reloads.worst].cube;
        const double together =
            cube ? BusyShare("cube.MTE2") + BusyShare("cube.MTE1") : BusyShare("vector.MTE2") + BusyShare("vector.V");
        if (together > 1) return; // they do overlap
        Say("single-buffered", reloads.worst,
            "each load refills the buffer that the last computation used, so the two take turns; double-buffer it "
            "(InitBuffer with 2, or two addresses in turn). The busiest pipe, ",
            Busiest().name, ", works ", Percent(Busiest().busyUs / kernel_.meanCoreUs), " of the time");
    }

    void AdviseOnBursts()
    {
        const auto lineBytes = static_cast<int64_t>(chip_.timing.global.lineBytes);
        const auto copies = [](const Line& line) { return line.pipe != PIPE_S && line.bursts > 0; };
        // A long burst pays for its ragged ends only once.
        const Blame misaligned = Find([&](const Line& line) {
            return copies(line)
                       ? std::max(Ratio(line.offGridBursts, line.bursts), Ratio(line.straddlingBursts, line.requests))
                       : 0;
        });
        if (misaligned.share > kWorthwhile) {
            const bool offGrid = totals_[misaligned.worst].offGridBursts > 0;
            Say("misaligned-pitch", misaligned.worst, "rows start off ",
                offGrid ? "the 32-byte grid, and go to memory in small pieces"
                        : "a cache line, and each takes an extra request",
                "; align the pitch and the offset to ", lineBytes, " bytes");
        }
        const Blame brief =
            Find([&](const Line& line) { return copies(line) && line.bytes < line.bursts * lineBytes / 2 ? 1 : 0; });
        if (brief.share > 6 * kWorthwhile) {
            const Line& line = totals_[brief.worst];
            Say("short-bursts", brief.worst, "a burst moves ", line.bytes / line.bursts,
                " bytes, and costs a request as one of ", lineBytes, " does; copy longer rows");
        }
        const Blame shared =
            Find([&](const Line& line) { return copies(line) && line.collisions > line.requests / 2 ? 1 : 0; });
        if (shared.share > 16 * kWorthwhile) {
            Say("same-line", shared.worst,
                "cores ask for the same lines at the same moment, and are served in turn; start each core at another "
                "place in the shared data");
        }
    }

    void AdviseOnBanks()
    {
        const Blame lost = Find([](const Line& line) { return Ratio(line.conflicts, line.busy); });
        const Blame vector = Find([](const Line& line) { return line.pipe == PIPE_V ? 1 : 0; });
        if (lost.share < 0.15 * vector.share || lost.share < 0.4 * kWorthwhile) return;
        Say("bank-conflict", lost.worst, "UB bank conflicts take ", Percent(lost.share / vector.share),
            " of the vector unit's time; place two sources an odd multiple of 256 bytes apart, and avoid block strides "
            "that are multiples of 4");
    }

    const KernelProfile& kernel_;
    const std::vector<Line>& totals_;
    const Chip& chip_;
    std::vector<Advice> advice_;
};

} // namespace

std::vector<Advice> Advise(const KernelProfile& kernel, const std::vector<timing::Line>& totals, const Chip& chip)
{
    return Adviser(kernel, totals, chip).Run();
}

} // namespace kukri::sim
