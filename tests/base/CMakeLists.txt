file(GLOB sources CONFIGURE_DEPENDS *.c)
lw_add_c_test(base SOURCES ${sources} LABELS sanitize)
lw_add_c_test(heap SOURCES heap.c LIBRARIES lw_brief_heap)
target_compile_options(test_heap PRIVATE -fno-builtin)
