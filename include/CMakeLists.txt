# kukri::kukri is the template library with Arch::Cpu. kukri::sim_a2 adds Arch::AtlasA2 on the virtual NPU.
add_library(kukri_kukri INTERFACE)
kukri_export(kukri ${CMAKE_CURRENT_SOURCE_DIR} INTERFACE)
target_link_libraries(kukri_kukri INTERFACE kukri::simd)

add_library(kukri_sim_a2 INTERFACE)
kukri_export(sim_a2 ${CMAKE_CURRENT_SOURCE_DIR} INTERFACE)
target_link_libraries(kukri_sim_a2 INTERFACE kukri::kukri kukri::sim)
target_compile_definitions(kukri_sim_a2 INTERFACE KUKRI_ARCH=2201)
