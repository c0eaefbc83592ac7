// The names and sizes of the host's element types and formats.
#include <algorithm>

#include "kukri/sim/project/operator.hpp"

namespace {

struct TypeFacts {
    ge::DataType type;
    const char *name, *inKernel;
    int bytes;
};

TypeFacts FactsOf(ge::DataType type)
{
    using namespace ge;
    constexpr TypeFacts kTypes[] = {{DT_FLOAT, "FLOAT", "float", 4},      {DT_FLOAT16, "FLOAT16", "half", 2},
                                    {DT_BF16, "BF16", "bfloat16_t", 2},   {DT_DOUBLE, "DOUBLE", "double", 8},
                                    {DT_INT8, "INT8", "int8_t", 1},       {DT_UINT8, "UINT8", "uint8_t", 1},
                                    {DT_INT16, "INT16", "int16_t", 2},    {DT_UINT16, "UINT16", "uint16_t", 2},
                                    {DT_INT32, "INT32", "int32_t", 4},    {DT_UINT32, "UINT32", "uint32_t", 4},
                                    {DT_INT64, "INT64", "int64_t", 8},    {DT_UINT64, "UINT64", "uint64_t", 8},
                                    {DT_BOOL, "BOOL", "bool", 1},         {DT_INT4, "INT4", "int4b_t", -1},
                                    {DT_COMPLEX32, "COMPLEX32", "", 4},   {DT_COMPLEX64, "COMPLEX64", "", 8},
                                    {DT_COMPLEX128, "COMPLEX128", "", 16}};
    const auto* found =
        std::find_if(std::begin(kTypes), std::end(kTypes), [&](const TypeFacts& facts) { return facts.type == type; });
    return found != std::end(kTypes) ? *found : TypeFacts{type, "UNDEFINED", "", -1};
}

} // namespace

int ge::GetSizeByDataType(DataType type) { return FactsOf(type).bytes; }

bool ge::TypeUtils::GetDataTypeLength(DataType type, uint32_t& bytes)
{
    if (FactsOf(type).bytes > 0) bytes = FactsOf(type).bytes;
    return FactsOf(type).bytes > 0;
}

std::string ge::TypeUtils::DataTypeToSerialString(DataType type) { return std::string("DT_") + FactsOf(type).name; }

std::string ge::TypeUtils::FormatToSerialString(Format format)
{
    constexpr std::pair<Format, const char*> kFormats[] = {{FORMAT_NCHW, "NCHW"},
                                                           {FORMAT_NHWC, "NHWC"},
                                                           {FORMAT_ND, "ND"},
                                                           {FORMAT_NC1HWC0, "NC1HWC0"},
                                                           {FORMAT_FRACTAL_Z, "FRACTAL_Z"},
                                                           {FORMAT_FRACTAL_NZ, "FRACTAL_NZ"},
                                                           {FORMAT_NDHWC, "NDHWC"},
                                                           {FORMAT_NCDHW, "NCDHW"},
                                                           {FORMAT_NDC1HWC0, "NDC1HWC0"},
                                                           {FORMAT_HWCN, "HWCN"},
                                                           {FORMAT_NC, "NC"},
                                                           {FORMAT_NCL, "NCL"}};
    for (const auto& [value, name] : kFormats) {
        if (value == format) return name;
    }
    return "RESERVED";
}

std::string_view kukri::sim::KernelTypeName(ge::DataType type) { return FactsOf(type).inKernel; }
