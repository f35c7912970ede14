add_library(lw_test_support STATIC check.c main.c memory.c opencl.c)
target_link_libraries(lw_test_support PUBLIC lw_base OpenCL m)
