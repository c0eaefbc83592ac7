// The host's view of the arrays in an expression: it checks them, and simplifies their dimensions.
#pragma once

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>
#include <vector>

#include "kukri/core/span.hpp"
#include "kukri/epilogue/arrays.hpp"

namespace kukri::detail {

/// Inputs and outputs are each numbered from 1, in the order in which they are written.
class ArrayList {
public:
    struct Entry {
        uintptr_t data;
        int64_t elementBytes;
        const Extents& shape;
        Extents& strides;
        bool isOutput;
        std::string name;

        /// The dimension with the largest stride makes the lines.
        Span Covered() const
        {
            int64_t lowest = 0, length = 1, lines = 1, pitch = 0;
            for (int place = 0; place < Extents::kMaxRank; ++place) {
                const int64_t stride = std::abs(strides.at[place]);
                lowest += std::min<int64_t>(strides.at[place], 0) * (shape.at[place] - 1);
                length += stride * (shape.at[place] - 1);
                if (stride > pitch) std::tie(pitch, lines) = std::pair(stride, shape.at[place]);
            }
            const int64_t line = length - pitch * (lines - 1);
            if (line > pitch) lines = 1;
            return {name,
                    data + lowest * elementBytes,
                    elementBytes,
                    shape.Product() == 0 ? 0 : lines,
                    lines == 1 ? length : line,
                    pitch};
        }
    };

    template <class T>
    void operator()(Array<T>& array)
    {
        constexpr bool kOutput = !std::is_const_v<T>;
        const int number = ++(kOutput ? outputs_ : inputs_);
        entries_.push_back({reinterpret_cast<uintptr_t>(array.data), sizeof(T), array.shape, array.strides, kOutput,
                            (kOutput ? "output " : "input ") + std::to_string(number)});
    }

    std::vector<Entry>& Entries() { return entries_; }

    /// The shape to which all the arrays broadcast, if they do.
    Extents CommonShape() const
    {
        Extents common;
        for (const Entry& entry : entries_) {
            common.rank = std::max(common.rank, entry.shape.rank);
            for (int place = 0; place < Extents::kMaxRank; ++place)
                common.at[place] = common.at[place] == 1 ? entry.shape.at[place] : common.at[place];
        }
        return common;
    }

    /// Inputs must broadcast to `shape`. Outputs must have it or, with `perRow`, may have one column.
    Status Check(const Extents& shape, bool perRow = false) const
    {
        for (const Entry& entry : entries_) KUKRI_TRY(CheckSize(entry.name, entry.shape, entry.strides));
        KUKRI_TRY(CheckSize("the whole problem", shape, DenseStrides(shape)));
        for (const Entry& entry : entries_) {
            for (int place = 0; place < Extents::kMaxRank; ++place) {
                const bool stretches = !entry.isOutput || (perRow && place == Extents::kCols);
                if (entry.shape.at[place] == shape.at[place] || (stretches && entry.shape.at[place] == 1)) continue;
                return Status::Error(entry.name, " has shape ", entry.shape.Text(),
                                     entry.isOutput ? ", but the result has " : ", which does not broadcast to ",
                                     shape.Text());
            }
        }
        return CheckMemory();
    }

    /// For arrays whose shapes need not agree.
    Status CheckEach() const
    {
        for (const Entry& entry : entries_) KUKRI_TRY(CheckSize(entry.name, entry.shape, entry.strides));
        return CheckMemory();
    }

    /// Joins the dimensions that every array steps through evenly, so that tiles are long, and puts the longest of the
    /// others where a tile's rows are. Returns the new shape. With `keepRows`, the last dimension stays as it is.
    Extents Simplify(Extents shape, bool keepRows)
    {
        int to = Extents::kCols;
        for (int from = to - 1; from >= 0; --from) {
            if (shape.at[from] == 1) continue;
            const bool joins = std::all_of(entries_.begin(), entries_.end(), [&](const Entry& entry) {
                const bool unit = !entry.isOutput || entry.strides.at[from] == 1 || to != Extents::kCols;
                return shape.at[to] == 1 ? unit : entry.strides.at[from] == entry.strides.at[to] * shape.at[to];
            });
            if (!joins || (keepRows && to == Extents::kCols)) --to;
            if (to == from) continue;
            if (shape.at[to] == 1) {
                Swap(shape, to, from);
            } else {
                shape.at[to] *= std::exchange(shape.at[from], 1);
            }
        }
        Swap(shape, Extents::kRows, std::max_element(shape.at, shape.at + Extents::kCols) - shape.at);
        return shape;
    }

