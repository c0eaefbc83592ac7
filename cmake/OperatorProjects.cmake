# kukri_operators(NAME FORMAT 1 ARCH 2201 [TARGETS cpu sim] [INCLUDES DIRECTORY...] [OPTIONS FLAG...])
#
# Makes the operator project in this directory a target, which builds libNAME.so, and a test. `kukri build` does the
# work, and reads the arguments from the file itself, so they may not depend on the configuration.
function(kukri_operators name)
  if(NOT TARGET kukri::cli)
    message(FATAL_ERROR "kukri_operators needs the kukri command; build Kukri with KUKRI_BUILD_CLI=ON")
  endif()
  set(build kukri::cli build ${CMAKE_CURRENT_SOURCE_DIR} --output ${CMAKE_CURRENT_BINARY_DIR})
  add_custom_target(${name} ALL COMMAND ${build} BYPRODUCTS lib${name}.so VERBATIM)
  add_test(NAME ${name} COMMAND ${build} --test)
endfunction()
