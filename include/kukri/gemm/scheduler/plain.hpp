// What a schedule is, and the ones for a single product in which each tile stays on one core. A schedule has
//
//     Arguments<Product>   the arguments, with what it adds to them
//     Products             the call's products, each as one `Task`: `Next()` returns them, and then an empty one
//     Tasks                one cube core's tiles, in the same way. A CPU cuts the products up itself
//     Describe             on the host: checks what it added, and says how far the call reaches beyond one product
#pragma once

#include "kukri/core/status.hpp"
#include "kukri/gemm/options.hpp"
#include "kukri/gemm/scheduler/swizzle.hpp"
#include "kukri/gemm/task.hpp"

namespace kukri {
namespace detail {

class OneProduct {
public:
    template <class Params>
    KUKRI_HOST_DEVICE OneProduct(const Params& params, int64_t /*products*/) : shape_(params.shape)
    {
    }

    KUKRI_HOST_DEVICE static int64_t Count() { return 1; }
    KUKRI_HOST_DEVICE Task operator[](int64_t /*index*/) const { return {{0, 0, shape_.m, shape_.n}, 0, shape_.k}; }
    KUKRI_HOST_DEVICE Task Next() { return taken_++ == 0 ? (*this)[0] : Task{}; }

private:
    GemmShape shape_;
    int taken_ = 0;
};

/// A core's share of the tiles of products that all have one shape.
template <class Products, class Order>
class EvenTasks {
public:
    template <class Params>
    KUKRI_DEVICE EvenTasks(const Params& params, const Dealing& dealing)
        : products_(params, dealing.products),
          order_(MakeOrder<Order>(params.shape, dealing.tile, params.tiling)),
          next_(dealing.core),
          end_(products_.Count() * order_.Count()),
          step_(dealing.cores)
    {
        if (!dealing.inRuns) return;
        next_ = end_ * dealing.core / dealing.cores;
        end_ = end_ * (dealing.core + 1) / dealing.cores;
        step_ = 1;
    }

    KUKRI_DEVICE Task Next()
    {
        if (next_ >= end_) return {};
        const int64_t product = next_ < order_.Count() ? 0 : next_ / order_.Count();
        const Task task = products_[product].Part(order_[next_ - product * order_.Count()]);
        next_ += step_;
        return task;
    }

private:
    Products products_;
    Order order_;
    int64_t next_, end_, step_;
};

/// A call as the host's checks see it.
struct CallExtent {
    Extents outer{};       ///< the dimensions that the epilogue's arrays may have before C's two
    Extents cStrides{};    ///< of C in those
    Task::Offsets reach{}; ///< the largest offsets
    bool sharesC = false;  ///< the products write parts of one matrix
};

} // namespace detail

/// The schedule that a bare order stands for.
template <class OrderType = Swizzle<>>
struct WholeTiles {
    using Order = OrderType;
    using DefaultLoop = MainLoop<>;
    template <class Product>
    using Arguments = Product;
    using Products = detail::OneProduct;
    using Tasks = detail::EvenTasks<Products, Order>;
    static constexpr bool kSplitsK = false;
    static constexpr bool kOnVectorCores = false;

    template <class Params>
    static Status Describe(const Params& /*params*/, int64_t /*products*/, detail::CallExtent& /*extent*/)
    {
        return {};
    }

    /// How many cores one product's tiles should be small enough to fill.
    template <class Params>
    KUKRI_HOST_DEVICE static int64_t CoresPerProduct(const Params& /*params*/, int64_t cores)
    {
        return cores;
    }

    /// How many of `cores` may have work.
    template <class Params>
    static int64_t BusyCores(const Params& params, const GemmShape& tile, int64_t cores)
    {
        return Min(cores, RowOrder(params.shape, tile).Count());
    }
};

/// For a product with about one tile for each core and one step of K, where scalar code takes much of the time: no
/// swizzle, no second buffers to prime, and no looking ahead.
struct SmallShape : WholeTiles<RowOrder> {
    using DefaultLoop = MainLoop<L1Stages<1>, Preload<false>, ShuffleK<false>>;
};

/// One row of A against B on the vector cores alone, which then also apply the epilogue with no hand-off.
struct Gemv : WholeTiles<RowOrder> {
    static constexpr bool kOnVectorCores = true;

    template <class Params>
    static Status Describe(const Params& params, int64_t /*products*/, detail::CallExtent& /*extent*/)
    {
        return params.shape.m <= 1 ? Status{} : Status::Error("M is ", params.shape.m, "; Gemv takes one row");
    }
};

namespace detail {

template <class OrderOrSchedule, class = void>
struct AsSchedule {
    using Type = WholeTiles<OrderOrSchedule>;
};
template <class Schedule>
struct AsSchedule<Schedule, std::void_t<typename Schedule::Tasks>> {
    using Type = Schedule;
};

} // namespace detail
} // namespace kukri
