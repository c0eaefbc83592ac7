# kukri::kukri is the template library with Arch::Cpu. Each kukri::sim_CHIP adds that chip, on the virtual NPU.
add_library(kukri_kukri INTERFACE)
kukri_export(kukri ${CMAKE_CURRENT_SOURCE_DIR} INTERFACE)
target_link_libraries(kukri_kukri INTERFACE kukri::simd)

foreach(chip arch IN ZIP_LISTS KUKRI_GENERATIONS KUKRI_ARCHS)
  add_library(kukri_sim_${chip} INTERFACE)
  kukri_export(sim_${chip} ${CMAKE_CURRENT_SOURCE_DIR} INTERFACE)
  target_link_libraries(kukri_sim_${chip} INTERFACE kukri::kukri kukri::sim)
  target_compile_definitions(kukri_sim_${chip} INTERFACE KUKRI_ARCH=${arch})
endforeach()
