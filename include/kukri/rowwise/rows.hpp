// What a row-wise operation is given: a few whole rows, over which it makes passes.
//
// Rows that fit on the chip are one tile, and `Keep` holds values between passes. Longer rows go by in several tiles,
// and `Keep` recomputes instead. So one text serves any length.
#pragma once

#include "kukri/epilogue/custom.hpp"

namespace kukri {

/// A value for each row.
template <class ArchTag>
struct RowStatistic {
    KUKRI_LEAF(View)
    static constexpr VectorNeeds kNeeds{};
    VectorTile<ArchTag> tile;

    template <class Scope, class Spare>
    KUKRI_DEVICE VectorTile<ArchTag> Evaluate(const Scope& /*scope*/, const VectorTile<ArchTag>& out,
                                              const Spare& /*spare*/) const
    {
        return {tile.address, out.rows, out.cols, tile.pitch, out.pitch != tile.pitch};
    }
};

template <class ArchTag, class Node>
struct KeptValue {
    KUKRI_LEAF(View)
    static constexpr VectorNeeds kNeeds = Node::kNeeds | VectorNeeds{0, 2}; // it counts as a load
    Node node;
    bool held;
    VectorTile<ArchTag> tile;

    template <class Scope, class Spare>
    KUKRI_DEVICE VectorTile<ArchTag> Evaluate(const Scope& scope, const VectorTile<ArchTag>& out,
                                              const Spare& spare) const
    {
        return held ? VectorTile<ArchTag>{tile.address, out.rows, out.cols, tile.pitch, tile.spread}
                    : node.Evaluate(scope, out, spare);
    }
};

/// The room that a row-wise operation asks for, as its member `kRoom`.
struct RowRoom {
    int temporaries = 4; ///< for its largest expression, beyond what its arguments need
    int statistics = 6;
    int kept = 2;        ///< values that `Keep` holds; it recomputes any more
    int keptColumns = 2; ///< inputs with a value for each column, which `Keep` loads only once
};

namespace detail {

template <class Op, class = void>
struct RoomOf {
    static constexpr RowRoom kValue{};
};
template <class Op>
struct RoomOf<Op, std::void_t<decltype(Op::kRoom)>> {
    static constexpr RowRoom kValue = Op::kRoom;
};

/// How a vector core holds rows of a given length.
template <class Unit>
struct RowPlan {
    /// Kept columns are second sources, so they lie half of UB's banks away from the tiles.
    static constexpr int64_t kSkew = 64;

    VectorNeeds needs;
    int64_t elements, mostRows, statisticFloats, columnFloats;
    bool whole; ///< a row fits a tile

    KUKRI_HOST_DEVICE constexpr RowPlan(const VectorNeeds& work, const RowRoom& room, int64_t cols)
        : RowPlan(work, room, Unit::PitchOf(cols, work), true)
    {
        if (!whole) *this = RowPlan(work, {room.temporaries, room.statistics, 0, 0}, Unit::PitchOf(cols, work), false);
    }

private:
    KUKRI_HOST_DEVICE constexpr RowPlan(const VectorNeeds& work, const RowRoom& room, int64_t pitch, bool hold)
        : needs(work),
          elements(0),
          mostRows(0),
          statisticFloats(0),
          columnFloats(Unit::StrideOf(pitch + kSkew)),
          whole(false)
    {
        needs.reservedTiles = room.kept;
        mostRows = Min(RoundUp(Max(Unit::RowElements(needs, pitch) / pitch, 1), 8), Unit::kMaxRows);
        statisticFloats = RoundUp(mostRows * Unit::Tile::kSpreadPitch, 64);
        needs.reservedBytes =
            (room.keptColumns * columnFloats + (room.statistics + 1) * statisticFloats) * int64_t{sizeof(float)};
        elements = Unit::RowElements(needs, pitch);
        whole = hold && pitch <= elements;
    }
};

} // namespace detail

template <class ArchTag, class Unit, class Op, int kTemporaries>
class Rows {
    using Tile = VectorTile<ArchTag>;
    using Room = detail::RoomOf<Op>;
    static constexpr int kColumnSlots = Room::kValue.keptColumns;

public:
    KUKRI_DEVICE Rows(Unit& unit, const detail::RowPlan<Unit>& plan, int64_t length)
        : unit_(unit), plan_(plan), length_(length)
    {
    }

