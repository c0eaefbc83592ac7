# The flags for KUKRI_SANITIZE.
if(KUKRI_SANITIZE STREQUAL "address")
  # Those two checks compare type_info by address, and each module of kernels has its own.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function)
  add_compile_definitions(KUKRI_SANITIZE_ADDRESS)
  # With every check inline, each file of unrolled loops would take minutes to compile.
  set(KUKRI_SANITIZE_LOOPS -fno-sanitize=undefined -fsanitize=signed-integer-overflow,shift,integer-divide-by-zero
    -fsanitize-address-outline-instrumentation)
elseif(KUKRI_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
  add_compile_definitions(KUKRI_SANITIZE_THREAD)
elseif(KUKRI_SANITIZE)
  message(FATAL_ERROR "KUKRI_SANITIZE is ${KUKRI_SANITIZE}; it must be address or thread")
endif()
add_compile_options(${sanitizers})
add_link_options(${sanitizers})
