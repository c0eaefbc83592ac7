# Flags, output directories and helpers that every directory shares.
include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")

add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${KUKRI_WERROR}>:-Werror>)

find_program(KUKRI_CCACHE ccache)
if(KUKRI_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KUKRI_CCACHE})
endif()

# Publishes kukri_NAME as kukri::NAME, with the headers under `headers`.
function(kukri_export name headers scope)
  add_library(kukri::${name} ALIAS kukri_${name})
  set_target_properties(kukri_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(kukri_${name} ${scope} cxx_std_17)
  set(destination ${CMAKE_INSTALL_INCLUDEDIR}${ARGN})
  target_include_directories(kukri_${name} ${scope} $<BUILD_INTERFACE:${headers}> $<INSTALL_INTERFACE:${destination}>)
  install(TARGETS kukri_${name} EXPORT kukri)
  install(DIRECTORY ${headers}/ DESTINATION ${destination} PATTERN CMakeLists.txt EXCLUDE)
endfunction()

# A shared library with public headers in ./include and private ones in ./src.
function(kukri_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "HEADERS_UNDER" "")
  add_library(kukri_${name} SHARED ${arg_UNPARSED_ARGUMENTS})
  target_include_directories(kukri_${name} PRIVATE src)
  target_compile_options(kukri_${name} PRIVATE -fno-semantic-interposition)
  kukri_export(${name} ${CMAKE_CURRENT_SOURCE_DIR}/include PUBLIC ${arg_HEADERS_UNDER})
endfunction()
