// A vector core of an NPU.
//
//     GM --MTE2--> staging --V--> tiles of floats --V--> staging --MTE3--> GM
//
// A ring stands at each end. The scalar unit runs ahead of the pipes, so the next load and the last store overlap the
// arithmetic, though each is issued only where an expression asks for it.
#pragma once

#include "kukri/tile/npu/maths.hpp"
#include "kukri/tile/npu/run_copy.hpp"
#include "kukri/tile/npu/turn.hpp"

namespace kukri {

template <class Neighbour>
class VectorUnit<Arch::Npu, Neighbour> {
    using Chip = Arch::Npu;
    using Staging = Buffer<uint8_t, RowMajor, Memory::UB>;
    using Loads = RingPlan<Pipe::MTE2, Pipe::V, 2, Staging>;
    using Stores = RingPlan<Pipe::V, Pipe::MTE3, 2, Staging>;
    static constexpr int64_t kGrain = 256;

public:
    using Tile = VectorTile<Chip>;
    using Plan = MemoryPlan<Chip, Neighbour>;
    static constexpr int64_t kMaxRows = 248;
    static constexpr int64_t kElementsPerCore = 2048; ///< fewer do not pay for starting a core

    /// Tiles all start in the same bank, so that a repeat's write never meets the next one's read.
    KUKRI_HOST_DEVICE static constexpr int64_t StrideOf(int64_t elements) { return RoundUp(elements, kGrain); }

    KUKRI_HOST_DEVICE static constexpr int64_t BytesFor(const VectorNeeds& needs, int64_t elements)
    {
        return RoundUp(Neighbour::template kBytes<Memory::UB>, 32) + RoundUp(needs.reservedBytes, 32) +
               RoundUp(elements, kGrain) * (Loads::kStages * needs.loadBytes + Stores::kStages * needs.storeBytes) +
               StrideOf(elements) * int64_t{sizeof(float)} * (1 + needs.temporaries + needs.reservedTiles);
    }

    /// The largest tile that UB has room for, or less than 256 if there is none.
    KUKRI_HOST_DEVICE static constexpr int64_t MostElements(const VectorNeeds& needs)
    {
        const int64_t fixed = BytesFor(needs, 0);
        const int64_t grains = (Chip::Capacity(Memory::UB) - fixed) / (BytesFor(needs, kGrain) - fixed);
        return Min(grains, detail::kMaxRepeats * detail::kRepeatFloats / kGrain) * kGrain;
    }

    KUKRI_HOST_DEVICE static constexpr int64_t RowElements(const VectorNeeds& needs, int64_t /*pitch*/)
    {
        return MostElements(needs);
    }

    KUKRI_HOST_DEVICE static constexpr int64_t PitchOf(int64_t cols, const VectorNeeds& needs)
    {
        return RoundUp(cols, needs.columnUnit);
    }

    /// A chip that stores only whole blocks needs every tile this wide. Where the array is narrower, one core has it
    /// all.
    KUKRI_HOST_DEVICE static constexpr int64_t LeastRun(const VectorNeeds& needs)
    {
        return Chip::kCoupled ? needs.columnUnit : 1;
    }

    /// A kernel may claim more from `plan` first, within its `needs.reservedBytes`.
    KUKRI_DEVICE VectorUnit(const VectorNeeds& needs, int64_t elements, Plan plan = {})
        : columnUnit_(needs.columnUnit),
          elements_(RoundUp(elements, kGrain)),
          loads_(Loads(plan, elements_ * needs.loadBytes)),
          stores_(Stores(plan, elements_ * needs.storeBytes)),
          result_(plan.template Claim<float, Memory::UB>(StrideOf(elements_))),
          reserved_(result_.offset + (1 + needs.temporaries) * (result_.end - result_.offset))
    {
        detail::BeginVectorWork();
    }
    KUKRI_DEVICE ~VectorUnit()
    {
        DropGuess();
        detail::EndVectorWork();
    }

    KUKRI_DEVICE void ExpectToStore(int64_t /*bytes*/) {}

    KUKRI_DEVICE Tile Result(int64_t rows, int64_t cols) const
    {
        return {result_, rows, cols, (cols + columnUnit_ - 1) & -columnUnit_};
    }

