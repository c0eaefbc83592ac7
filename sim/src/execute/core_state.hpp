// What instructions leave behind for later ones: flags, registers and the TPipe's books.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "check/sites.hpp"
#include "execute/signals.hpp"
#include "execute/types.hpp"
#include "execute/units.hpp"
#include "kukri/sim/ascendc/data_copy.hpp"
#include "kukri/sim/ascendc/load_image.hpp"
#include "kukri/sim/ascendc/sync.hpp"
#include "runtime/buffers.hpp"

namespace kukri::sim {

constexpr int kEventCount = static_cast<int>(AscendC::HardEvent::MAX);
constexpr int kEventIds = 8; // at most

struct AtomicMode {
    AtomicOp op = AtomicOp::None;
    Type type = Type::Float;
    SiteId site = kNoSite;
};

struct VectorRegisters {
    void SetMask(uint64_t low, uint64_t high)
    {
        mask = {low, high};
        maskSite = kNoSite;
    }
    void ResetMask()
    {
        SetMask(UINT64_MAX, UINT64_MAX);
        counting = false;
    }

    std::array<uint64_t, 2> mask{UINT64_MAX, UINT64_MAX}; // low word first
    bool counting = false;
    SiteId maskSite = kNoSite, countingSite = kNoSite; // where the kernel set them by hand

    std::optional<uint64_t> padValue, deqScale;
    std::optional<Operand> deqTable;
    std::array<uint8_t, 16> compareMask{};
    std::array<uint16_t, 4> merged{};

    // What the last reductions found: bits of the element type, and their shadows.
    uint32_t sum = 0, extreme = 0, extremeIndex = 0;
    uint8_t sumShadow = 0, extremeShadow = 0;

    bool saturateFloats = false, saturateCasts = true;
};

/// The geometry register of the 3D load.
struct ImageRegister {
    int64_t height = 0, width = 0;
    int64_t left = 0, right = 0, top = 0, bottom = 0;
};

/// The hidden buffer of MX scales beside L0A or L0B. It is empty until a load has used it.
struct BlockScales {
    std::vector<uint8_t> codes, shadows;
};

struct CubeRegisters {
    std::array<ImageRegister, 2> images{};
    uint64_t loadPadding = 0;
    AscendC::LoadDataRepeatParam loadRepeat;
    std::optional<int64_t> loadPitch;       // the 3D load's, along K in its destination
    std::array<BlockScales, 2> blockScales; // of L0A and L0B
    uint32_t loadBoundary = 0;
    std::vector<uint8_t> sparseIndices; // a byte for every four of L0B

    bool hf32 = false, hf32TiesToZero = false;
    /// One for each 16 x 16 fractal of L0C: set when it is ready to be stored.
    std::bitset<LargestOf(Memory::L0C) / kSumFractal> unitFlags;

    struct Matrices {
        int64_t count, srcPitch, dstStride; // the pitch in bytes
    };
    std::optional<Matrices> matrices;
    std::optional<uint64_t> scale, scaleTable;
};

struct PipeState {
    struct Slot {
        AscendC::TBuffAddr address;
        bool allocated = false, dequeued = false;
        SiteId site = kNoSite; // of its AllocTensor
        int32_t tag = -1;
        int8_t releaseId = -1; // set and not yet awaited; at depth 0, its own for good
        int8_t forwardId = -1; // at depth 0 only
    };
    struct Handover {
        Slot* slot;
        AscendC::HardEvent event;
        int8_t id;
    };
    struct Queue {
        AscendC::HardEvent forward, release;
        int32_t depth;
        const void* pool;
        std::vector<Slot> slots = {};
        size_t next = 0;
        std::vector<Handover> queued = {};
    };

    void* owner = nullptr;
    bool open = false;
    int blocks = 0;
    std::array<int64_t, kMemoryCount> cursors{};
    int64_t fromTopOfL1 = 0;
    std::array<std::bitset<kEventIds>, kEventCount> claimedIds{};
    std::map<int64_t, Queue> queues;
    int64_t queuesMade = 0;
    int32_t untrackedTag = -1;
    std::optional<Operand> spill;
};

/// The tile that a Matmul object's Iterate has left in L0C.
struct ProductTile {
    int64_t rows = 0, cols = 0;
    std::vector<uint32_t> sums;
    std::vector<uint8_t> shadows;     // one for each sum, or none
    timing::Signal* answer = nullptr; ///< of the last IterateAll that did not wait
};

/// The rings of a cube core that works for Matmul objects, in the timing model. The pairs are for A and B.
struct MatmulServer {
    bool planned = false;
    std::array<std::pair<uint64_t, int64_t>, 2> resident{}; ///< the address and first line of what L1 last got
    std::array<int64_t, 2> fetches{}, fetchesTaken{};
    int64_t operandsTaken = 0, sumsTaken = 0, tiles = 0;
};

struct CoreState {
    void ResetRegisters()
    {
        atomic = {};
        vector.ResetMask();
        cube.loadPadding = cube.loadBoundary = 0;
    }

    std::array<std::array<uint32_t, kEventIds>, kEventCount> flags{}; // sets that no wait has taken
    CoreSignals signals;
    AtomicMode atomic;
    VectorRegisters vector;
    CubeRegisters cube;
    PipeState pipe;
    uint64_t workspace = 0;
    int64_t cycles = 0;
    bool atLineStart = true;
    std::map<const void*, uint32_t> arrays; // declared on chip, and their addresses
    std::array<int64_t, kMemoryCount> arrayCursors{};
    std::map<const void*, ProductTile> products;
    MatmulServer matmul;
};

} // namespace kukri::sim
