lw_add_layer(lw_base STATIC)
