lw_add_pytest(structure .)
