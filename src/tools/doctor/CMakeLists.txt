lw_add_layer(lw_doctor STATIC FOLDERS . linux USES lw_base ${CMAKE_DL_LIBS})
