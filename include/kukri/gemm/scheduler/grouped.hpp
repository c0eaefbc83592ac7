// Products that share out M or K by a list, which only the device reads.
#pragma once

#include "kukri/arch/runtime.hpp"
#include "kukri/core/span.hpp"
#include "kukri/gemm/scheduler/plain.hpp"

namespace kukri {

/// `count` values of int32_t or int64_t in device memory. Without a list, everything is one group.
struct GroupList {
    enum Kind : uint8_t {
        Sizes, ///< such as 3, 0, 5
        Ends,  ///< the same groups as 3, 3, 8
    };

    KUKRI_HOST_DEVICE GroupList() {}
    template <class U>
    KUKRI_HOST_DEVICE GroupList(U* values, int64_t groupCount, Kind listKind = Sizes)
        : data((const __gm__ uint8_t*)values), count(groupCount), valueBytes(sizeof(U)), kind(listKind)
    {
        static_assert(sizeof(U) == 4 || sizeof(U) == 8, "Kukri: a group list holds int32_t or int64_t");
    }

    KUKRI_HOST_DEVICE int64_t operator[](int64_t group) const
    {
        return valueBytes == 8 ? ((const __gm__ int64_t*)data)[group] : ((const __gm__ int32_t*)data)[group];
    }

    const __gm__ uint8_t* data = nullptr;
    int64_t count = 1;
    int valueBytes = 0;
    Kind kind = Sizes;
};

template <class Product>
struct GroupedArguments : Product {
    GroupList groups{};
};

namespace detail {

/// Groups of M each have a B, and groups of K a C. Those matrices lie one after another, as do the rows of bias.
template <bool kByM, class Params>
KUKRI_HOST_DEVICE Task::Offsets GroupStrides(const Params& params, int64_t products)
{
    return {0, kByM ? LinesOf(params.MatrixB(products).layout).Size() : 0,
            kByM ? 0 : LinesOf(params.MatrixC().layout).Size(), products * params.shape.n};
}

template <class ArchTag, bool kByM>
class GroupProducts {
public:
    template <class Params>
    KUKRI_DEVICE GroupProducts(const Params& params, int64_t products)
        : shape_(params.shape), groups_(params.groups), strides_(GroupStrides<kByM>(params, products))
    {
    }

    /// An empty group of M is skipped, and one of K gives zeros.
    KUKRI_DEVICE Task Next()
    {
        const int64_t extent = kByM ? shape_.m : shape_.k;
        while (group_ < groups_.count) {
            const int64_t group = group_++;
            const int64_t start = end_;
            end_ += SizeOf(group, extent);
            if (kByM && end_ == start) continue;
            Task task = kByM ? Task{{start, 0, end_ - start, shape_.n}, 0, shape_.k}
                             : Task{{0, 0, shape_.m, shape_.n}, start, end_ - start};
            task.offsets = {0, group * strides_.b, group * strides_.c, group * strides_.bias};
            task.outer[Extents::kRows - 1] = group;
            return task;
        }
        Task rest{{end_, 0, kByM ? extent - end_ : 0, shape_.n}};
        rest.blank = true;
        end_ = extent;
        return rest;
    }

private:
    KUKRI_DEVICE int64_t SizeOf(int64_t group, int64_t extent) const
    {
        if (groups_.data == nullptr) return extent;
        const int64_t value = groups_[group];
        const int64_t start = groups_.kind == GroupList::Ends ? end_ : 0;
        if (value < start) ThisCore<ArchTag>::Abort("the group list has a group of negative size");
        if (value - start > extent - end_)
            ThisCore<ArchTag>::Abort(kByM ? "the group sizes add up to more than M"
                                          : "the group sizes add up to more than K");
        return value - start;
    }

    GemmShape shape_;
    const GroupList& groups_;
    Task::Offsets strides_;
    int64_t group_ = 0, end_ = 0;
};

/// A core's share of the tiles of products of any shapes. The turns go on from one product to the next.
template <class Products, class Order>
class UnevenTasks {
public:
    template <class Params>
    KUKRI_DEVICE UnevenTasks(const Params& params, const Dealing& dealing)
        : products_(params, dealing.products), tiling_(params.tiling), dealing_(dealing), next_(dealing.core)
    {
    }

    KUKRI_DEVICE Task Next()
    {
        while (next_ >= tiles_) {
            next_ -= tiles_;
            tiles_ = 0;
            product_ = products_.Next();
            if (!product_) return {};
            tiles_ = OrderOfProduct().Count();
        }
        const Task task = product_.Part(OrderOfProduct()[dealing_.inRuns ? PlaceInRun() : next_]);
        next_ += dealing_.cores;
        return task;
    }

private:
    /// The core has as many of the product's tiles as by turns, but side by side.
    KUKRI_DEVICE int64_t PlaceInRun() const
    {
        const int64_t cores = dealing_.cores, turn = next_ % cores;
        return turn * (tiles_ / cores) + Min(turn, tiles_ % cores) + next_ / cores;
    }

    KUKRI_DEVICE Order OrderOfProduct() const
    {
        return MakeOrder<Order>({product_.tile.rows, product_.tile.cols, product_.depth}, dealing_.tile, tiling_);
    }

    Products products_;
    const Tiling& tiling_;
    Dealing dealing_;
    Task product_;
    int64_t next_, tiles_ = 0;
};

template <bool kByM, class Order>
struct Grouped : WholeTiles<Order> {
    template <class Product>
    using Arguments = GroupedArguments<Product>;
    using Products = GroupProducts<Arch::Cpu, kByM>;
    using Tasks = UnevenTasks<GroupProducts<Arch::Target, kByM>, Order>;

    template <class Params>
    static Status Describe(const Params& params, int64_t products, CallExtent& extent)
    {
        const GroupList& groups = params.groups;
        if (groups.count < 0) return Status::Error("the group list has ", groups.count, " groups");
        if (groups.data != nullptr || groups.count != 1)
            KUKRI_TRY(Span("the group list", reinterpret_cast<uintptr_t>(groups.data), Max(groups.valueBytes, 1), 1,
                           groups.count, 0)
                          .Check());
        const Task::Offsets strides = GroupStrides<kByM>(params, products);
        const int64_t last = Max(groups.count - 1, 0);
        if (Max(Max(strides.b, strides.c), strides.bias) > Span::kMaxElements / Max(last, 1))
            return Status::Error("the groups span more than 2^56 elements");
        extent = {groups.count, strides.c, {0, last * strides.b, last * strides.c, last * strides.bias}, kByM};
        return {};
    }

    template <class Params>
    KUKRI_HOST_DEVICE static int64_t CoresPerProduct(const Params& params, int64_t cores)
    {
        return Max(1, cores / Max(1, params.groups.count));
    }

    template <class Params>
    static int64_t BusyCores(const Params& params, const GemmShape& tile, int64_t cores)
    {
        const int64_t tiles = RowOrder(params.shape, tile).Count();
        const int64_t across = CeilDiv(params.shape.n, tile.n);
        return Min(cores, kByM ? tiles + Max(params.groups.count - 1, 0) * across : tiles * params.groups.count);
    }
};

} // namespace detail

/// A mixture of experts: A is M x K, B is G x K x N and C is M x N. Rows after the last group become 0.
template <class Order = Swizzle<>>
struct GroupedByM : detail::Grouped<true, Order> {
};

/// Its weights' gradient: A is M x K, B is K x N and C is G x M x N.
template <class Order = Swizzle<>>
struct GroupedByK : detail::Grouped<false, Order> {
};

} // namespace kukri