    /// Whether an input's neighbouring columns lie apart in memory.
    bool IsScattered() const
    {
        return std::any_of(entries_.begin(), entries_.end(),
                           [](const Entry& entry) { return std::abs(entry.strides.at[Extents::kCols]) > 1; });
    }

    int64_t OutputBytes() const
    {
        int64_t bytes = 0;
        for (const Entry& entry : entries_) bytes += entry.isOutput ? entry.shape.Product() * entry.elementBytes : 0;
        return bytes;
    }

private:
    static Status CheckSize(const std::string& name, const Extents& shape, const Extents& strides)
    {
        if (strides.rank != shape.rank)
            return Status::Error(name, " has ", shape.rank, " extents, but ", strides.rank, " strides");
        double elements = 1;
        double reach = 0;
        for (int place = 0; place < Extents::kMaxRank; ++place) {
            if (shape.at[place] < 0)
                return Status::Error(name, " has shape ", shape.Text(), "; no extent may be negative");
            elements *= static_cast<double>(Max(shape.at[place], 1));
            reach +=
                std::abs(static_cast<double>(strides.at[place])) * static_cast<double>(Max(shape.at[place] - 1, 0));
        }
        return std::max(elements, reach) <= Span::kMaxElements ? Status{}
                                                               : Status::Error(name, " spans more than 2^56 elements");
    }

    Status CheckMemory() const
    {
        for (const Entry& entry : entries_) {
            if (entry.shape.Product() > 0 && entry.data == 0) return Status::Error(entry.name, " is null");
            KUKRI_TRY(entry.Covered().Check());
        }
        for (const Entry& entry : entries_) {
            if (entry.isOutput && entry.shape.Product() > 0) KUKRI_TRY(CheckOutput(entry));
        }
        return {};
    }

    Status CheckOutput(const Entry& output) const
    {
        const Extents& strides = output.strides;
        if (output.shape.at[Extents::kCols] > 1 && strides.at[Extents::kCols] != 1)
            return Status::Error(output.name, "'s last stride is ", strides.at[Extents::kCols], "; it must be 1");
        // Each stride must clear all that the smaller ones reach.
        for (int place = 0; place < Extents::kMaxRank; ++place) {
            int64_t reach = 0;
            for (int other = 0; other < Extents::kMaxRank; ++other) {
                if (other != place && std::abs(strides.at[other]) <= std::abs(strides.at[place]))
                    reach += std::abs(strides.at[other]) * (output.shape.at[other] - 1);
            }
            if (output.shape.at[place] > 1 && std::abs(strides.at[place]) <= reach)
                return Status::Error(output.name, " overlaps itself: its shape is ", output.shape.Text(),
                                     " and its strides ", strides.Text());
        }
        for (const Entry& other : entries_) {
            const bool inPlace = outputs_ == 1 && other.data == output.data &&
                                 other.elementBytes == output.elementBytes &&
                                 std::equal(strides.at, std::end(strides.at), other.strides.at);
            if (&other != &output && !inPlace) KUKRI_TRY(other.Covered().CheckAgainst(output.Covered()));
        }
        return {};
    }

    void Swap(Extents& shape, int a, int b)
    {
        std::swap(shape.at[a], shape.at[b]);
        for (const Entry& entry : entries_) std::swap(entry.strides.at[a], entry.strides.at[b]);
    }

    std::vector<Entry> entries_;
    int inputs_ = 0, outputs_ = 0;
};

} // namespace kukri::detail
