// matmul's instantiations: one description, compiled for each architecture.
#include "kukri/gemm/gemm.hpp"
#include "matmul/matmul.hpp"

namespace kukri::ops {
namespace {

template <bool kColumnMajor>
using Layout = std::conditional_t<kColumnMajor, ColumnMajor, RowMajor>;

template <uint64_t kKey>
Status Launch(const KernelCall& call)
{
    constexpr MatmulKey kChoice = MatmulKey::Decode(kKey);
    using In = typename std::tuple_element_t<kChoice.types, MatmulTypes>::first_type;
    using Out = typename std::tuple_element_t<kChoice.types, MatmulTypes>::second_type;
    using Matmul = Gemm<Arch::Target, In, ElementC<Out>, Bias<Accumulator<In>>, LayoutA<Layout<kChoice.aColumnMajor>>,
                        LayoutB<Layout<kChoice.bColumnMajor>>>;

    const auto& tiling = *static_cast<const MatmulTiling*>(call.tilingData);
    typename Matmul::Arguments args{tiling.shape,
                                    {static_cast<const In*>(call.inputs[0]), tiling.lda},
                                    {static_cast<const In*>(call.inputs[1]), tiling.ldb},
                                    static_cast<Out*>(call.outputs[0]),
                                    static_cast<const Accumulator<In>*>(call.inputs[2])};
    args.cores = call.cores;
    return Matmul{}(args);
}

template <uint64_t... kKeys>
Status Dispatch(const KernelCall& call, std::integer_sequence<uint64_t, kKeys...> /*keys*/)
{
    constexpr Status (*kLaunchers[])(const KernelCall&) = {Launch<kKeys>...};
    if (call.tilingKey >= MatmulKey::kCount) return Status::Error("matmul has no tiling key ", call.tilingKey);
    return kLaunchers[call.tilingKey](call);
}

} // namespace

Status LaunchMatmul(const KernelCall& call)
{
    return Dispatch(call, std::make_integer_sequence<uint64_t, MatmulKey::kCount>{});
}

} // namespace kukri::ops
