// The element types, formats and status codes of an operator project's host side.
#pragma once

#include <cstdint>
#include <string>

namespace ge {

// clang-format off
enum DataType {
    DT_FLOAT, DT_FLOAT16, DT_INT8, DT_INT32, DT_UINT8, DT_INT16 = 6, DT_UINT16, DT_UINT32, DT_INT64, DT_UINT64,
    DT_DOUBLE, DT_BOOL, DT_STRING, DT_COMPLEX64 = 16, DT_COMPLEX128, DT_BF16 = 27, DT_UNDEFINED, DT_INT4, DT_UINT1,
    DT_INT2, DT_UINT2, DT_COMPLEX32, DT_HIFLOAT8, DT_FLOAT8_E5M2, DT_FLOAT8_E4M3FN, DT_MAX = 255,
};

enum Format {
    FORMAT_NCHW, FORMAT_NHWC, FORMAT_ND, FORMAT_NC1HWC0, FORMAT_FRACTAL_Z, FORMAT_HWCN = 16, FORMAT_NDHWC = 27,
    FORMAT_FRACTAL_NZ = 29, FORMAT_NCDHW, FORMAT_NDC1HWC0 = 32, FORMAT_NC = 35, FORMAT_NCL = 47,
};
// clang-format on

using graphStatus = uint32_t;
constexpr graphStatus GRAPH_SUCCESS = 0, GRAPH_FAILED = 0xFFFFFFFF, GRAPH_PARAM_INVALID = 50331649;
constexpr int64_t UNKNOWN_DIM = -1, UNKNOWN_DIM_NUM = -2;

/// In bytes, or -1 for a type that has no whole number of them.
int GetSizeByDataType(DataType type);
constexpr int32_t GetPrimaryFormat(int32_t format) { return format & 0xFF; }

struct TypeUtils {
    static bool GetDataTypeLength(DataType type, uint32_t& bytes);
    /// Such as "DT_FLOAT16".
    static std::string DataTypeToSerialString(DataType type);
    /// Such as "ND".
    static std::string FormatToSerialString(Format format);
};

class AscendString {
public:
    AscendString(const char* text = "") : text_(text) {}
    const char* GetString() const { return text_.c_str(); }

private:
    std::string text_;
};

} // namespace ge
