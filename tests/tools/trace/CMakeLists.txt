foreach(name subject awkward failing)
    add_executable(trace_${name} ${name}.c)
    target_link_libraries(trace_${name} PRIVATE lw_test_support)
    target_compile_options(trace_${name} PRIVATE -Wno-deprecated-declarations)
    set_target_properties(trace_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/tools/trace)
endforeach()

lw_add_c_test(trace_parts SOURCES parts.c LIBRARIES lw_trace_capture LABELS sanitize)
lw_add_pytest(trace .)
