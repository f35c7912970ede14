# Runs every .cl file under tests/ that holds a test: once without the vectorizer, once for each instruction set,
# and once as quick code.
set(runner ${LW_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/run.py)
lw_add_test(kernels_scalar COMMAND ${runner} --width 1 ${PROJECT_SOURCE_DIR}/tests)
foreach(isa sse2 sse4.2 avx2 avx512)
    lw_add_test(kernels_${isa} COMMAND ${runner} --isa ${isa} ${PROJECT_SOURCE_DIR}/tests)
endforeach()
lw_add_test(kernels_quick COMMAND ${CMAKE_COMMAND} -E env LANEWORK_QUICK_CODE=always ${runner} ${PROJECT_SOURCE_DIR}/tests)
lw_add_test(kernels_refill COMMAND ${CMAKE_COMMAND} -E env LANEWORK_TACTIC=refill:2x1 ${runner}
    ${PROJECT_SOURCE_DIR}/tests/compiler/cpu/uneven_loops.cl)

# Who takes part in a sub-group function must not depend on what only our own front end leaves in the code.
set(sub_group_tests voting_in_loops.cl members.cl locks_in_sub_groups.cl in_step.cl)
list(TRANSFORM sub_group_tests PREPEND ${PROJECT_SOURCE_DIR}/tests/compiler/cpu/)
lw_add_test(kernels_spirv COMMAND ${runner} --spirv ${sub_group_tests})
