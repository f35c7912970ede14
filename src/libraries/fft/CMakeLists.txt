# The .cl files become C strings.
file(GLOB kernels CONFIGURE_DEPENDS emit/*.cl)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernels})
foreach(kernel IN LISTS kernels)
    cmake_path(GET kernel STEM name)
    file(READ ${kernel} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
    string(APPEND strings "const char lw_fft_${name}_source[] = {${bytes}0};\n")
endforeach()
file(GENERATE OUTPUT kernels.c CONTENT "${strings}")

# A problem is planned, the plan is emitted as OpenCL C, and the engine runs that.
lw_add_layer(lw_fft_problem OBJECT FOLDERS problem USES lw_base m)
lw_add_layer(lw_fft_plan OBJECT FOLDERS plan USES lw_fft_problem)
lw_add_layer(lw_fft_emit OBJECT FOLDERS emit SOURCES ${CMAKE_CURRENT_BINARY_DIR}/kernels.c USES lw_fft_plan)
lw_add_layer(lw_fft_engine OBJECT USES lw_fft_emit)
set(parts lw_fft_engine lw_fft_emit lw_fft_plan lw_fft_problem)

# Whoever links lw_fft also brings OpenCL: libOpenCL, or lw_client in the command, which starts without it.
add_library(lw_fft STATIC)
target_link_libraries(lw_fft PUBLIC ${parts})

add_library(lanework-fft SHARED)
target_link_libraries(lanework-fft PRIVATE ${parts} PUBLIC OpenCL)
set_target_properties(lanework-fft PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

lw_add_layer(lw_fft_files STATIC FOLDERS files USES lw_fft lw_client)

lw_add_layer(lw_clfft SHARED FOLDERS clfft USES lw_fft OpenCL)
target_link_options(lw_clfft PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/clfft/exports.map)
set_target_properties(lw_clfft PROPERTIES
    OUTPUT_NAME clFFT SOVERSION 2 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/clfft)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
    pkg_check_modules(open_mpi QUIET IMPORTED_TARGET GLOBAL ompi-c)
endif()
if(open_mpi_FOUND)
    add_library(lanework-fft-mpi SHARED mpi/slabs.c)
    target_link_libraries(lanework-fft-mpi PRIVATE lw_base PUBLIC lanework-fft PkgConfig::open_mpi)
    set_target_properties(lanework-fft-mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
endif()
