cmake_minimum_required(VERSION 3.22)
project(my_operator CXX)
find_package(kukri REQUIRED)
enable_testing()

# kukri build reads this line too. A kernel that calls Ascend C itself has only the target sim.
kukri_operators(my_operator FORMAT 1 ARCH 2201 TARGETS cpu sim INCLUDES op_kernel)
