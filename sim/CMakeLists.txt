# The headers carry the vendor's names, so they install where they cannot shadow a real toolkit's.
kukri_library(sim HEADERS_UNDER /kukri-sim
  src/execute/control.cpp
  src/execute/cross_core.cpp
  src/execute/data_copy.cpp
  src/execute/fixpipe.cpp
  src/execute/flags.cpp
  src/execute/load_2d.cpp
  src/execute/load_3d.cpp
  src/execute/mmad.cpp
  src/execute/tpipe.cpp
  src/finding.cpp
  src/instruction.cpp
  src/runtime/acl_device.cpp
  src/runtime/acl_memory.cpp
  src/runtime/acl_stream.cpp
  src/runtime/chip.cpp
  src/runtime/core.cpp
  src/runtime/global_memory.cpp
  src/runtime/grid.cpp
  src/source_lines.cpp
  src/text.cpp)

# libbacktrace turns return addresses into lines. Debian and Ubuntu ship it inside GCC's own directory.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libbacktrace.a
  OUTPUT_VARIABLE compiler_backtrace OUTPUT_STRIP_TRAILING_WHITESPACE)
cmake_path(GET compiler_backtrace PARENT_PATH compiler_dir)
find_library(KUKRI_BACKTRACE_LIBRARY backtrace HINTS ${compiler_dir} REQUIRED)
find_file(KUKRI_BACKTRACE_HEADER backtrace.h HINTS ${compiler_dir}/include REQUIRED)
set_source_files_properties(src/source_lines.cpp PROPERTIES
  COMPILE_DEFINITIONS KUKRI_BACKTRACE_HEADER="${KUKRI_BACKTRACE_HEADER}")

target_link_libraries(kukri_sim PUBLIC kukri::simd PRIVATE ${KUKRI_BACKTRACE_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(kukri_sim PRIVATE LINKER:--exclude-libs,ALL)

# A report finds a kernel's lines through its frame pointers and line tables.
target_compile_options(kukri_sim
  PUBLIC -fno-omit-frame-pointer
  INTERFACE
    -gdwarf-4 $<$<NOT:$<CONFIG:Debug,RelWithDebInfo>>:-g1> -fno-optimize-sibling-calls
    "$<$<CXX_COMPILER_ID:GNU>:-fno-crossjumping;-fno-tree-tail-merge;-fno-ipa-icf>")
