# kukri::catlass lets code that is written with CATLASS's names compile against Kukri. See docs/migration.md.
add_library(kukri_catlass INTERFACE)
kukri_export(catlass ${CMAKE_CURRENT_SOURCE_DIR}/include INTERFACE /kukri-catlass)
target_link_libraries(kukri_catlass INTERFACE kukri::sim_a2)
target_compile_definitions(kukri_catlass INTERFACE CATLASS_ARCH=2201)

# Each of its header paths includes all the aliases.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/include)
foreach(name
    catlass status gemm_coord matrix_coord arch/arch arch/resource arch/cross_core_sync layout/layout
    gemm/gemm_type gemm/dispatch_policy gemm/block/block_mmad gemm/block/block_swizzle gemm/device/device_gemm
    gemm/kernel/basic_matmul gemm/kernel/basic_matmul_preload gemm/kernel/matmul_activation gemm/kernel/matmul_epilogue
    gemm/kernel/quant_matmul_multistage_workspace epilogue/dispatch_policy epilogue/block/block_epilogue
    epilogue/tile/tile_copy epilogue/tile/tile_swizzle epilogue/tile/tile_elemwise_add epilogue/tile/tile_elemwise_gelu
    epilogue/tile/tile_broadcast_mul epilogue/tile/tile_broadcast_one_blk)
  file(CONFIGURE OUTPUT ${generated}/catlass/${name}.hpp CONTENT "#pragma once\n#include \"kukri/catlass/device.hpp\"\n")
endforeach()
foreach(name layout tensor)
  file(CONFIGURE OUTPUT ${generated}/tla/${name}.hpp CONTENT
    "#pragma once\n// Kukri has no counterpart of this layout algebra, so it declares nothing.\nnamespace tla {}\n")
endforeach()
target_include_directories(kukri_catlass INTERFACE $<BUILD_INTERFACE:${generated}>)
install(DIRECTORY ${generated}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/kukri-catlass)
