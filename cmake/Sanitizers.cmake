# The flags for KUKRI_SANITIZE.
if(KUKRI_SANITIZE STREQUAL "address")
  # Those two checks compare type_info by address, and each module of kernels has its own.
  set(sanitizers -fsanitize=address,undefined -fno-sanitize=vptr,function -fno-sanitize-recover=all)
  add_compile_definitions(KUKRI_SANITIZE_ADDRESS)
elseif(KUKRI_SANITIZE STREQUAL "thread")
  set(sanitizers -fsanitize=thread)
  add_compile_definitions(KUKRI_SANITIZE_THREAD)
elseif(KUKRI_SANITIZE)
  message(FATAL_ERROR "KUKRI_SANITIZE is ${KUKRI_SANITIZE}; it must be address or thread")
endif()
add_compile_options(${sanitizers})
add_link_options(${sanitizers})
