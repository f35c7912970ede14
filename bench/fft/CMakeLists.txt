# Built on request only: it needs libfftw3-dev, libclfft-dev and libvkfft-dev.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(fft_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(fft_bench PRIVATE lw_fft OpenCL clFFT fftw3f_threads fftw3f fftw3_threads fftw3 ${CMAKE_DL_LIBS})
set_target_properties(fft_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
set_source_files_properties(vkfft.c PROPERTIES COMPILE_OPTIONS "-O0;-g0")
