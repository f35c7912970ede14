lw_add_layer(lw_standalone SHARED USES lw_base)
target_link_options(lw_standalone PRIVATE -Wl,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/versions.map)
set_target_properties(lw_standalone PROPERTIES
    OUTPUT_NAME OpenCL SOVERSION 1 C_VISIBILITY_PRESET default
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanework/standalone)
