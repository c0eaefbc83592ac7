// Turns the timing model on from C++. `kukri profile` does the same for a whole program. Every time here is modelled.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "kukri/sim/source_line.hpp"

namespace kukri::sim {

/// Times are means over the cores that have the pipe, as in the vendor's profiler.
struct PipeProfile {
    std::string name; ///< such as "cube.MTE2"
    double busyUs = 0, stallUs = 0;
};

struct BufferUse {
    std::string name;
    int64_t peakBytes, capacity;
};

/// One call in the source, on one pipe. Times are means over cores.
struct LineProfile {
    std::vector<SourceLine> stack; ///< innermost first; empty without line tables
    std::string call, pipe;
    int64_t count = 0; ///< on all cores
    double busyUs = 0, stallUs = 0;
};

struct Advice {
    std::string kind, text;
    int line = -1; ///< an index into the profile's lines
};

/// What one pipe of one core did. The spans stop at `exactUntilUs`; the occupancy covers the whole kernel.
struct Lane {
    struct Span {
        double startUs, endUs;
        int32_t line;   ///< an index into the profile's lines, or -1 for the scalar code between calls
        int32_t heldBy; ///< for a stall, the index of the lane that ended it, or -1
        bool stall;
    };

    std::string core, pipe;
    std::vector<Span> spans;
    double exactUntilUs = 0;
    double binUs = 0;
    std::vector<float> occupancy; ///< the busy share of each bin
};

struct KernelProfile {
    double CubeShare() const { return cubePeakFlops > 0 ? flops / (timeUs * 1e-6) / cubePeakFlops : 0; }
    double BandwidthShare() const { return hbmBytes / (timeUs * 1e-6) / hbmPeakBytesPerSecond; }

    std::string name, chip;
    uint32_t blocks = 0;
    double timeUs = 0;

    // Of the cube cores if the kernel has any, else of the vector cores.
    int coresUsed = 0, coresAvailable = 0;
    double fastestCoreUs = 0, meanCoreUs = 0, slowestCoreUs = 0;

    double flops = 0, cubePeakFlops = 0; ///< the cube's; its peak is for the types that the kernel multiplies
    double vectorOperations = 0, vectorPeakOperations = 0;
    double gmBytes = 0, hbmBytes = 0, hbmPeakBytesPerSecond = 0, l2PeakBytesPerSecond = 0;
    double l2HitRate = 0; ///< of reads

    /// Without data, the kernel's scalar code read a value that was never computed, so its path may not be the real
    /// one.
    bool dependsOnData = false;

    std::vector<PipeProfile> pipes;
    std::vector<BufferUse> buffers;
    std::vector<LineProfile> lines;
    std::vector<Advice> advice;
    std::vector<Lane> timeline;
};

struct ProfileOptions {
    /// Moves no data, apart from small integer tensors, which may steer the kernel. Results are then meaningless.
    bool timingOnly = false;
    /// Empties L2 before each launch. Otherwise only the first finds it cold.
    bool coldCache = false;
    bool timeline = false;
};

class Profiler;

/// Times every launch of the process while it lives. Scopes nest, and none may begin or end while another thread uses
/// the device.
class ProfileScope {
public:
    explicit ProfileScope(const ProfileOptions& options = {});
    ~ProfileScope();
    ProfileScope(const ProfileScope&) = delete;
    ProfileScope& operator=(const ProfileScope&) = delete;

    /// In launch order. A kernel that faulted has none.
    const std::vector<KernelProfile>& Kernels() const;
    double TimeUs() const;

private:
    std::unique_ptr<Profiler> profiler_;
    Profiler* outer_;
};

/// For a terminal.
std::string Summary(const KernelProfile& kernel);

// A report is a frame around one part for each kernel, so that it can be put together from several processes.
enum class ReportFormat : uint8_t { Json, Trace, Html };

/// `startUs` places the kernel on a trace's time axis.
std::string ReportPart(ReportFormat format, const KernelProfile& kernel, double startUs = 0);
std::string Report(ReportFormat format, const std::vector<std::string>& parts);

} // namespace kukri::sim