    template <int kCount>
    KUKRI_DEVICE Temporaries<Chip, kCount> Spare(int64_t rows, int64_t cols) const
    {
        return {Result(rows, cols).Shifted(StrideOf(elements_)), StrideOf(elements_)};
    }

    KUKRI_DEVICE Address<float, Memory::UB> Reserved(int64_t offset, int64_t floats) const
    {
        return {reserved_ + offset * int64_t{sizeof(float)}, reserved_ + (offset + floats) * int64_t{sizeof(float)}};
    }

    /// Fetches each distinct value once, so the result may be a broadcast view of `into`.
    template <class T>
    KUKRI_DEVICE Tile Load(const Tile& into, const Strided<const T>& src)
    {
        Tile view = into;
        view.spread = src.colStride == 0 && into.cols > 1;
        if (view.spread) view.pitch = columnUnit_;
        const int64_t rows = src.rowStride == 0 ? 1 : into.rows;
        if (view.spread || src.colStride == 1 || into.cols == 1) {
            Fetch(src.data, {rows, view.spread ? 1 : into.cols, view.pitch, src.rowStride});
            const auto stage = loads_.Consume();
            detail::Convert(view.address, Widenable<T>(stage->address, rows * view.pitch), rows * view.pitch);
        } else if (src.rowStride == 1 && RowsToTurn<T>(into) > 0) {
            LoadTurned(into.address, into, src);
        } else {
            for (int64_t row = 0; row < rows; ++row)
                LoadScattered(view.address + row * view.pitch, src.data + row * src.rowStride, into.cols,
                              src.colStride);
        }
        if (rows < into.rows) view.pitch = 0;
        return view;
    }

    /// Rows of floats, times a factor, which costs nothing here.
    KUKRI_DEVICE Tile LoadScaled(const Tile& into, const Strided<const float>& src, float factor)
    {
        Fetch(src.data, {into.rows, into.cols, into.pitch, src.rowStride});
        const auto stage = loads_.Consume();
        detail::Binary<BinaryOp::Mul>(into, Tile{detail::As<float>(stage->address), into.rows, into.cols, into.pitch},
                                      factor);
        return into;
    }

    /// Rows of bits, lowest first, as a condition. Its pitch is a multiple of 256.
    KUKRI_DEVICE void LoadBits(const Tile& condition, const __gm__ uint8_t* bits, int64_t bytesPerRow)
    {
        Fetch(bits, {condition.rows, CeilDiv(condition.cols, 8), condition.pitch / 8, bytesPerRow});
        const auto stage = loads_.Consume();
        const Tile staged{detail::As<float>(stage->address), condition.rows, condition.cols, condition.pitch};
        detail::Join<false>(condition, staged, staged);
    }

    /// The total of `parts` matrices of sums that lie `stride` apart, added in that order and in their own type. A lone
    /// one of up to 512 columns may be column-major.
    template <class Sum>
    KUKRI_DEVICE Address<Sum, Memory::UB> LoadTotal(const Tile& into, const Strided<const Sum>& src, int64_t parts,
                                                    int64_t stride)
    {
        const auto total = detail::As<Sum>(into.address);
        if (src.colStride != 1) {
            LoadTurned(total, into, src);
            return total;
        }
        for (int64_t part = 0; part < parts; ++part) {
            Fetch(src.data + part * stride, {into.rows, into.cols, into.pitch, src.rowStride});
            const auto stage = loads_.Consume();
            const auto values = detail::Native(detail::As<Sum>(stage->address));
            part == 0 ? AscendC::DataCopy(detail::Native(total), values, detail::Flat(into))
                      : AscendC::Add(detail::Native(total), detail::Native(total), values, detail::Flat(into));
            AwaitVectorUnit();
        }
        return total;
    }

