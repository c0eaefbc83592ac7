kukri_library(ops
  src/attention/choices.cpp
  src/attention/definition.cpp
  src/attention/lists.cpp
  src/attention/workload.cpp
  src/attribute_text.cpp
  src/available_memory.cpp
  src/backend/loader.cpp
  src/broadcast.cpp
  src/c_api.cpp
  src/call.cpp
  src/chained/definition.cpp
  src/common.cpp
  src/conv/choices.cpp
  src/conv/definition.cpp
  src/conv/workload.cpp
  src/core_choices.cpp
  src/elementwise/definition.cpp
  src/execution.cpp
  src/grouped/definition.cpp
  src/linear/definition.cpp
  src/matmul/definition.cpp
  src/portable/attention.cpp
  src/portable/convolution.cpp
  src/portable/define.cpp
  src/portable/matrix_view.cpp
  src/portable/product.cpp
  src/portable/tensor_desc.cpp
  src/product/cpu_choices.cpp
  src/product/cube_choices.cpp
  src/product/packing.cpp
  src/product/text.cpp
  src/project/fixed_choices.cpp
  src/project/fused.cpp
  src/project/library.cpp
  src/project/mindspore.cpp
  src/project/vendor.cpp
  src/quantized/products.cpp
  src/quantized/quantizers.cpp
  src/reference.cpp
  src/registry.cpp
  src/relayout/definition.cpp
  src/rotary/definition.cpp
  src/rowwise/definition.cpp
  src/rowwise/losses.cpp
  src/small_floats/products.cpp
  src/small_floats/quantizers.cpp
  src/target.cpp
  src/tensor.cpp
  src/tuning_cache.cpp)
target_link_libraries(kukri_ops PUBLIC kukri::kukri PRIVATE kukri::sim ${CMAKE_DL_LIBS})
set_source_files_properties(src/project/library.cpp PROPERTIES COMPILE_DEFINITIONS KUKRI_VERSION="${PROJECT_VERSION}")
# These need no other part of Kukri at link time, so an exported project takes them along.
install(DIRECTORY src/portable DESTINATION ${CMAKE_INSTALL_DATADIR}/kukri)

# The kernels, once for each architecture: see src/backend/backend.hpp.
set(families attention chained conv elementwise grouped linear matmul quantized relayout rotary rowwise small_floats)
set(KUKRI_NPU_FAMILIES "${families}" CACHE STRING "The directories of ops/src whose kernels the target npu gets")

function(kukri_kernel_sources)
  list(TRANSFORM ARGN REPLACE ".+" "src/\\0/kernels.cpp" OUTPUT_VARIABLE kernels)
  set(sources src/backend/module.cpp ${kernels} PARENT_SCOPE)
endfunction()

function(kukri_kernel_module name library optimisation)
  set(target kukri_kernels_${name})
  kukri_kernel_sources(${ARGN})
  add_library(${target} MODULE ${sources})
  target_include_directories(${target} PRIVATE include src)
  target_link_libraries(${target} PRIVATE ${library})
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/backend/exports.map)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${optimisation}> $<$<CONFIG:Sanitize>:-O0>)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(kukri_ops ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

kukri_kernel_module(cpu kukri::kukri -O2 ${families})
# The virtual NPU's time goes into its instructions, not into the kernels' own code.
kukri_kernel_module(sim_2201 kukri::sim_a2 -O1 ${families})
kukri_kernel_module(sim_3510 kukri::sim_950 -O1 ${families})
kukri_kernel_module(sim_1001 kukri::sim_910 -O1 elementwise linear matmul quantized)

if(KUKRI_NPU_CHIP)
  if(linear IN_LIST KUKRI_NPU_FAMILIES AND NOT matmul IN_LIST KUKRI_NPU_FAMILIES)
    message(FATAL_ERROR "KUKRI_NPU_FAMILIES has linear, which needs matmul")
  endif()
  kukri_kernel_sources(${KUKRI_NPU_FAMILIES})
  set(module ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libkukri_kernels_npu.so)
  kukri_npu_binary(kukri_kernels_npu ${module} SOURCES ${sources} INCLUDES include src OPTIONS -fvisibility=hidden
    LINK_OPTIONS -shared -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/backend/exports.map)
  install(FILES ${module} DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
