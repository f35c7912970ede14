add_executable(check_subject subject.c)
target_link_libraries(check_subject PRIVATE OpenCL lw_base)
target_compile_options(check_subject PRIVATE -Wno-deprecated-declarations)
set_target_properties(check_subject PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/tools/check)

lw_add_pytest(check .)
