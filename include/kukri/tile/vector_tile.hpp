// What vector operations work on: a tile of floats, in UB or in the CPU's cache.
#pragma once

#include "kukri/arch/arch.hpp"
#include "kukri/core/options.hpp"
#include "kukri/simd/elementwise.hpp"

namespace kukri {

using simd::BinaryOp;
using simd::Reduction;
using simd::UnaryOp;

enum class Relation : uint8_t { Less, LessEqual, Equal, NotEqual, GreaterEqual, Greater };

/// Broadcasting is a view: with a pitch of 0 all rows are the same, and if `spread` each row is one value throughout.
/// A result is never broadcast. What lies between `cols` and `pitch` is overwritten freely, and means nothing.
template <class ArchTag>
struct VectorTile {
    static constexpr bool kOnCpu = std::is_same_v<ArchTag, Arch::Cpu>;
    using Place = std::conditional_t<kOnCpu, float*, Address<float, Memory::UB>>;
    /// The floats that hold the value of a spread row.
    static constexpr int64_t kSpreadPitch = kOnCpu ? 1 : 8;

    Place address;
    int64_t rows, cols, pitch;
    bool spread = false;

    KUKRI_HOST_DEVICE bool IsAt(const VectorTile& other) const
    {
        if constexpr (kOnCpu) {
            return address == other.address;
        } else {
            return address.offset == other.address.offset;
        }
    }

    /// Whether every operation takes this as a source for the result `other`.
    KUKRI_HOST_DEVICE bool IsLike(const VectorTile& other) const { return kOnCpu || (pitch == other.pitch && !spread); }

    KUKRI_HOST_DEVICE VectorTile Rows(int64_t first, int64_t count) const
    {
        return {address + first * pitch, count, cols, pitch, spread};
    }

    /// For a tile that holds a value for each row, as a reduction leaves it: those values across `width` columns.
    KUKRI_HOST_DEVICE VectorTile Spread(int64_t width) const { return {address, rows, width, pitch, true}; }

    /// The same shape in the buffer that lies `floats` further on.
    KUKRI_HOST_DEVICE VectorTile Shifted(int64_t floats) const
    {
        VectorTile tile = *this;
        tile.address = address + floats;
        if constexpr (!kOnCpu) tile.address.end += floats * int64_t{sizeof(float)};
        return tile;
    }
};

/// `kCount` tiles of the result's shape, which an operation may overwrite.
template <class ArchTag, int kCount>
struct Temporaries {
    VectorTile<ArchTag> first;
    int64_t stride;
};

template <int kNeeded, int kDeclared>
struct TooFewTemporaries {
    static void Report()
    {
        static_assert(detail::kRefused<TooFewTemporaries>,
                      "Kukri: this needs more temporary tiles than were declared; raise kTemporaries by the difference "
                      "between kNeeded and kDeclared");
    }
};

template <int kIndex, class ArchTag, int kCount>
KUKRI_HOST_DEVICE VectorTile<ArchTag> Get(const Temporaries<ArchTag, kCount>& spare)
{
    using Checked [[maybe_unused]] = detail::Require<(kIndex < kCount), TooFewTemporaries<kIndex + 1, kCount>>;
    return spare.first.Shifted(kIndex * spare.stride);
}

/// The `kKept` that follow the first `kSkipped`; by default, all of them.
template <int kSkipped, int kKept = -1, class ArchTag, int kCount>
KUKRI_HOST_DEVICE auto Skip(const Temporaries<ArchTag, kCount>& spare)
{
    constexpr int kLeft = kKept >= 0 ? kKept : static_cast<int>(Max(kCount - kSkipped, 0));
    using Checked [[maybe_unused]] =
        detail::Require<(kSkipped + kLeft <= kCount), TooFewTemporaries<kSkipped + kLeft, kCount>>;
    return Temporaries<ArchTag, kLeft>{spare.first.Shifted(kSkipped * spare.stride), spare.stride};
}

/// A matrix in GM, of any element type. Strides count elements, and may be zero or negative.
template <class T>
struct Strided {
    __gm__ T* data;
    int64_t rowStride, colStride;
};

/// What a vector core must set aside for some work. The size of its tiles follows from this.
struct VectorNeeds {
    int temporaries = 0;               ///< tiles besides the result's
    int loadBytes = 0, storeBytes = 0; ///< of a staging buffer, for each element
    int columnUnit = 16;               ///< what the pitch is a multiple of
    int products = 0;                  ///< how many of a GEMM's products are read
    int64_t reservedBytes = 0;         ///< for the kernel's own use
    int reservedTiles = 0;             ///< likewise

    /// Enough for either.
    KUKRI_HOST_DEVICE constexpr VectorNeeds operator|(const VectorNeeds& other) const
    {
        return {Larger(temporaries, other.temporaries),    Larger(loadBytes, other.loadBytes),
                Larger(storeBytes, other.storeBytes),      Larger(columnUnit, other.columnUnit),
                Larger(products, other.products),          Max(reservedBytes, other.reservedBytes),
                Larger(reservedTiles, other.reservedTiles)};
    }

    KUKRI_HOST_DEVICE constexpr VectorNeeds operator+(int moreTemporaries) const
    {
        VectorNeeds sum = *this;
        sum.temporaries += moreTemporaries;
        return sum;
    }

    /// int8 converts through half, which needs room beside it.
    template <class T>
    KUKRI_HOST_DEVICE static constexpr VectorNeeds ToMove(bool store)
    {
        constexpr int kBytes = sizeof(T) == 1 ? 4 : sizeof(T);
        return {0, store ? 0 : kBytes, store ? kBytes : 0, sizeof(T) == 1 ? 32 : 16};
    }

private:
    KUKRI_HOST_DEVICE static constexpr int Larger(int a, int b) { return a < b ? b : a; }
};

/// A vector core at work: it owns the tiles, and moves them in and out. `Neighbour` is a `Beside`.
template <class ArchTag, class Neighbour>
class VectorUnit;

} // namespace kukri
