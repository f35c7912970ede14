# A program that links the mock finds it loaded when the driver asks for libcuda.so.1.
add_library(lw_mock_cuda SHARED mock.c)
set_target_properties(lw_mock_cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(lw_mock_cuda PRIVATE pthread)

# The same tests run on the mock, and on a real GPU where there is one. A fault ends the card's use, so it is last.
set(either fixture.c addresses.c host.c large_copies.c memory.c pointers.c queues.c shared.c unified.c)
lw_add_c_test(cuda_mock SOURCES ${either} mocked_loading.c mocked_memory.c mocked_textures.c mocked.c fault.c
    LIBRARIES lw_mock_cuda lw_api_fixture LABELS sanitize threads)
lw_add_c_test(cuda_gpu SOURCES ${either} real.c fault.c LIBRARIES lw_api_fixture)
lw_add_c_test(cuda_broken_driver SOURCES broken_driver.c LIBRARIES lw_mock_cuda lw_api_fixture LABELS sanitize)
lw_add_c_test(cuda_checked SOURCES fixture.c checked.c LIBRARIES lw_mock_cuda lw_api_fixture)
lw_add_c_test(cuda_as_gpu SOURCES as_gpu.c LIBRARIES lw_mock_cuda lw_api_fixture)

# Here it matters who loads libcuda, so the mock is found on the path.
lw_add_c_test(cuda_gpu_endings SOURCES fixture.c endings.c LIBRARIES lw_api_fixture)
add_dependencies(test_cuda_gpu_endings lw_mock_cuda)
lw_add_test(cuda_mock_endings COMMAND env LD_LIBRARY_PATH=${CMAKE_CURRENT_BINARY_DIR} $<TARGET_FILE:test_cuda_gpu_endings>)

# The same mock, without the function that CUDA 11.8 added.
add_library(lw_mock_old_cuda SHARED mock.c)
target_compile_definitions(lw_mock_old_cuda PRIVATE MOCK_IS_OLD)
set_target_properties(lw_mock_old_cuda PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/old)
target_link_libraries(lw_mock_old_cuda PRIVATE pthread)
lw_add_c_test(cuda_old_driver SOURCES old_driver.c LIBRARIES lw_mock_old_cuda lw_api_fixture)
