# kukri_target_sources(TARGET SOURCE... [CHIP NAME] [OPTIONS FLAG...])
#
# Compiles Ascend C sources with `kukri cc` for the virtual NPU, and adds them to an executable or library. They get the
# target's include directories and definitions.
function(kukri_target_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" CHIP OPTIONS)
  set(generation a2)
  if(arg_CHIP)
    kukri_describe_chip(${arg_CHIP})
    list(APPEND arg_OPTIONS --npu-arch=dav-${arch})
  endif()
  if(NOT TARGET kukri::cli)
    message(FATAL_ERROR "kukri_target_sources needs the kukri command; build Kukri with KUKRI_BUILD_CLI=ON")
  endif()
  set(includes "$<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>")
  set(definitions "$<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>")
  set(directory ${CMAKE_CURRENT_BINARY_DIR}/${target}.kukri)
  file(MAKE_DIRECTORY ${directory})
  foreach(source IN LISTS arg_UNPARSED_ARGUMENTS)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    cmake_path(GET source STEM stem)
    string(MD5 hash "${source}")
    string(SUBSTRING ${hash} 0 8 hash)
    set(object "${directory}/${stem}-${hash}.o")
    add_custom_command(OUTPUT "${object}"
      COMMAND kukri::cli cc -c "${source}" -o "${object}" -MD -MF "${object}.d"
        "$<IF:$<CONFIG:Debug>,-O0,-O2>" "$<$<CONFIG:Debug,RelWithDebInfo>:-g>"
        "$<$<BOOL:${includes}>:-I$<JOIN:${includes},;-I>>" "$<$<BOOL:${definitions}>:-D$<JOIN:${definitions},;-D>>"
        ${arg_OPTIONS}
      DEPENDS "${source}" kukri::cli
      DEPFILE "${object}.d"
      COMMENT "Building Ascend C object ${stem}.o"
      COMMAND_EXPAND_LISTS VERBATIM)
    target_sources(${target} PRIVATE "${object}")
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  # By property, so that the target may use either signature of target_link_libraries.
  set_property(TARGET ${target} APPEND PROPERTY LINK_LIBRARIES kukri::sim_${generation})
  set_property(TARGET ${target} APPEND PROPERTY INTERFACE_LINK_LIBRARIES kukri::sim)
endfunction()
