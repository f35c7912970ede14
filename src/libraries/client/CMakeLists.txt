lw_add_layer(lw_client STATIC USES lw_base)