    /// Adds a row to every row of such a total. `room` is for the row in the total's type.
    template <class Sum, class T>
    KUKRI_DEVICE void AddRow(const Tile& total, const Address<Sum, Memory::UB>& room, const __gm__ T* row)
    {
        Fetch(row, {1, total.cols, total.pitch, 0});
        const auto stage = loads_.Consume();
        auto values = detail::As<Sum>(stage->address);
        if constexpr (!std::is_same_v<T, Sum>)
            detail::Convert(values = room, detail::As<T>(stage->address), total.pitch);
        for (int64_t i = 0; i < total.rows; ++i) {
            const auto line = detail::Native(detail::As<Sum>(total.address) + i * total.pitch);
            AscendC::Add(line, line, detail::Native(values), static_cast<int32_t>(total.cols));
        }
        AwaitVectorUnit();
    }

    /// Such a total as floats, in its place.
    template <class Sum>
    KUKRI_DEVICE static Tile Widen(const Tile& tile, [[maybe_unused]] const Address<Sum, Memory::UB>& total)
    {
        if constexpr (!std::is_same_v<Sum, float>) detail::Convert(tile.address, total, detail::Flat(tile));
        return tile;
    }

    /// Stores a tile whose buffer holds int32, which a float would round.
    KUKRI_DEVICE void StoreIntegers(const Strided<int32_t>& dst, const Tile& value)
    {
        {
            const auto stage = stores_.Produce();
            AscendC::DataCopy(detail::Native(detail::As<int32_t>(stage->address)), AsLocalTensor<int32_t>(value),
                              detail::Flat(value));
            AwaitVectorUnit();
        }
        const auto stage = stores_.Consume();
        detail::StoreRuns(dst.data, detail::As<int32_t>(stage->address),
                          {value.rows, value.cols, value.pitch, dst.rowStride});
    }

    /// Starts what the next `Load` is expected to ask for. After a few wrong guesses it does nothing.
    template <class T>
    KUKRI_DEVICE void Prefetch(const Tile& shape, const Strided<const T>& src)
    {
        if (wrongGuesses_ > 2 || src.colStride != 1 || src.rowStride == 0) return;
        const detail::Runs runs{shape.rows, shape.cols, shape.pitch, src.rowStride};
        Fetch(src.data, runs);
        guess_ = {src.data, sizeof(T), runs};
    }

    /// For each row, the element of `src` in the column that `columns` names, or else in the nearest one.
    template <class T>
    KUKRI_DEVICE Tile Gather(const Tile& into, const Strided<const T>& src, const Strided<const int32_t>& columns,
                             int64_t last)
    {
        DropGuess();
        {
            const auto stage = loads_.Produce();
            const auto named = detail::Native(Address<const int32_t, Memory::Global>{columns.data});
            for (int64_t row = 0; row < into.rows; ++row) {
                const int64_t col = Min(Max(named.GetValue(row * columns.rowStride), 0), last);
                detail::FetchRuns(detail::As<T>(stage->address) + row * columnUnit_,
                                  src.data + row * src.rowStride + col * src.colStride, {1, 1, 0, 0});
            }
        }
        const auto stage = loads_.Consume();
        detail::Convert(into.address, Widenable<T>(stage->address, into.rows * columnUnit_), into.rows * columnUnit_);
        return {into.address, into.rows, into.cols, columnUnit_, into.cols > 1};
    }

    /// `value` is not broadcast.
    template <class T>
    KUKRI_DEVICE void Store(const Strided<T>& dst, const Tile& value)
    {
        {
            const auto stage = stores_.Produce();
            Narrow(detail::As<T>(stage->address), value);
        }
        const auto stage = stores_.Consume();
        detail::StoreRuns(dst.data, detail::As<T>(stage->address),
                          {value.rows, value.cols, value.pitch, dst.rowStride});
    }

private:
    struct Guess {
        const __gm__ void* data;
        int64_t elementBytes;
        detail::Runs runs;
    };

    /// Leaves the runs in the next stage to be consumed.
    template <class T>
    KUKRI_DEVICE void Fetch(const __gm__ T* src, const detail::Runs& runs)
    {
        if (guess_.data == src && guess_.elementBytes == sizeof(T) && guess_.runs == runs) {
            guess_.data = nullptr;
            return;
        }
        DropGuess();
        const auto stage = loads_.Produce();
        detail::FetchRuns(detail::As<T>(stage->address), src, runs);
    }