    /// Turns to other rows. Statistics and kept values of the last ones lapse.
    KUKRI_DEVICE void MoveTo(const detail::Position& at, const detail::Position* next)
    {
        at_ = at;
        next_ = next;
        statistics_ = kept_ = keptColumns_ = 0;
    }

    KUKRI_DEVICE int64_t Length() const { return length_; }

    template <class Node>
    KUKRI_DEVICE RowStatistic<ArchTag> Sum(const Node& node)
    {
        return Reduce<Reduction::Sum>(node, length_);
    }

    template <class Node>
    KUKRI_DEVICE RowStatistic<ArchTag> Max(const Node& node)
    {
        return Reduce<Reduction::Max>(node, length_);
    }

    /// The value in the first column. For arithmetic on statistics, this computes once for each row.
    template <class Node>
    KUKRI_DEVICE RowStatistic<ArchTag> First(const Node& node)
    {
        if constexpr (Node::kNeeds.loadBytes > 0) {
            return Reduce<Reduction::Max>(node, 1);
        } else {
            const Tile room = NewStatistic();
            auto spare = SpareFor<Node>(room);
            spare.first = {spare.first.address, room.rows, room.cols, room.pitch};
            return {detail::Settled<false>(node, detail::NoScope{}, room, spare)};
        }
    }

    /// Each row's element in the column that `columns` names, or else in the nearest one.
    template <class T>
    KUKRI_DEVICE RowStatistic<ArchTag> Pick(const InputArray<T>& values, const InputArray<int32_t>& columns)
    {
        return First(detail::Gathered<T>{values, columns});
    }

    /// The same value, computed only once if there is room to hold it.
    template <class Node>
    KUKRI_DEVICE KeptValue<ArchTag, Node> Keep(const Node& node)
    {
        if (!plan_.whole || kept_ == Room::kValue.kept) return {node, false, {}};
        const int64_t stride = Unit::StrideOf(plan_.elements);
        const Tile tile = Evaluate(node, Whole(at_.region.rows, unit_.Reserved(kept_++ * stride, stride)));
        if (kept_ == 1 && next_ != nullptr) Anticipate(node);
        return {node, true, tile};
    }

    /// For an input with a value for each column, such as a weight: it stays from one group of rows to the next.
    template <class T>
    KUKRI_DEVICE KeptValue<ArchTag, InputArray<T>> KeepColumns(const InputArray<T>& input)
    {
        const Strided<const T> source = input.array.At(at_);
        if (!plan_.whole || source.rowStride != 0 || keptColumns_ == kColumnSlots) return {input, false, {}};
        Columns& slot = columns_[keptColumns_];
        const int64_t offset = ColumnsStart() + keptColumns_++ * plan_.columnFloats + plan_.kSkew;
        if (slot.source != source.data)
            slot = {source.data,
                    unit_.Load(Whole(1, unit_.Reserved(offset, plan_.columnFloats - plan_.kSkew)), source)};
        if (at_.region.rows > 1) slot.tile.pitch = 0;
        return {input, true, slot.tile};
    }

    template <class Node>
    KUKRI_DEVICE auto KeepColumns(const detail::Conditional<Node>& input)
    {
        return When(input.present,
                    input.present ? KeepColumns(input.value) : KeptValue<ArchTag, Node>{input.value, false, {}});
    }

    /// An output with one column takes the first column's value.
    template <class T, class Node>
    KUKRI_DEVICE void Store(const OutputArray<T>& output, const Node& node)
    {
        const int64_t cols = output.array.shape.at[Extents::kCols];
        for (int64_t col = 0; col < cols; col += plan_.elements) {
            const Tile value = Compute(node, col, cols);
            unit_.Store(output.array.At(Columned(col, value.cols)), value);
        }
    }

