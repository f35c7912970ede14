lw_add_c_test(runtime SOURCES allocations.c contests.c copies.c spares.c variants.c LIBRARIES lw_runtime LABELS sanitize threads)
