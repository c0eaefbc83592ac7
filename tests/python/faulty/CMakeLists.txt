kukri_operators(faulty FORMAT 1 ARCH 2201 TARGETS sim INCLUDES op_kernel)
