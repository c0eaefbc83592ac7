// Many products of one shape.
#pragma once

#include "kukri/core/span.hpp"
#include "kukri/gemm/scheduler/plain.hpp"

namespace kukri {

/// A count and three strides, or up to four of each: `{8, m * k, 0, m * n}`. Strides count elements, and one of 0
/// broadcasts an input.
struct Batch {
    Extents shape{}, strideA{}, strideB{}, strideC{};
};

template <class Product>
struct BatchedArguments : Product {
    Batch batch{};
};

namespace detail {

class BatchProducts {
public:
    template <class Params>
    KUKRI_HOST_DEVICE BatchProducts(const Params& params, int64_t /*products*/)
        : shape_(params.shape), batch_(params.batch), count_(batch_.shape.Product())
    {
    }

    KUKRI_HOST_DEVICE int64_t Count() const { return count_; }

    KUKRI_HOST_DEVICE Task operator[](int64_t index) const
    {
        Task task{{0, 0, shape_.m, shape_.n}, 0, shape_.k};
        for (int place = Extents::kCols; index > 0; index /= batch_.shape.at[place--]) {
            const int64_t at = index % batch_.shape.at[place];
            task.outer[place - 2] = at;
            task.offsets.a += at * batch_.strideA.at[place];
            task.offsets.b += at * batch_.strideB.at[place];
            task.offsets.c += at * batch_.strideC.at[place];
        }
        return task;
    }

    KUKRI_HOST_DEVICE Task Next() { return taken_ < count_ ? (*this)[taken_++] : Task{}; }

private:
    GemmShape shape_;
    const Batch& batch_;
    int64_t count_, taken_ = 0;
};

inline Status DescribeBatch(const Batch& batch, CallExtent& extent)
{
    const Extents& shape = batch.shape;
    if (shape.rank > Extents::kRows)
        return Status::Error("the batch has shape ", shape.Text(), "; it may have up to four dimensions");
    const struct {
        const char* name;
        const Extents& strides;
        int64_t& reach;
    } operands[] = {{"A", batch.strideA, extent.reach.a},
                    {"B", batch.strideB, extent.reach.b},
                    {"C", batch.strideC, extent.reach.c}};
    for (const auto& [name, strides, reach] : operands) {
        if (strides.rank != shape.rank)
            return Status::Error("the batch has shape ", shape.Text(), ", but ", name, " has the strides ",
                                 strides.Text());
        double elements = 0, count = 1;
        for (int place = 0; place < Extents::kMaxRank; ++place) {
            if (shape.at[place] < 0 || strides.at[place] < 0)
                return Status::Error("the batch has shape ", shape.Text(), " and ", name, " the strides ",
                                     strides.Text(), "; none may be negative");
            elements += static_cast<double>(strides.at[place]) * static_cast<double>(Max(shape.at[place] - 1, 0));
            count *= static_cast<double>(Max(shape.at[place], 1));
            if (elements + count > Span::kMaxElements) return Status::Error(name, " spans more than 2^56 elements");
            reach += strides.at[place] * Max(shape.at[place] - 1, 0);
        }
    }
    extent.outer = shape;
    extent.cStrides = batch.strideC;
    return {};
}

} // namespace detail

template <class Order = Swizzle<>>
struct Batched : WholeTiles<Order> {
    template <class Product>
    using Arguments = BatchedArguments<Product>;
    using Products = detail::BatchProducts;
    using Tasks = detail::EvenTasks<Products, Order>;

    template <class Params>
    static Status Describe(const Params& params, int64_t /*products*/, detail::CallExtent& extent)
    {
        return detail::DescribeBatch(params.batch, extent);
    }

    template <class Params>
    KUKRI_HOST_DEVICE static int64_t CoresPerProduct(const Params& params, int64_t cores)
    {
        return Max(1, cores / Max(1, params.batch.shape.Product()));
    }

    template <class Params>
    static int64_t BusyCores(const Params& params, const GemmShape& tile, int64_t cores)
    {
        return Min(cores, params.batch.shape.Product() * RowOrder(params.shape, tile).Count());
    }
};

} // namespace kukri
