lw_add_c_test(fft_interface SOURCES interface.c LIBRARIES lanework-fft LABELS sanitize threads)
lw_add_pytest(fft_commands test_commands.py)
lw_add_pytest(fft_spectra test_spectra.py)

find_path(clfft_headers clFFT.h)
if(clfft_headers)
    lw_add_c_test(fft_clfft SOURCES clfft.c LIBRARIES lw_clfft LABELS sanitize)
endif()

find_path(fftw_headers fftw3.h)
if(NOT fftw_headers)
    return()
endif()
add_library(fft_verify STATIC reference.c verify.c)
target_link_libraries(fft_verify PUBLIC lw_fft lw_test_support fftw3f fftw3 fftw3l)
lw_add_c_test(fft_accuracy SOURCES accuracy.c LIBRARIES fft_verify LABELS sanitize)

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
add_executable(fft_sweep sweep.c)
target_link_libraries(fft_sweep PRIVATE fft_verify)

find_program(mpirun mpirun)
if(TARGET lanework-fft-mpi AND mpirun)
    add_executable(test_fft_mpi mpi.c)
    target_link_libraries(test_fft_mpi PRIVATE fft_verify lanework-fft-mpi)
    lw_add_test(fft_mpi COMMAND ${mpirun} --allow-run-as-root --oversubscribe --bind-to none --mca btl self,vader
                                --mca plm isolated --mca mpi_yield_when_idle 1 -n 4 $<TARGET_FILE:test_fft_mpi>)
endif()
