cmake_minimum_required(VERSION 3.25)
project(Lanework VERSION 0.1.0 LANGUAGES C CXX)

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Werror)
add_compile_definitions(_GNU_SOURCE CL_TARGET_OPENCL_VERSION=300 LW_VERSION="${PROJECT_VERSION}")
include_directories(include)

set(LW_SANITIZERS "" CACHE STRING "What to pass to -fsanitize=, such as address,undefined")
if(LW_SANITIZERS)
    add_compile_options(-O1 -g -fsanitize=${LW_SANITIZERS} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LW_SANITIZERS})
endif()

# The folders of this name hold all that knows the processor.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    set(LW_PROCESSOR x86)
else()
    message(FATAL_ERROR "Lanework has no port to ${CMAKE_SYSTEM_PROCESSOR}")
endif()

if(LW_OLD_GLIBC)
    include(packaging/wheel/old_glibc.cmake)
endif()

enable_testing()
add_subdirectory(src)
add_subdirectory(packaging)
if(NOT SKBUILD) # which makes a wheel
    add_subdirectory(examples)
    add_subdirectory(bench)
    add_subdirectory(tests)
endif()
