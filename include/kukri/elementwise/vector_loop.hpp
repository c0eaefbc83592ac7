// A skeleton for kernels in Ascend C's Init and Process style. It shares the work between cores, cuts it into tiles
// with their tails, converts to and from float, and double-buffers. The author writes `Compute`:
//
//     struct KernelAdd : kukri::VectorLoop<KernelAdd, Arch, half, half, half> {
//         KUKRI_DEVICE void Compute(const Tile& z, const Tile& x, const Tile& y) const { Add(z, x, y); }
//     };
//
//     KernelAdd op;
//     op.Init(length, z, x, y);
//     op.Process();
#pragma once

#include "kukri/elementwise/elementwise.hpp"

namespace kukri {

/// `Body` derives from this, and meets the contract of a custom operation. `Out` and `In` are the element types.
template <class Body, class ArchTag, class Out, class... In>
class VectorLoop {
public:
    using Tile = VectorTile<ArchTag>;

    /// Takes typed pointers, or a kernel's GM_ADDR.
    template <class OutBytes, class... InBytes>
    KUKRI_HOST_DEVICE void Init(int64_t length, OutBytes* out, InBytes*... in)
    {
        static_assert(sizeof...(InBytes) == sizeof...(In), "Kukri: Init takes the length, the output and each input");
        length_ = length;
        out_ = Output((__gm__ Out*)out, {length});
        in_ = detail::MakePack(Input((const __gm__ In*)in, {length})...);
    }

    /// In a kernel: computes this core's share.
    KUKRI_DEVICE void Process() const
    {
        const auto expression = Expression();
        ElementwiseKernel<ArchTag, std::remove_const_t<decltype(expression)>>{}({expression, {length_}});
    }

    /// On the host: checks the arrays, and launches a kernel that calls `Process`.
    Status Launch(Stream stream = nullptr, int cores = 0) const
    {
        return Elementwise<ArchTag>{stream, cores}(out_, Expression().value);
    }

private:
    KUKRI_HOST_DEVICE auto Expression() const
    {
        using Op = detail::OwnTiles<Body>;
        if constexpr (detail::kTakesTiles<Body, ArchTag, In...>) {
            return Save(out_, detail::Call<Op, InputArray<In>...>{Op{{}, static_cast<const Body&>(*this)}, in_});
        } else {
            return Save(out_, detail::Refuse<CustomOperationRefused<Body, sizeof...(In)>>());
        }
    }

    int64_t length_ = 0;
    OutputArray<Out> out_{};
    detail::Pack<InputArray<In>...> in_{};
};

} // namespace kukri
