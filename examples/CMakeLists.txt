# An example is one source, built once for each target.
function(kukri_example name)
  add_executable(${name}_cpu ${name}.cpp)
  target_link_libraries(${name}_cpu PRIVATE kukri::kukri)
  add_executable(${name}_sim ${name}.cpp)
  target_link_libraries(${name}_sim PRIVATE kukri::sim_a2)
  set_target_properties(${name}_cpu ${name}_sim PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

set(KUKRI_EXAMPLES attention_scores convolution custom_activation custom_layout custom_loss gemm masked_gemm
  projected_attention scale)
foreach(name IN LISTS KUKRI_EXAMPLES)
  kukri_example(${name})
endforeach()
set(KUKRI_EXAMPLES ${KUKRI_EXAMPLES} PARENT_SCOPE)
