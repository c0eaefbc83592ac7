# The headers carry the vendor's names, so they install where they cannot shadow a real toolkit's.
kukri_library(sim HEADERS_UNDER /kukri-sim
  src/check/advice.cpp
  src/check/checker.cpp
  src/check/core_checker.cpp
  src/check/data_cache.cpp
  src/check/history.cpp
  src/check/launch_checker.cpp
  src/check/leftovers.cpp
  src/check/races.cpp
  src/check/shadows.cpp
  src/check/unwritten.cpp
  src/decoded.cpp
  src/execute/control.cpp
  src/execute/convert.cpp
  src/execute/cross_core.cpp
  src/execute/data_copy.cpp
  src/execute/data_copy_pad.cpp
  src/execute/debug.cpp
  src/execute/fixpipe.cpp
  src/execute/flags.cpp
  src/execute/high_level/axes.cpp
  src/execute/high_level/formula.cpp
  src/execute/high_level/maths.cpp
  src/execute/high_level/matmul.cpp
  src/execute/high_level/matmul_schedule.cpp
  src/execute/high_level/norm.cpp
  src/execute/high_level/quantize.cpp
  src/execute/high_level/softmax.cpp
  src/execute/load_2d.cpp
  src/execute/load_3d.cpp
  src/execute/load_rectangle.cpp
  src/execute/mmad.cpp
  src/execute/queue.cpp
  src/execute/scalar.cpp
  src/execute/soft_sync.cpp
  src/execute/store.cpp
  src/execute/sums_to_ub.cpp
  src/execute/tpipe.cpp
  src/execute/vector/arithmetic.cpp
  src/execute/vector/cast.cpp
  src/execute/vector/elementwise.cpp
  src/execute/vector/lanes.cpp
  src/execute/vector/move.cpp
  src/execute/vector/overlap.cpp
  src/execute/vector/reduce.cpp
  src/execute/vector/select.cpp
  src/execute/vector/sort.cpp
  src/execute/vector/transpose.cpp
  src/finding.cpp
  src/generations/ascend_910.cpp
  src/generations/ascend_950.cpp
  src/generations/atlas_a2.cpp
  src/host/matmul_tiling.cpp
  src/host/platform.cpp
  src/instruction.cpp
  src/printable.cpp
  src/profile/advice.cpp
  src/profile/digest.cpp
  src/profile/profiler.cpp
  src/profile/reports.cpp
  src/profile/summary.cpp
  src/project/aclnn.cpp
  src/project/aclnn_arguments.cpp
  src/project/call.cpp
  src/project/definition.cpp
  src/project/kernel_table.cpp
  src/project/template_keys.cpp
  src/project/types.cpp
  src/report.cpp
  src/runtime/acl_binary.cpp
  src/runtime/acl_descriptions.cpp
  src/runtime/acl_device.cpp
  src/runtime/acl_memory.cpp
  src/runtime/acl_stream.cpp
  src/runtime/bounds.cpp
  src/runtime/chip.cpp
  src/runtime/chip_file.cpp
  src/runtime/compiled_kernel.cpp
  src/runtime/core.cpp
  src/runtime/crash.cpp
  src/runtime/global_memory.cpp
  src/runtime/grid.cpp
  src/runtime/interrupt.cpp
  src/runtime/launch.cpp
  src/source_lines.cpp
  src/text.cpp
  src/timing/banks.cpp
  src/timing/costs.cpp
  src/timing/known_values.cpp
  src/timing/memory_system.cpp
  src/timing/recorder.cpp
  src/timing/replay.cpp
  src/timing/scalar_unit.cpp)
include(Embed.cmake)
set(chips 910B1 910B2 910B3 910B4 910B4-1 A3 910_9381 910_9372 910_9362 950 950DT 910 910ProA 910PremiumA)
list(TRANSFORM chips REPLACE ".+" "chips/\\0.toml")
kukri_embed(chips.inc ${chips})
kukri_embed(report.inc src/profile/report.html src/profile/report.js)
include(ForwardingHeaders.cmake)
# Rounding is part of each instruction's definition, and the emulator reads memory as whatever type a kernel asks for.
target_compile_options(kukri_sim PRIVATE -ffp-contract=off -fno-strict-aliasing -fno-math-errno)
target_precompile_headers(kukri_sim PRIVATE src/runtime/core.hpp)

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
