# The names of queries and other enumerated values come from OpenCL's own headers.
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
set(pattern "^#define (CL_[A-Za-z0-9_]+) +(0x[0-9A-Fa-f][0-9A-Fa-f][0-9A-Fa-f][0-9A-Fa-f]) *$")
file(STRINGS ${OPENCL_HEADERS}/CL/cl.h core_constants REGEX "${pattern}")
file(STRINGS ${OPENCL_HEADERS}/CL/cl_ext.h extension_constants REGEX "${pattern}")
set(constants ${core_constants} ${extension_constants})
list(TRANSFORM constants REPLACE "${pattern}" "{\"\\1\", \\2},\n")
list(JOIN constants "" constants)
file(CONFIGURE OUTPUT constants.inc CONTENT "${constants}")

# What the command and the layer share.
lw_add_layer(lw_trace STATIC USES lw_client m)
target_include_directories(lw_trace PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(lw_trace PUBLIC -Wno-deprecated-declarations)
lw_add_layer(lw_trace_capture STATIC FOLDERS capture USES lw_trace)

# The layer, in the traced program. It stays loaded, for drivers may call it back at any time.
lw_add_layer(lw_trace_layer MODULE FOLDERS layer USES lw_trace_capture)
target_link_options(lw_trace_layer PRIVATE -Wl,-z,nodelete -Wl,-Bsymbolic-functions)
set_target_properties(lw_trace_layer PROPERTIES
    OUTPUT_NAME lanework-trace LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanework)

lw_add_layer(lw_trace_loader SHARED FOLDERS loader USES lw_trace)
target_link_options(lw_trace_loader PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/src/tools/standalone/versions.map)
set_target_properties(lw_trace_loader PROPERTIES
    OUTPUT_NAME OpenCL SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanework/trace-loader)

# The command's side.
lw_add_layer(lw_trace_report STATIC FOLDERS report USES lw_trace)
add_dependencies(lw_trace_report lw_trace_layer lw_trace_loader)
set(page ${CMAKE_CURRENT_SOURCE_DIR}/report/page.html)
set_source_files_properties(report/timeline.c PROPERTIES COMPILE_DEFINITIONS LW_PAGE="${page}" OBJECT_DEPENDS ${page})
