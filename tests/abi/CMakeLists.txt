# The host's side of printf and images.
lw_add_c_test(builtins_host SOURCES printf_records.c texels.c LIBRARIES lw_abi LABELS sanitize)
