// The Matmul object. The core that calls it computes the product, between two full barriers.
#pragma once

#include "kukri/sim/ascendc/core.hpp"
#include "kukri/sim/ascendc/pipe.hpp"
#include "kukri/sim/high_level/matmul_config.hpp"
#include "kukri/sim/high_level/tiling_structs.hpp"

namespace kukri::sim::matmul {

struct Matrix {
    Operand operand;
    CubeFormat format = CubeFormat::ND;
    bool transposable = false, transposed = false;
};

struct Object {
    Matrix a, b;
    CubeFormat cFormat = CubeFormat::ND;
    bool longRows = false;
    int operandBits = 16;
    bool constantTiling = false, multipleLoads = false, unitFlag = false; ///< these change only its speed

    bool initialized = false;
    TCubeTiling tiling;
    int32_t cPitch = 0;
    Operand bias, scales;
    uint64_t scale = 0;
    bool scaled = false;
    int64_t tile = -1; ///< the one that the last Iterate computed
};

KUKRI_SIM_CALL void Init(Object& object, const TCubeTiling* tiling);
KUKRI_SIM_CALL bool Iterate(Object& object, bool partialSum);
KUKRI_SIM_CALL void GetTile(Object& object, const Operand& c, uint8_t atomic, bool sequential);
KUKRI_SIM_CALL void IterateAll(Object& object, const Operand& c, uint8_t atomic, bool sequential, bool waits);
KUKRI_SIM_CALL void WaitIterateAll(Object& object);

KUKRI_SIM_CALL constexpr const MatmulConfig& ConfigOf(const MatmulConfig& config) { return config; }
KUKRI_SIM_CALL constexpr const MatmulConfig& ConfigOf(const MatmulApiStaticTiling& tiling) { return tiling.cfg; }

/// What is constant takes the place of what the host has planned, if it has.
KUKRI_SIM_CALL void InitConstant(Object& object, const TCubeTiling& constant, const TCubeTiling* planned);

KUKRI_SIM_CALL inline void Register() {}

template <class Matmul>
KUKRI_SIM_CALL void Register(Matmul& object)
{
    if (Matmul::kNeedsNoTiling) object.Init(nullptr);
}

template <class Matmul, class... Rest>
KUKRI_SIM_CALL void Register(Matmul& object, const TCubeTiling* tiling, Rest&&... rest)
{
    if (tiling != nullptr || Matmul::kNeedsNoTiling) object.Init(tiling);
    Register(rest...);
}

} // namespace kukri::sim::matmul

// These tell `kukri cc` which cores the kernel needs.
namespace kukri::sim::cube {
KUKRI_SIM_CALL void OfferMatmul();
}
namespace kukri::sim::vec {
KUKRI_SIM_CALL void RequestMatmul();
}

namespace AscendC {

template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
class Matmul {
    using Operand = kukri::sim::Operand;
    using Result = typename C::T;
    static constexpr bool kConstant = std::is_same_v<std::decay_t<decltype(config)>, MatmulApiStaticTiling>;
    static constexpr MatmulConfig kConfig = kukri::sim::matmul::ConfigOf(config);
    static_assert(Callbacks::kNone, "the virtual NPU's Matmul object takes no callbacks");

public:
    static constexpr bool kNeedsNoTiling = kConstant && kConfig.singleCoreM > 0;

    KUKRI_SIM_CALL Matmul()
    {
        static_assert(A::layout == LayoutMode::NONE && B::layout == LayoutMode::NONE,
                      "the virtual NPU has no batched Matmul");
        self_.a = {{}, A::format, A::isTrans};
        self_.b = {{}, B::format, B::isTrans};
        self_.cFormat = C::format;
        self_.operandBits = SizeOfBits<typename A::T>::value;
        self_.longRows = kConfig.intrinsicsCheck;
        self_.constantTiling = kConstant;
        self_.multipleLoads = kConfig.doMultiDataLoad;
        self_.unitFlag = kConfig.enUnitFlag;
    }

    KUKRI_SIM_CALL void Init(const TCubeTiling* tiling, TPipe* /*pipe*/ = nullptr)
    {
        if constexpr (kConstant) {
            kukri::sim::matmul::InitConstant(self_, config, tiling);
        } else {
            kukri::sim::matmul::Init(self_, tiling);
        }
    }

    template <template <class> class Tensor>
    KUKRI_SIM_CALL void SetTensorA(const Tensor<typename A::T>& tensor, bool isTranspose = false)
    {
        Bind(self_.a, tensor, isTranspose);
    }
    template <template <class> class Tensor>
    KUKRI_SIM_CALL void SetTensorB(const Tensor<typename B::T>& tensor, bool isTranspose = false)
    {
        Bind(self_.b, tensor, isTranspose);
    }
    template <template <class> class Tensor>
    KUKRI_SIM_CALL void SetBias(const Tensor<typename Bias::T>& tensor)
    {
        self_.bias = tensor;
    }
    KUKRI_SIM_CALL void DisableBias() { self_.bias = {}; }
    KUKRI_SIM_CALL void ClearBias() { DisableBias(); }

