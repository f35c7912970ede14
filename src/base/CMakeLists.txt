add_subdirectory(os)
lw_add_layer(lw_base STATIC FOLDERS . ${LW_PROCESSOR} USES lw_os)
