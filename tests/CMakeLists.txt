if(CMAKE_CROSSCOMPILING)
  # The distribution's GoogleTest is built for the host, but its sources are installed too.
  find_path(KUKRI_GTEST_SOURCE googletest/src/gtest-all.cc PATHS /usr/src/googletest NO_CMAKE_FIND_ROOT_PATH REQUIRED)
  set(INSTALL_GTEST OFF)
  add_subdirectory(${KUKRI_GTEST_SOURCE} googletest EXCLUDE_FROM_ALL)
  target_compile_options(gtest PRIVATE -O0 -w)
  target_compile_options(gmock PRIVATE -O0 -w)
else()
  find_package(GTest REQUIRED)
endif()

add_library(kukri_test_support STATIC support/gemm_case.cpp)
target_include_directories(kukri_test_support PUBLIC .)
target_link_libraries(kukri_test_support PUBLIC kukri::simd GTest::gmock GTest::gtest)

add_library(kukri_checked_main OBJECT support/checked_main.cpp)
target_link_libraries(kukri_checked_main PRIVATE kukri::sim GTest::gtest)

function(kukri_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg CHECKED "" "SOURCES;LIBRARIES")
  add_executable(${name}_test ${arg_SOURCES})
  target_link_libraries(${name}_test PRIVATE kukri_test_support GTest::gtest_main ${arg_LIBRARIES})
  if(arg_CHECKED)
    target_link_libraries(${name}_test PRIVATE kukri_checked_main)
  endif()
  target_compile_options(${name}_test PRIVATE $<IF:$<CONFIG:Sanitize>,-O0,-O1>)
  set_target_properties(${name}_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

kukri_test(simd SOURCES simd/elementwise_test.cpp simd/fused_test.cpp simd/gemm_test.cpp simd/numeric_test.cpp)
kukri_test(gemm CHECKED LIBRARIES kukri::sim_a2
  SOURCES gemm/can_implement_test.cpp gemm/options_test.cpp gemm/own_kernel_test.cpp gemm/types_test.cpp)
kukri_test(family CHECKED LIBRARIES kukri::sim_a2
  SOURCES gemm/family_cases_test.cpp gemm/prologues_test.cpp gemm/schedules_test.cpp)
kukri_test(attention CHECKED LIBRARIES kukri::sim_a2 SOURCES attention/attention_test.cpp)
kukri_test(conv CHECKED LIBRARIES kukri::sim_a2 SOURCES conv/conv_test.cpp)
kukri_test(vector CHECKED LIBRARIES kukri::sim_a2
  SOURCES vector/elementwise_test.cpp vector/epilogue_test.cpp vector/maths_test.cpp vector/relayout_test.cpp
    vector/rowwise_test.cpp)
kukri_test(sim LIBRARIES kukri::sim
  SOURCES sim/acl_test.cpp sim/copy_pad_test.cpp sim/copy_test.cpp sim/cube_modes_test.cpp sim/cube_test.cpp
    sim/fault_test.cpp sim/grid_test.cpp sim/high_level_test.cpp sim/load_test.cpp sim/matmul_test.cpp
    sim/queue_test.cpp sim/vector/arithmetic_test.cpp sim/vector/cast_test.cpp sim/vector/move_test.cpp
    sim/vector/reduce_test.cpp sim/vector/select_test.cpp)
kukri_test(check LIBRARIES kukri::sim
  SOURCES check/cores_test.cpp check/field_reports_test.cpp check/memory_test.cpp check/pipes_test.cpp
    chips/instructions_test.cpp)
foreach(chip 950 910)
  kukri_test(chip_${chip} CHECKED LIBRARIES kukri::sim_${chip} SOURCES chips/gemm_test.cpp)
endforeach()
kukri_test(timing LIBRARIES kukri::sim SOURCES timing/advice_test.cpp timing/model_test.cpp timing/timing_only_test.cpp)
# These make kernels fault, and a stopped core's frames are never unwound.
set_tests_properties(sim check PROPERTIES ENVIRONMENT LSAN_OPTIONS=detect_leaks=0)
target_precompile_headers(sim_test PRIVATE sim/bench.hpp)
target_precompile_headers(check_test REUSE_FROM sim_test)
target_precompile_headers(timing_test REUSE_FROM sim_test)
if(KUKRI_BUILD_CLI)
  kukri_test(driver LIBRARIES kukri_driver SOURCES driver/rewriter_test.cpp)
  kukri_test(tuning CHECKED LIBRARIES kukri_cli_support SOURCES tuning/choices_test.cpp)
  kukri_test(fuzz CHECKED LIBRARIES kukri_cli_support SOURCES fuzz/campaign_test.cpp fuzz/parsers_test.cpp)
  target_include_directories(fuzz_test PRIVATE ${PROJECT_SOURCE_DIR}/sim/src)
  set_tests_properties(tuning fuzz PROPERTIES ENVIRONMENT KUKRI_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/no_cache)
endif()

# A weak symbol here could give every caller a copy that needs AVX-512: see simd/src/kernels/vector.hpp.
add_test(NAME simd_isas_share_no_code COMMAND ${CMAKE_NM} --defined-only $<TARGET_OBJECTS:kukri_simd_isas>
  COMMAND_EXPAND_LISTS)
set_tests_properties(simd_isas_share_no_code PROPERTIES FAIL_REGULAR_EXPRESSION " [WT] ")

get_property(examples GLOBAL PROPERTY KUKRI_EXAMPLES)
foreach(name IN LISTS examples)
  add_test(NAME example_${name} COMMAND ${name})
  set_tests_properties(example_${name} PROPERTIES ENVIRONMENT "KUKRI_CHECK=1;KUKRI_AUTO_SYNC=0"
    FAIL_REGULAR_EXPRESSION "error:|warning:")
endforeach()

if(KUKRI_SANITIZE STREQUAL "thread")
  # Archer, which comes with clang's OpenMP, tells TSan how a parallel region orders its threads.
  cmake_path(GET OpenMP_omp_LIBRARY PARENT_PATH beside_openmp)
  find_library(KUKRI_ARCHER archer HINTS ${beside_openmp} REQUIRED)
  get_directory_property(all_tests TESTS)
  set_tests_properties(${all_tests} PROPERTIES ENVIRONMENT_MODIFICATION OMP_TOOL_LIBRARIES=set:${KUKRI_ARCHER})
endif()