    template <class T, class Node>
    KUKRI_DEVICE void Store(const detail::Conditional<OutputArray<T>>& output, const Node& node)
    {
        if (output.present) Store(output.value, node);
    }

private:
    struct Columns {
        const __gm__ void* source;
        Tile tile;
    };

    /// The passes fill the vector unit's queue, which would hold back the next rows' load until they are half done.
    template <class T>
    KUKRI_DEVICE void Anticipate(const InputArray<T>& input) const
    {
        unit_.Prefetch(unit_.Result(next_->region.rows, length_), input.array.At(*next_));
    }
    template <class Node>
    KUKRI_DEVICE void Anticipate(const Node& /*node*/) const
    {
    }

    // The reserved memory holds the kept tiles, the kept columns and the statistics.
    KUKRI_DEVICE int64_t ColumnsStart() const { return plan_.needs.reservedTiles * Unit::StrideOf(plan_.elements); }
    KUKRI_DEVICE int64_t StatisticsStart() const
    {
        return ColumnsStart() + (plan_.whole ? kColumnSlots * plan_.columnFloats : 0);
    }

    KUKRI_DEVICE Tile Whole(int64_t rows, const typename Tile::Place& place) const
    {
        return {place, rows, length_, unit_.Result(rows, length_).pitch};
    }

    KUKRI_DEVICE detail::Position Columned(int64_t col, int64_t cols) const
    {
        detail::Position part = at_;
        part.region.col = col;
        part.region.cols = cols;
        return part;
    }

    template <class Node>
    KUKRI_DEVICE auto SpareFor(const Tile& out) const
    {
        static_assert(Node::kNeeds.storeBytes == 0, "Kukri: a pass may run twice, so it cannot Save; use rows.Store");
        return Skip<0, detail::SettledNeeds<Node>().temporaries>(
            unit_.template Spare<kTemporaries>(out.rows, out.cols));
    }

    template <class Node>
    KUKRI_DEVICE Tile Evaluate(const Node& node, const Tile& out) const
    {
        return node.Evaluate(detail::Scope<Unit>{unit_, Columned(0, length_)}, out, SpareFor<Node>(out));
    }

    /// The tile that starts at `col`.
    template <class Node>
    KUKRI_DEVICE Tile Compute(const Node& node, int64_t col, int64_t end) const
    {
        const Tile out = unit_.Result(at_.region.rows, kukri::Min(plan_.elements, end - col));
        return detail::Settled<false>(detail::AsTile(node), detail::Scope<Unit>{unit_, Columned(col, out.cols)}, out,
                                      SpareFor<detail::TileNode<Node>>(out));
    }

    KUKRI_DEVICE Tile StatisticRoom(int index) const
    {
        return {unit_.Reserved(StatisticsStart() + index * plan_.statisticFloats, plan_.statisticFloats),
                at_.region.rows, Tile::kSpreadPitch, Tile::kSpreadPitch};
    }

    KUKRI_DEVICE Tile NewStatistic()
    {
        if (statistics_ == Room::kValue.statistics)
            ThisCore<ArchTag>::Abort("a row-wise operation made more statistics than its kRoom declares");
        return StatisticRoom(++statistics_);
    }

    template <Reduction kOp, class Node>
    KUKRI_DEVICE RowStatistic<ArchTag> Reduce(const Node& node, int64_t cols)
    {
        const Tile total = NewStatistic();
        const Tile part = StatisticRoom(0);
        for (int64_t col = 0; col < cols; col += plan_.elements) {
            const Tile value = Compute(node, col, cols);
            ReduceRows<kOp>(col == 0 ? total : part, value, unit_.template Spare<1>(value.rows, value.cols));
            if (col > 0) detail::Binary<kOp == Reduction::Sum ? BinaryOp::Add : BinaryOp::Max>(total, total, part);
        }
        return {total};
    }

    Unit& unit_;
    const detail::RowPlan<Unit>& plan_;
    const int64_t length_;
    detail::Position at_{};
    const detail::Position* next_ = nullptr;
    int statistics_ = 0, kept_ = 0, keptColumns_ = 0;
    Columns columns_[kColumnSlots + 1] = {};
};

} // namespace kukri
