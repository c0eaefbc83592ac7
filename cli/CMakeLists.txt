find_package(CLI11 REQUIRED)

# Shared with bench/ and the tests.
add_library(kukri_cli_support STATIC files.cpp measure.cpp npy.cpp printable.cpp shapes_file.cpp)
target_include_directories(kukri_cli_support PUBLIC .)
target_link_libraries(kukri_cli_support PUBLIC kukri::ops kukri::kukri)

add_executable(kukri_cli bench_command.cpp main.cpp op_command.cpp)
set_target_properties(kukri_cli PROPERTIES OUTPUT_NAME kukri)
target_compile_definitions(kukri_cli PRIVATE KUKRI_VERSION="${PROJECT_VERSION}")
target_compile_options(kukri_cli PRIVATE $<$<CONFIG:Release>:-O1>)
target_link_libraries(kukri_cli PRIVATE kukri_cli_support CLI11::CLI11)
install(TARGETS kukri_cli)
