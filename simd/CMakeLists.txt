find_package(OpenMP REQUIRED COMPONENTS CXX)

# Only these files get instruction-set flags; dispatch.cpp decides at run time which of them may run.
add_library(kukri_simd_isas OBJECT)
function(kukri_isa name)
  target_sources(kukri_simd_isas PRIVATE src/isa/${name}.cpp)
  set_source_files_properties(src/isa/${name}.cpp PROPERTIES COMPILE_OPTIONS "${ARGN};${KUKRI_SANITIZE_LOOPS}")
endfunction()
set_source_files_properties(src/isa/portable.cpp PROPERTIES COMPILE_OPTIONS "${KUKRI_SANITIZE_LOOPS}")

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mfma -mf16c)
  set(avx512 ${avx2} -mbmi2 -mavx512f -mavx512bw -mavx512dq -mavx512vl)
  kukri_isa(avx2 ${avx2})
  kukri_isa(avx2_vnni ${avx2} -mavxvnni)
  kukri_isa(avx512 ${avx512})
  kukri_isa(avx512_vnni ${avx512} -mavx512vnni)
  kukri_isa(avx512_bf16 ${avx512} -mavx512bf16)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  kukri_isa(neon)
  kukri_isa(neon_dot -march=armv8.2-a+dotprod)
endif()
target_include_directories(kukri_simd_isas PRIVATE include src)
# Scheduling before register allocation hoists every load of a step, and the register tile spills.
target_compile_options(kukri_simd_isas PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-schedule-insns>)

kukri_library(simd
  src/attention.cpp
  src/conv/depthwise.cpp
  src/conv/plan.cpp
  src/dispatch.cpp
  src/elementwise.cpp
  src/gemm/packed_matrix.cpp
  src/gemm/panels.cpp
  src/gemm/plan.cpp
  src/gemm/quantized.cpp
  src/gemm/run.cpp
  src/isa/portable.cpp
  src/memory.cpp
  src/numeric.cpp
  src/rows.cpp
  src/threads.cpp
  $<TARGET_OBJECTS:kukri_simd_isas>)
# With errno to set, square roots would stay scalar.
target_compile_options(kukri_simd_isas PRIVATE -fno-math-errno)
target_compile_options(kukri_simd PRIVATE -fno-math-errno)
target_link_libraries(kukri_simd PRIVATE OpenMP::OpenMP_CXX)
