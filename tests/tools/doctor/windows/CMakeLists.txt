# What the Wine tests install, built with lanework-doctor.exe's compiler.
set(CMAKE_SHARED_LIBRARY_PREFIX "")
add_library(OpenCL SHARED mock_loader.c)
add_library(old_loader SHARED mock_loader.c)
target_compile_definitions(old_loader PRIVATE IS_OLD)
target_link_options(OpenCL PRIVATE -Wl,--kill-at)
target_link_options(old_loader PRIVATE -Wl,--kill-at)

add_library(driver SHARED ../mock_driver.c)
target_link_options(driver PRIVATE -Wl,--kill-at)

add_executable(program program.c)
target_link_libraries(program PRIVATE OpenCL)
add_executable(double_click double_click.c)

add_custom_target(mocks DEPENDS OpenCL old_loader driver program double_click)
