# Each .cl file below this folder becomes one module of target-neutral bitcode. The library lw_builtins holds them all,
# with the index that library.h describes.
find_program(LW_BUILTINS_CLANG clang-22 REQUIRED)
find_program(LW_BUILTINS_NM llvm-nm-22 REQUIRED)

# The two passes are off because they make what no target or vectorizer expects: calls of libc, and vector reductions.
set(flags
    -target spir64 -cl-std=CL3.0 -O2 -cl-fp32-correctly-rounded-divide-sqrt -fno-strict-aliasing
    -fno-ident -fomit-frame-pointer -mllvm -disable-loop-idiom-all -mllvm -disable-vector-combine
    -Wall -Wextra -Wno-unused-parameter -Werror -I${PROJECT_SOURCE_DIR}/src -include compiler/library/prelude.h)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cl)
foreach(source IN LISTS sources)
    string(REGEX REPLACE "\\.cl$" ".bc" module ${CMAKE_CURRENT_BINARY_DIR}/${source})
    cmake_path(GET module PARENT_PATH folder)
    file(MAKE_DIRECTORY ${folder})
    add_custom_command(
        OUTPUT ${module}
        COMMAND ${LW_BUILTINS_CLANG} ${flags} -MD -MF ${module}.d -emit-llvm -c ${CMAKE_CURRENT_SOURCE_DIR}/${source}
                -o ${module}
        DEPENDS ${source}
        DEPFILE ${module}.d
        COMMENT "Compiling built-ins ${source}"
        VERBATIM)
    list(APPEND modules ${module})
endforeach()

add_custom_command(
    OUTPUT library.c
    COMMAND ${CMAKE_COMMAND} -DNM=${LW_BUILTINS_NM} "-DMODULES=${modules}" -DOUTPUT=library.c
            -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
    DEPENDS ${modules} embed.cmake
    COMMENT "Indexing the built-ins"
    VERBATIM)
add_library(lw_builtins STATIC library.c)
lw_offer_headers(lw_builtins .)
target_link_libraries(lw_builtins PRIVATE lw_os)
