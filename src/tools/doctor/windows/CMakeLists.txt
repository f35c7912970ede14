# lanework-doctor.exe. This is a project of its own, for it needs another compiler; `make windows` builds it twice.
cmake_minimum_required(VERSION 3.25)
project(LaneworkDoctor LANGUAGES C RC)

cmake_path(SET root NORMALIZE ${PROJECT_SOURCE_DIR}/../../../..)
file(STRINGS ${root}/CMakeLists.txt declaration REGEX "^project")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${declaration}")

# OpenCL's headers suit every system, but the rest of the host's folder does not.
find_path(OPENCL_HEADERS CL/cl_icd.h PATHS /usr/include /usr/local/include REQUIRED)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/headers)
file(CREATE_LINK ${OPENCL_HEADERS}/CL ${PROJECT_BINARY_DIR}/headers/CL SYMBOLIC)

set(CMAKE_C_STANDARD 11)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Os;-Wall;-Wextra;-Werror>")
add_compile_definitions(_GNU_SOURCE _WIN32_WINNT=0x0601 WIN32_LEAN_AND_MEAN CL_TARGET_OPENCL_VERSION=300)
add_link_options(-static -s -Wl,--no-insert-timestamp)
include_directories(${root}/src)
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/headers)

file(GLOB sources CONFIGURE_DEPENDS *.c *.rc ${root}/src/tools/doctor/*.c ${root}/src/base/os/windows/*.c)
foreach(name escape json status text utf8)
    list(APPEND sources ${root}/src/base/${name}.c)
endforeach()
add_executable(lanework-doctor ${sources})
target_compile_definitions(lanework-doctor PRIVATE $<$<COMPILE_LANGUAGE:C>:LW_VERSION="${version}">)
target_link_options(lanework-doctor PRIVATE -municode)
target_link_libraries(lanework-doctor PRIVATE setupapi)

add_subdirectory(${root}/tests/tools/doctor/windows tests EXCLUDE_FROM_ALL)
