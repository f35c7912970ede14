lw_add_c_test(cpu_${LW_PROCESSOR} SOURCES ${LW_PROCESSOR}.c LABELS sanitize)
lw_add_c_test(cpu_watch SOURCES watch.c LIBRARIES lw_cpu_device lw_checker lw_runtime LABELS sanitize)
