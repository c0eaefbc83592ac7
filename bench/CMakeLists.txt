foreach(name chain decoding)
  add_executable(kukri_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(kukri_${name} PRIVATE kukri_cli_support kukri::kukri)
endforeach()

if(NOT KUKRI_PEERS)
  return()
endif()
find_package(CLI11 REQUIRED)
find_library(KUKRI_DNNL_LIBRARY dnnl PATHS ${KUKRI_PEERS}/lib NO_DEFAULT_PATH REQUIRED)

add_executable(kukri_peers blas_contenders.cpp kukri_contender.cpp looped_contender.cpp onednn_contender.cpp peers.cpp)
target_include_directories(kukri_peers SYSTEM PRIVATE ${KUKRI_PEERS}/include)
target_link_libraries(kukri_peers PRIVATE kukri_cli_support CLI11::CLI11 ${KUKRI_DNNL_LIBRARY} ${CMAKE_DL_LIBS})
# An old-style RPATH is inherited, so Kukri finds the peers' OpenMP runtime too and all share one pool.
target_link_options(kukri_peers PRIVATE LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