    KUKRI_SIM_CALL void SetTail(int m = -1, int n = -1, int k = -1)
    {
        if (m != -1) self_.tiling.singleCoreM = m;
        if (n != -1) self_.tiling.singleCoreN = n;
        if (k != -1) self_.tiling.singleCoreK = k;
        self_.tile = -1;
    }
    KUKRI_SIM_CALL void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
    KUKRI_SIM_CALL void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
    KUKRI_SIM_CALL void SetOrgShape(int m, int n, int ka, int kb, int kc = 0)
    {
        self_.tiling.M = m;
        self_.tiling.N = n;
        self_.tiling.Ka = ka;
        self_.tiling.Kb = kb;
        self_.cPitch = kc;
    }

    KUKRI_SIM_CALL void SetQuantScalar(uint64_t word)
    {
        self_.scale = word;
        self_.scales = {};
        self_.scaled = true;
    }
    KUKRI_SIM_CALL void SetQuantVector(const GlobalTensor<uint64_t>& words)
    {
        self_.scales = words;
        self_.scaled = true;
    }

    /// Without `sync`, one Iterate starts every tile, and each GetTensorC takes the next.
    template <bool sync = true>
    KUKRI_SIM_CALL bool Iterate(bool enPartialSum = false)
    {
        if (sync) return kukri::sim::matmul::Iterate(self_, enPartialSum);
        const bool starts = !streaming_;
        if (starts) kukri::sim::matmul::Iterate(self_, enPartialSum);
        streaming_ = starts || !fetched_ || kukri::sim::matmul::Iterate(self_, enPartialSum);
        fetched_ = false;
        return streaming_;
    }

    template <bool sync = true, template <class> class Tensor>
    KUKRI_SIM_CALL void GetTensorC(const Tensor<Result>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false)
    {
        if (streaming_ && fetched_) kukri::sim::matmul::Iterate(self_, false);
        fetched_ = true;
        kukri::sim::matmul::GetTile(self_, c, enAtomic, enSequentialWrite);
    }

    template <bool sync = true, template <class> class Tensor>
    KUKRI_SIM_CALL void IterateAll(const Tensor<Result>& c, uint8_t enAtomic = 0, bool enSequentialWrite = false,
                                   bool /*waitIterateAll*/ = false, bool fakeMsg = false)
    {
        if (!fakeMsg) kukri::sim::matmul::IterateAll(self_, c, enAtomic, enSequentialWrite, sync);
    }

    KUKRI_SIM_CALL void End()
    {
        self_.tile = -1;
        streaming_ = false;
    }

    KUKRI_SIM_CALL void WaitIterateAll() { kukri::sim::matmul::WaitIterateAll(self_); }

    // A product is staged nowhere.
    template <class... Where>
    KUKRI_SIM_CALL void SetWorkspace(const Where&... /*staging*/)
    {
    }
    KUKRI_SIM_CALL void SetLocalWorkspace(const LocalTensor<uint8_t>& /*staging*/) {}
    KUKRI_SIM_CALL void SetSubBlockIdx(uint8_t /*index*/) {}

private:
    KUKRI_SIM_CALL void Bind(kukri::sim::matmul::Matrix& matrix, const Operand& operand, bool transposed)
    {
        matrix.operand = operand;
        matrix.transposed = transposed;
        End();
    }

    kukri::sim::matmul::Object self_;
    bool streaming_ = false, fetched_ = false;
};

template <class A, class B, class C, class Bias = C, const auto& config = CFG_NORM,
          class Callbacks = MatmulCallBackFunc<>>
using MatmulImpl = Matmul<A, B, C, Bias, config, Callbacks>;

} // namespace AscendC

// ASCENDC_CUBE_ONLY may be defined after this header, so it is looked at where the objects are registered.
#define KUKRI_SIM_SPELL(...) #__VA_ARGS__
#define KUKRI_SIM_IS_DEFINED(macro) (sizeof(KUKRI_SIM_SPELL(macro)) != sizeof(#macro))

#define REGIST_MATMUL_OBJ(pipe, workspace, ...)              \
    static_cast<void>(pipe);                                 \
    if ASCEND_IS_AIC                                         \
        ::kukri::sim::cube::OfferMatmul();                   \
    if constexpr (KUKRI_SIM_IS_DEFINED(ASCENDC_CUBE_ONLY)) { \
        if ASCEND_IS_AIV                                     \
            return ::kukri::sim::cube::OfferMatmul();        \
    } else {                                                 \
        if ASCEND_IS_AIC                                     \
            return;                                          \
        ::kukri::sim::vec::RequestMatmul();                  \
    }                                                        \
    ::kukri::sim::matmul::Register(__VA_ARGS__)
