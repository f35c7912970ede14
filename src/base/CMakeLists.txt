add_subdirectory(os)
lw_add_layer(lw_base STATIC USES lw_os)
