lw_add_c_test(cpu_${LW_PROCESSOR} SOURCES ${LW_PROCESSOR}.c LABELS sanitize)
