// y = filter * x + bias, as a GEMM whose matrix of windows never exists in memory:
//
//     const kukri::Slide side{/*extent=*/56, /*taps=*/3, /*stride=*/1, /*padding=*/1};
//     kukri::Status status = kukri::Convolution<kukri::Arch::AtlasA2, half>{}({{{batch, in, out, side, side}, x,
//     filter, y}});
#pragma once

#include "kukri/conv/cube_tiling.hpp"
#include "kukri/conv/packed_filter.hpp"
#include "kukri/elementwise/relayout.hpp"
#ifdef KUKRI_ARCH
#include "kukri/conv/cube_conv.hpp"
#endif

namespace kukri {
namespace detail {

template <class T, class Fusion, class Arguments>
struct CubeConvKernel;

} // namespace detail

/// The options are ElementC, for the type of y, and Epilogue.
template <class ArchTag, class T, class... Options>
class Convolution {
    static_assert(!ArchTag::kCoupled, "Kukri: the Ascend 910 has no convolution");
    using Out = typename detail::Pick<ElementC<DefaultOutput<T>>, Options...>::Type;
    using Expression = typename detail::Pick<Epilogue<Product<0>>, Options...>::Type;
    using Fusion = detail::FusionOf<Expression, Matrix<Out>, false, Beside<>>;
    using Device = Runtime<ArchTag>;
    using Keys = detail::KeySet<detail::key::ElementC, detail::key::Epilogue>;
    static constexpr bool kOnCpu = std::is_same_v<ArchTag, Arch::Cpu>;

    static_assert(kIsOneOf<T, half, bfloat16_t, float, int8_t>,
                  "Kukri: a convolution takes half, bfloat16_t, float or int8_t");
    static_assert(Keys::kKnows<Options...> && Keys::kOnceEach<Options...>,
                  "Kukri: the options of Convolution are ElementC and Epilogue, at most once each");
    static_assert(Fusion::kProducts == 1, "Kukri: a convolution has one product, so its epilogue cannot read `up`");

public:
    using Arguments = ConvArguments<T, Out, Expression>;

    static Status CanImplement(const Arguments& args)
    {
        KUKRI_TRY(detail::CheckConvolution(args, kOnCpu));
        const auto [pixels, channels, depth] = args.tiling;
        if constexpr (kOnCpu) {
            if (Min(Min(pixels, channels), depth) >= 0 && Max(Max(pixels, channels), depth) <= INT32_MAX) return {};
            return Status::Error("the tiling has ", pixels, " pixels, ", channels, " channels and a depth of ", depth,
                                 "; each must be 0 to 2^31 - 1");
        } else {
            if (IsEmpty(args)) return {};
            const ConvTiler tiler(WorkOf(args), 1);
            KUKRI_TRY(tiler.CheckShape());
            return pixels == 0 && channels == 0 && depth == 0 ? Status{} : tiler.Check(args.tiling);
        }
    }

    /// Bytes of device memory that a call with these valid arguments needs besides them. They need not be clean.
    static size_t GetWorkspaceSize([[maybe_unused]] const Arguments& args)
    {
        if constexpr (!kOnCpu) {
            if (CanImplement(args).Ok() && !IsEmpty(args)) return Choose(args).workspaceBytes;
        }
        return 0;
    }

    /// On an NPU this only queues the work. A call that needs a workspace and is given none allocates one, and waits.
    Status operator()(const Arguments& args, Stream stream = nullptr) const
    {
        KUKRI_TRY(CanImplement(args));
        if (IsEmpty(args)) return {};
        return detail::WithSettingsChecked([&] {
            if constexpr (kOnCpu) {
                const simd::ConvPlan plan = Kernel::PlanOf(args, detail::AllowedCores(args.cores, Device::CoreCount()));
                return Device::template Launch<Kernel>(plan.Workers(), stream, {args, plan});
            } else {
                const ConvChoice choice = Choose(args);
                return detail::WithWorkspace<ArchTag>(args, choice.workspaceBytes, stream, [&](const Arguments& ready) {
                    return Launch(ready, choice, stream);
                });
            }
        });
    }

private:
    using Kernel = std::conditional_t<kOnCpu, detail::CpuConvKernel<T, Fusion, Arguments>,
                                      detail::CubeConvKernel<T, Fusion, Arguments>>;

    static bool IsEmpty(const Arguments& args) { return args.shape.batch == 0 || args.shape.outChannels == 0; }

    static ConvWork WorkOf(const Arguments& args)
    {
        return {args.shape, sizeof(T), args.filter.packedFor != nullptr, Kernel::HandsOver(args.shape)};
    }

    static ConvChoice Choose(const Arguments& args)
    {
        return ConvTiler(WorkOf(args), static_cast<int>(Max(detail::AllowedCores(args.cores, Device::CoreCount()), 1)))
            .Choose(args.tiling);
    }

    static Status Launch(Arguments args, const ConvChoice& choice, Stream stream)
    {
        const auto place = [start = (uint8_t*)args.workspace.data](int64_t offset) {
            return reinterpret_cast<T*>(start + offset);
        };
        const int vectorCores = 2 * detail::AllowedCores(args.cores, Device::CoreCount());
        if (args.filter.packedFor == nullptr) {
            KUKRI_TRY(detail::PackOnVectorCores<ArchTag>(place(0), (const T*)args.filter.data, args.shape, vectorCores,
                                                         stream));
            args.filter = place(0);
        }
        if (!args.shape.ChannelsLast()) {
            KUKRI_TRY(PutChannelsLast(place(choice.images), (const T*)args.x.data, args.shape, vectorCores, stream));
            args.x = place(choice.images);
        }
        args.workspace = {place(choice.rings), choice.workspaceBytes - choice.rings};
        args.tiling = choice.tiling;
        return Device::template Launch<Kernel, Cores::Mixed>(choice.cores, stream, args);
    }

    static Status PutChannelsLast(T* dst, const T* x, const ConvShape& shape, int cores, Stream stream)
    {
        const int64_t channels = shape.channels, pixels = shape.InPixels();
        if constexpr (sizeof(T) == 1) { // which Relayout does not move
            const Extents all{shape.batch, pixels, channels};
            return Elementwise<ArchTag>{stream, cores}(Output(dst, all), Input(x, all, {channels * pixels, 1, pixels}));
        } else {
            return Relayout<ArchTag>{stream, cores}(InNd(dst, pixels, channels, shape.batch),
                                                    InNchw(x, shape.batch, channels, pixels));
        }
    }
};

} // namespace kukri
