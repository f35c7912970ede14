lw_add_layer(lw_bench STATIC USES lw_client m)
lw_offer_headers(lw_bench . embedded)
lw_add_layer(lw_bench_report STATIC FOLDERS report USES lw_bench)

# The speed-up is over -O2, whatever the type of this build.
set_source_files_properties(classic.c PROPERTIES COMPILE_OPTIONS -O2)

file(GLOB embedded CONFIGURE_DEPENDS embedded/*)
set_source_files_properties(embedded.c PROPERTIES
    COMPILE_DEFINITIONS LW_EMBEDDED_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/embedded/" OBJECT_DEPENDS "${embedded}")
