add_library(lw_math_reference STATIC format.c reference.c samples.c)
lw_add_c_test(math SOURCES accuracy.c LIBRARIES lw_math_reference)

# Without AVX-512 the exponents are taken apart by hand, and without FMA the exact products take another path.
foreach(isa avx2 sse2)
    lw_add_test(math_${isa} COMMAND ${CMAKE_COMMAND} -E env LANEWORK_CPU_ISA=${isa} $<TARGET_FILE:test_math> scalar)
endforeach()

add_executable(math_every_float EXCLUDE_FROM_ALL every_float.c)
target_link_libraries(math_every_float PRIVATE lw_math_reference lw_test_support)
add_custom_target(math_sweep
    COMMAND ${CMAKE_COMMAND} -E env ${LW_TEST_ENVIRONMENT} LW_MATH_SAMPLES=1000000 $<TARGET_FILE:test_math> scalar
    COMMAND ${CMAKE_COMMAND} -E env ${LW_TEST_ENVIRONMENT} $<TARGET_FILE:math_every_float>
    DEPENDS test_math math_every_float
    USES_TERMINAL)
