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
  src/tensor.cpp
  src/tuning_cache.cpp)
target_link_libraries(kukri_ops PUBLIC kukri::kukri PRIVATE kukri::sim ${CMAKE_DL_LIBS})
set_source_files_properties(src/project/library.cpp PROPERTIES COMPILE_DEFINITIONS KUKRI_VERSION="${PROJECT_VERSION}")
# These need no other part of Kukri at link time, so an exported project takes them along.
install(DIRECTORY src/portable DESTINATION ${CMAKE_INSTALL_DATADIR}/kukri)

# The kernels, once for each architecture: see src/backend/backend.hpp.
function(kukri_kernel_module name library)
  set(target kukri_kernels_${name})
  add_library(${target} MODULE src/backend/module.cpp src/attention/kernels.cpp src/chained/kernels.cpp
    src/conv/kernels.cpp src/elementwise/kernels.cpp src/grouped/kernels.cpp src/linear/kernels.cpp src/matmul/kernels.cpp
    src/quantized/kernels.cpp src/relayout/kernels.cpp src/rotary/kernels.cpp src/rowwise/kernels.cpp)
  target_include_directories(${target} PRIVATE include src $<TARGET_PROPERTY:kukri::sim,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${target} PRIVATE ${library})
  target_link_options(${target} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/src/backend/exports.map)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  add_dependencies(kukri_ops ${target})
  install(TARGETS ${target} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

kukri_kernel_module(cpu kukri::kukri)
kukri_kernel_module(sim_2201 kukri::sim_a2)
