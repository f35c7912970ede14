add_library(lw_api_fixture STATIC fixture.c)
target_link_libraries(lw_api_fixture PUBLIC lw_test_support pthread)

foreach(name objects buffers images shared_memory command_buffers)
    lw_add_c_test(api_${name} SOURCES ${name}.c LIBRARIES lw_api_fixture LABELS sanitize)
endforeach()
foreach(name events launches scheduling)
    lw_add_c_test(api_${name} SOURCES ${name}.c LIBRARIES lw_api_fixture LABELS sanitize threads)
endforeach()
# The sanitizers' own threads, handlers and libraries are what this one looks for.
lw_add_c_test(api_guest SOURCES guest.c LIBRARIES lw_api_fixture)
lw_add_c_test(api_loaders SOURCES loaders.c LIBRARIES lw_api_fixture ${CMAKE_DL_LIBS})
add_dependencies(test_api_loaders lw_standalone)
lw_add_c_test(api_machine SOURCES machine.c ${PROJECT_SOURCE_DIR}/src/devices/cpu/machine.c LABELS sanitize)
