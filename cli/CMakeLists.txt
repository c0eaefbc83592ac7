add_library(kukri_cli11 INTERFACE)
target_include_directories(kukri_cli11 SYSTEM INTERFACE ${PROJECT_SOURCE_DIR}/third_party/CLI11)
install(FILES ${PROJECT_SOURCE_DIR}/third_party/CLI11/LICENSE DESTINATION ${CMAKE_INSTALL_DATADIR}/kukri RENAME LICENSE.CLI11)

# Shared with bench/ and the tests.
add_library(kukri_cli_support STATIC csv.cpp files.cpp measure.cpp npy.cpp shapes_file.cpp workload.cpp)
target_include_directories(kukri_cli_support PUBLIC .)
target_link_libraries(kukri_cli_support PUBLIC kukri::ops kukri::kukri kukri::sim)

add_library(kukri_driver STATIC
  driver/arrays.cpp driver/build.cpp driver/cache.cpp driver/declaration.cpp driver/encoding.cpp driver/kernel_code.cpp
  driver/launches.cpp driver/object.cpp driver/options.cpp driver/rewriter.cpp driver/system.cpp driver/tokens.cpp
  driver/toolchain.cpp driver/unit.cpp)
target_link_libraries(kukri_driver PUBLIC kukri_cli_support)
target_compile_options(kukri_driver PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(driver/toolchain.cpp PROPERTIES COMPILE_DEFINITIONS
  "KUKRI_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";KUKRI_INSTALL_INCLUDEDIR=\"${CMAKE_INSTALL_INCLUDEDIR}\";KUKRI_INSTALL_LIBDIR=\"${CMAKE_INSTALL_LIBDIR}\";KUKRI_INSTALL_DATADIR=\"${CMAKE_INSTALL_DATADIR}\"")

add_library(kukri_projects STATIC
  project/builder.cpp project/cann_export.cpp project/checklist.cpp project/cmake_file.cpp project/design.cpp
  project/design_document.cpp project/exports.cpp project/kernel_specs.cpp project/kernels.cpp project/project.cpp
  project/scaffold.cpp project/source_text.cpp)
target_link_libraries(kukri_projects PUBLIC kukri_driver ${CMAKE_DL_LIBS})
target_compile_options(kukri_projects PRIVATE $<$<CONFIG:Release>:-O1>)
install(DIRECTORY templates DESTINATION ${CMAKE_INSTALL_DATADIR}/kukri)

add_executable(kukri_cli bench_command.cpp build_command.cpp cann.cpp cases.cpp cc_command.cpp chips_command.cpp
  design_command.cpp main.cpp named_operators.cpp new_command.cpp op_command.cpp profile_reports.cpp run_command.cpp
  selftest/calibration.cpp selftest/command.cpp test_command.cpp tune_command.cpp tuner.cpp)
add_executable(kukri::cli ALIAS kukri_cli)
set_target_properties(kukri_cli PROPERTIES OUTPUT_NAME kukri EXPORT_NAME cli)
target_compile_definitions(kukri_cli PRIVATE KUKRI_VERSION="${PROJECT_VERSION}")
target_compile_options(kukri_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(kukri_cli PRIVATE kukri_projects kukri_cli11)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/calibration DESTINATION ${CMAKE_INSTALL_DATADIR}/kukri
  FILES_MATCHING REGEX "\\.(asc|h|csv|toml)$" PATTERN __pycache__ EXCLUDE)
install(TARGETS kukri_cli EXPORT kukri)
