#include "text.hpp"

namespace kukri::sim {

std::ostream& operator<<(std::ostream& out, Memory memory)
{
    constexpr const char* kNames[] = {
        "GM", "UB", "L1", "L0A", "L0B", "L0C", "BT", "FB", "no memory (the tensor is unbound)"};
    return out << kNames[static_cast<int>(memory)];
}

std::ostream& operator<<(std::ostream& out, Type type)
{
    constexpr const char* kNames[] = {"int4b_t",      "int8_t",       "uint8_t",      "int16_t",    "uint16_t",
                                      "int32_t",      "uint32_t",     "int64_t",      "uint64_t",   "half",
                                      "bfloat16_t",   "float",        "fp8_e4m3fn_t", "fp8_e5m2_t", "fp8_e8m0_t",
                                      "fp4x2_e2m1_t", "fp4x2_e1m2_t", "this type"};
    return out << kNames[static_cast<int>(type)];
}

std::ostream& operator<<(std::ostream& out, const CoreId& core)
{
    if (core.coupled) return out << "the core of block " << core.block;
    if (core.cube) return out << "the cube core of block " << core.block;
    return out << "vector core " << int{core.subBlock} << " of block " << core.block;
}

const char* NameOf(pipe_t pipe)
{
    constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "ALL", "FIX"};
    return kNames[pipe];
}

} // namespace kukri::sim