    KUKRI_DEVICE void DropGuess()
    {
        if (guess_.data == nullptr) return;
        const auto unused = loads_.Consume();
        guess_.data = nullptr;
        ++wrongGuesses_;
    }

    /// int8 reaches float through half, in the upper half of the stage.
    template <class T>
    KUKRI_DEVICE auto Widenable(const Address<uint8_t, Memory::UB>& stage, [[maybe_unused]] int64_t count) const
    {
        if constexpr (sizeof(T) == 1) {
            const auto halves = detail::As<half>(stage) + elements_;
            detail::Convert(halves, detail::As<T>(stage), count);
            return halves;
        } else {
            return detail::As<T>(stage);
        }
    }

    template <class T>
    KUKRI_DEVICE void Narrow(const Address<T, Memory::UB>& stage, const Tile& value) const
    {
        const int64_t count = detail::Flat(value);
        if constexpr (sizeof(T) == 1) {
            // Rounding to odd first keeps the second rounding from meeting a tie that was none.
            const auto halves = detail::As<half>(stage) + elements_;
            detail::Narrow(halves, value, AscendC::RoundMode::CAST_ODD, 1);
            detail::Convert(stage, halves, count);
        } else if constexpr (sizeof(T) == 2) {
            detail::Narrow(stage, value, AscendC::RoundMode::CAST_RINT, 1);
        } else {
            detail::Convert(stage, value.address, count);
        }
    }

    /// The columns take half of a stage, and their transpose the other.
    template <class T>
    KUKRI_DEVICE int64_t RowsToTurn(const Tile& into) const
    {
        const bool cannot = into.cols > 4095 || (Chip::kCoupled && sizeof(T) == 4);
        return cannot ? 0 : elements_ / 2 / into.pitch / Fractal<T>::kWidth * Fractal<T>::kWidth;
    }

    /// From a column-major source.
    template <class To, class T>
    KUKRI_DEVICE void LoadTurned(const Address<To, Memory::UB>& dst, const Tile& shape, const Strided<const T>& src)
    {
        using Wide = std::conditional_t<sizeof(T) == 1, half, T>;
        using Bits = detail::BitsOf<T>;
        const int64_t most = RowsToTurn<T>(shape);
        for (int64_t row = 0; row < shape.rows; row += most) {
            const int64_t rows = Min(most, shape.rows - row), pitch = RoundUp(rows, Fractal<T>::kWidth);
            Fetch(src.data + row, {shape.cols, rows, pitch, src.colStride});
            const auto stage = loads_.Consume();
            const auto columns = Widenable<T>(stage->address, shape.cols * pitch),
                       turned = detail::As<Wide>(stage->address) + elements_ / 2;
            detail::Turn(detail::As<Bits>(turned), shape.pitch, detail::As<Bits>(columns), pitch,
                         {0, 0, shape.cols, rows});
            AwaitVectorUnit();
            detail::Convert(dst + row * shape.pitch, turned, rows * shape.pitch);
        }
    }

    /// A copy cannot stride within a block, so each element comes in a block of its own and is then picked out.
    template <class T>
    KUKRI_DEVICE void LoadScattered(const Address<float, Memory::UB>& dst, const __gm__ T* src, int64_t count,
                                    int64_t stride)
    {
        constexpr int64_t kWidth = Fractal<T>::kWidth;
        for (int64_t done = 0; done < count; done += elements_ / kWidth) {
            const int64_t part = Min(elements_ / kWidth, count - done);
            Fetch(src + done * stride, {part, 1, kWidth, stride});
            const auto stage = loads_.Consume();
            const auto values = Widenable<T>(stage->address, part * kWidth);
            detail::PickFirsts(values, part, sizeof(T) == 1 ? 2 : 1);
            detail::Convert(dst + done, values, RoundUp(part, detail::kBlockFloats));
        }
    }

    int64_t columnUnit_, elements_;
    Quiescent quiescent_;
    Ring<Loads> loads_;
    Ring<Stores> stores_;
    Address<float, Memory::UB> result_;
    int64_t reserved_;
    Guess guess_{};
    int wrongGuesses_ = 0;
};

} // namespace kukri
