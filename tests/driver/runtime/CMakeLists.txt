lw_add_c_test(runtime SOURCES allocations.c copies.c spares.c variants.c LIBRARIES lw_runtime LABELS sanitize threads)
