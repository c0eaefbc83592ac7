// Plans the Matmul object's work. The vendor's search is unpublished; this one gives a legal tiling, and prefers even
// shares. A setter returns 0, or -1 if it refuses.
#pragma once

#include "kukri/sim/host/tiling_classes.hpp"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

// clang-format off
enum class TPosition : int32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM = VECCALC, SPM, SHM = SPM, TSCM, MAX };
enum class DataType : int32_t {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_BFLOAT16 = 33,
};
// clang-format on
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class DequantType : int32_t { SCALAR, TENSOR };

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion = platform_ascendc::SocVersion::ASCEND910B;
    uint64_t l1Size = 0, l0CSize = 0, ubSize = 0, l0ASize = 0, l0BSize = 0;
};

/// For one core.
class MatmulApiTiling {
public:
    MatmulApiTiling() = default;
    explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC& /*platform*/) {}
    explicit MatmulApiTiling(const PlatformInfo& platform) { SetBufferSpace(platform.l1Size, platform.l0CSize); }

    int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool isTrans = false);
    int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool isTrans = false)
    {
        return SetAType(position, format, type, isTrans);
    }
    int32_t SetCType(TPosition /*position*/, CubeFormat /*format*/, DataType /*type*/) { return 0; }
    int32_t SetBiasType(TPosition /*position*/, CubeFormat /*format*/, DataType /*type*/) { return 0; }
    int32_t SetDequantType(DequantType /*type*/) { return 0; }

    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb);
    int32_t SetShape(int32_t m, int32_t n, int32_t k);
    int32_t EnableBias(bool enable = false);
    int32_t SetBias(bool enable = false) { return EnableBias(enable); }
    int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1);
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0C = -1, int32_t ub = -1, int32_t biasTable = -1);
    int32_t SetTraverse(MatrixTraverse order);

    /// Returns -1, and prints why, if there is no tiling.
    template <class Tiling>
    int64_t GetTiling(Tiling& tiling)
    {
        if (!Plan()) return -1;
        kukri::sim::Assign(tiling, result_);
        return 0;
    }

    int32_t GetBaseM() const { return result_.baseM; }
    int32_t GetBaseN() const { return result_.baseN; }
    int32_t GetBaseK() const { return result_.baseK; }

protected:
    struct Extents {
        int64_t m = -1, n = -1, k = -1;
    };

    Extents share_, cores_;
    int32_t coreLimit_ = 1;
    bool splitsDepth_ = false;
    AscendC::tiling::TCubeTiling result_;

private:
    bool Plan();
    Extents ChooseShare(const Extents& work) const;

    Extents work_, tile_;
    int32_t operandBits_ = 16, l1Bytes_ = -1, l0cBytes_ = -1;
};

class MultiCoreMatmulTiling : public MatmulApiTiling {
public:
    using MatmulApiTiling::MatmulApiTiling;

    int32_t SetDim(int32_t cores);
    int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1);
    void EnableMultiCoreSplitK(bool enable) { splitsDepth_ = enable; }
    int32_t GetCoreNum(int32_t& cores, int32_t& alongM, int32_t& alongN) const;
    int32_t GetSingleShape(int32_t& m, int32_t& n, int32_t& k) const;
};

} // namespace matmul_tiling
