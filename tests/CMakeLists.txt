# Every folder here with a CMakeLists.txt is a suite. Tests see only the driver that was just built, and keep their
# cache in the build tree. A fault of the compiler's must fail them, so it gets no second try.
set(LW_TEST_ENVIRONMENT
    OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors/
    XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/cache
    LW_BUILD_DIR=${PROJECT_BINARY_DIR}
    LW_SOURCE_DIR=${PROJECT_SOURCE_DIR}
    LANEWORK_COMPILE_RETRY=off
    PYTHONDONTWRITEBYTECODE=1)
find_program(LW_PYTHON python3 HINTS /usr/bin DOC "The interpreter that has pytest and PyOpenCL")

# lw_add_test(NAME COMMAND word... [LABELS label...]): any command. Exit status 77 means skipped.
function(lw_add_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "COMMAND;LABELS")
    add_test(NAME ${name} COMMAND ${test_COMMAND})
    set_tests_properties(${name} PROPERTIES
        ENVIRONMENT "${LW_TEST_ENVIRONMENT}" LABELS "${test_LABELS}" SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# lw_add_c_test(NAME SOURCES file... [LIBRARIES library...] [LABELS label...]): builds build/tests/bin/test_NAME.
# CI runs the tests labelled `sanitize` again under ASan and UBSan, and those labelled `threads` under TSan.
function(lw_add_c_test name)
    cmake_parse_arguments(PARSE_ARGV 1 test "" "" "SOURCES;LIBRARIES;LABELS")
    add_executable(test_${name} ${test_SOURCES})
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(test_${name} PRIVATE ${test_LIBRARIES} lw_test_support)
    add_dependencies(test_${name} lw_driver)
    lw_add_test(${name} COMMAND test_${name} LABELS ${test_LABELS})
    foreach(label IN LISTS test_LABELS)
        if(TARGET tests_${label})
            add_dependencies(tests_${label} test_${name})
        endif()
    endforeach()
endfunction()
add_custom_target(tests_sanitize)
add_custom_target(tests_threads)

# lw_add_pytest(NAME FILE_OR_FOLDER [LABELS label...]): the fixtures are in conftest.py.
function(lw_add_pytest name path)
    cmake_path(ABSOLUTE_PATH path)
    lw_add_test(${name} COMMAND ${LW_PYTHON} -m pytest -q -rs -p no:cacheprovider ${path} ${ARGN})
endfunction()

# Tests may look into any layer.
include_directories(. ../src)
file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt */*/CMakeLists.txt)
list(FILTER suites EXCLUDE REGEX /outside/)
foreach(suite IN LISTS suites)
    cmake_path(GET suite PARENT_PATH folder)
    add_subdirectory(${folder})
endforeach()
