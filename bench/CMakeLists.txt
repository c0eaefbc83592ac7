foreach(name chain decoding)
  add_executable(kukri_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(kukri_${name} PRIVATE kukri_cli_support kukri::kukri)
endforeach()

if(NOT KUKRI_PEERS)
  return()
endif()
find_library(KUKRI_DNNL_LIBRARY dnnl PATHS ${KUKRI_PEERS}/lib NO_DEFAULT_PATH REQUIRED)

add_executable(kukri_peers EXCLUDE_FROM_ALL
  blas_contenders.cpp kukri_contender.cpp looped_contender.cpp onednn_contender.cpp peers.cpp)
add_executable(kukri_convolution EXCLUDE_FROM_ALL convolution.cpp)
target_include_directories(kukri_convolution PRIVATE ${PROJECT_SOURCE_DIR}/ops/src)
foreach(target kukri_peers kukri_convolution)
  target_include_directories(${target} SYSTEM PRIVATE ${KUKRI_PEERS}/include)
  target_link_libraries(${target} PRIVATE kukri_cli_support kukri_cli11 ${KUKRI_DNNL_LIBRARY} ${CMAKE_DL_LIBS})
  # An old-style RPATH is inherited, so Kukri finds the peers' OpenMP runtime too and all share one pool.
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags LINKER:--allow-shlib-undefined)
endforeach()
