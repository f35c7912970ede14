file(GLOB sources CONFIGURE_DEPENDS runner/*.c)
add_executable(yardstick ${sources})
target_link_libraries(yardstick PRIVATE lw_base OpenCL m)

add_executable(ceilings ceilings.c)
target_compile_options(ceilings PRIVATE -O2)
target_link_libraries(ceilings PRIVATE lw_base m pthread)

add_executable(scheduling scheduling.c)
target_link_libraries(scheduling PRIVATE lw_client)

set_target_properties(yardstick ceilings scheduling PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)

add_subdirectory(fft)
