// The macros that declare a kernel template's parameters, and select the combinations to build.
#pragma once

#include "kukri/sim/project/type_numbers.hpp"

#define ASCENDC_TPL_1_BW 1
#define ASCENDC_TPL_2_BW 2
#define ASCENDC_TPL_4_BW 4
#define ASCENDC_TPL_8_BW 8
#define ASCENDC_TPL_UI_RANGE 0
#define ASCENDC_TPL_UI_LIST 1
#define ASCENDC_TPL_UI_MIX 2
// As the KERNEL_TYPE_... values.
#define ASCENDC_TPL_AIV_ONLY 0
#define ASCENDC_TPL_AIC_ONLY 1
#define ASCENDC_TPL_MIX_AIV_1_0 2
#define ASCENDC_TPL_MIX_AIC_1_0 3
#define ASCENDC_TPL_MIX_AIC_1_1 4
#define ASCENDC_TPL_MIX_AIC_1_2 5
// They only narrow what the vendor builds.
#define ASCENDC_TPL_INPUT(index) 0
#define ASCENDC_TPL_OUTPUT(index) 0

#ifndef KUKRI_OP_HOST
#define ASCENDC_TPL_ARGS_DECL(...)
#define ASCENDC_TPL_SEL(...)
#else
#include "kukri/sim/project/package.hpp"

#define KUKRI_SIM_TPL(name, kind, ...)                                      \
    ::kukri::sim::TemplateParameter                                         \
    {                                                                       \
#name, ::kukri::sim::TemplateParameter::Kind::kind, { __VA_ARGS__ } \
    }
#define ASCENDC_TPL_DTYPE_DECL(name, ...) KUKRI_SIM_TPL(name, Number, __VA_ARGS__)
#define ASCENDC_TPL_FORMAT_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_BOOL_DECL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_DECL(name, ...) KUKRI_SIM_TPL(name, Element, __VA_ARGS__)
#define ASCENDC_TPL_UINT_DECL(name, bits, ...) KUKRI_SIM_TPL(name, Ranges, __VA_ARGS__)
#define ASCENDC_TPL_KERNEL_TYPE_DECL(name, ...) KUKRI_SIM_TPL(name, KernelType, __VA_ARGS__)

#define ASCENDC_TPL_DTYPE_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_FORMAT_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_BOOL_SEL ASCENDC_TPL_DTYPE_DECL
#define ASCENDC_TPL_DATATYPE_SEL ASCENDC_TPL_DATATYPE_DECL
#define ASCENDC_TPL_UINT_SEL(name, ...) KUKRI_SIM_TPL(name, Ranges, __VA_ARGS__)
#define ASCENDC_TPL_SHARED_KERNEL_TYPE_SEL ASCENDC_TPL_KERNEL_TYPE_DECL
#define ASCENDC_TPL_KERNEL_TYPE_SEL(...) KUKRI_SIM_TPL(, KernelType, __VA_ARGS__)
#define ASCENDC_TPL_DETERMINISTIC_SEL(...) KUKRI_SIM_TPL(, Unused, )
#define ASCENDC_TPL_TILING_STRUCT_SEL(...) KUKRI_SIM_TPL(, Unused, )

#define ASCENDC_TPL_ARGS_DECL(Type, ...)                                                                 \
    static ::kukri::sim::TemplateKeys& kukriTemplateKeys = ::kukri::sim::ThisPackage().templates[#Type]; \
    KUKRI_SIM_ON_LOAD = kukriTemplateKeys.declared = {__VA_ARGS__}
#define ASCENDC_TPL_ARGS_SEL(...) \
    std::vector<::kukri::sim::TemplateParameter> { __VA_ARGS__ }
#define ASCENDC_TPL_SEL(...) KUKRI_SIM_ON_LOAD = kukriTemplateKeys.selected = {__VA_ARGS__}

#define INVALID_TILING_KEY (::kukri::sim::TemplateKeys::kInvalid)
#define GET_TPL_TILING_KEY(...) kukriTemplateKeys.KeyOf(::kukri::sim::TemplateValues(__VA_ARGS__))
#define ASCENDC_TPL_SEL_PARAM(context, ...) (context)->SetTilingKey(GET_TPL_TILING_KEY(__VA_ARGS__))
#endif
