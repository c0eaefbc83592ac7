# kukri_embed(NAME FILE...) writes NAME, which a source of the emulator includes as a list of string literals.
function(kukri_embed name)
  set(literals "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(APPEND literals "R\"embedded(${text})embedded\",\n")
  endforeach()
  file(CONFIGURE OUTPUT embedded/${name} CONTENT "@literals@" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

target_include_directories(kukri_sim SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/embedded)
