# The vendor's other header names. Each stands for a part of one of ours, and simply includes the whole.
set(KUKRI_FORWARDING_HEADERS ${CMAKE_CURRENT_BINARY_DIR}/include)

function(kukri_forward target)
  foreach(name IN LISTS ARGN)
    file(CONFIGURE OUTPUT ${KUKRI_FORWARDING_HEADERS}/${name} CONTENT "#pragma once\n#include <${target}>\n")
  endforeach()
endfunction()

set(parts
  atomic block_sync cache common conv2d data_copy determine_compute_sync dump_tensor fixpipe gemm list_tensor mm
  proposal scalar set_atomic swap_mem sys_var utils vec_binary vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex
  vec_duplicate vec_gather vec_gather_mask vec_mulcast vec_reduce vec_scatter vec_ternary_scalar vec_transpose
  vec_unary vec_vconv vec_vpadding)
list(TRANSFORM parts REPLACE "(.+)" "kernel_operator_\\1_intf.h")
list(APPEND parts
  kernel_basic_intf.h kernel_common.h kernel_event.h kernel_log.h kernel_macros.h kernel_operator_intf.h
  kernel_tensor.h kernel_tpipe.h kernel_type.h kernel_utils.h)
list(TRANSFORM parts PREPEND basic_api/ OUTPUT_VARIABLE nested)

kukri_forward(kernel_operator.h ${parts} ${nested}
  adv_api/matmul_intf.h adv_api/matmul/matmul_intf.h lib/matmul_intf.h lib/matmul/matmul.h lib/matmul/tiling.h
  lib/matrix/matmul/matmul.h lib/matrix/matmul/tiling.h impl/dav_c220/kernel_operator_reg_others_impl.h
  utils/debug/asc_assert.h utils/debug/asc_dump.h utils/debug/asc_printf.h utils/std/algorithm.h utils/std/cmath.h
  utils/std/tuple.h utils/std/type_traits.h utils/std/utility.h)
kukri_forward(kukri/sim/high_level/tiling_structs.hpp kernel_tiling/kernel_tiling.h)
kukri_forward(tikicpulib.h cpu_debug_launch.h)
kukri_forward(acl/acl.h acl/acl_op.h acl/acl_op_compiler.h runtime/rt.h runtime/rt_ffts.h)
kukri_forward(graph/types.h graph/utils/type_utils.h graph/ge_error_codes.h)
kukri_forward(register/op_def_registry.h register/op_def.h register/op_impl_registry.h register/register.h
  exe_graph/runtime/infer_datatype_context.h exe_graph/runtime/infer_shape_context.h exe_graph/runtime/shape.h
  exe_graph/runtime/storage_shape.h exe_graph/runtime/tensor.h exe_graph/runtime/tiling_context.h
  exe_graph/runtime/tiling_parse_context.h)
kukri_forward(log/log.h op_log.h opdev/op_log.h utils/log/asc_cpu_log.h)
kukri_forward(aclnn/acl_meta.h aclnn/aclnn_base.h)
kukri_forward(tiling/tiling_api.h adv_api/tiling_api.h)
kukri_forward(tiling/platform/platform_ascendc.h platform/platform_ascendc.h platform/platform_infos_def.h
  platform/platform_info.h platform/soc_spec.h utils/tiling/platform/platform_ascendc.h)

target_include_directories(kukri_sim PUBLIC $<BUILD_INTERFACE:${KUKRI_FORWARDING_HEADERS}>)
install(DIRECTORY ${KUKRI_FORWARDING_HEADERS}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kukri-sim)
