lw_add_layer(lw_abi STATIC USES lw_base m)
