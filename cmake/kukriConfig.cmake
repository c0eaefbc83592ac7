include(${CMAKE_CURRENT_LIST_DIR}/kukriTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Cann.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AscendSources.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/OperatorProjects.cmake)
