find_program(LLVM_CONFIG llvm-config-22 REQUIRED)
function(ask_llvm result)
    execute_process(COMMAND ${LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer COMMAND_ERROR_IS_FATAL ANY)
    separate_arguments(answer UNIX_COMMAND "${answer}")
    set(${result} ${answer} PARENT_SCOPE)
endfunction()
ask_llvm(llvm_headers --includedir)
ask_llvm(llvm_folder --libdir)
ask_llvm(llvm_programs --bindir)
ask_llvm(llvm_libraries --link-static --libs all)

set(clang_libraries CodeGen Frontend Driver Options Parse Serialization Sema APINotes Analysis AnalysisLifetimeSafety
    ASTMatchers Edit AST Lex Basic Support)
list(TRANSFORM clang_libraries PREPEND -lclang)

add_subdirectory(library)

file(GLOB shims CONFIGURE_DEPENDS shims/*.cpp)
add_library(lw_shims OBJECT ${shims})
target_include_directories(lw_shims SYSTEM PRIVATE ${llvm_headers})
# The shims are glue, and debugging information for Clang's headers doubles the time that they take to compile.
target_compile_options(lw_shims PRIVATE -O1 -g0 -fno-rtti -fno-exceptions -fno-sanitize=all)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(lanework-compile ${sources})
set_target_properties(lanework-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanework)
target_include_directories(lanework-compile SYSTEM PRIVATE ${llvm_headers})
target_include_directories(lanework-compile PRIVATE ..)
set(base_header ${llvm_folder}/clang/22/include/opencl-c-base.h)
set(declarations ${PROJECT_SOURCE_DIR}/src/compiler/library/declarations.h)
set_source_files_properties(front/files.c PROPERTIES
    COMPILE_DEFINITIONS "LW_BASE_HEADER_PATH=\"${base_header}\";LW_DECLARATIONS_PATH=\"${declarations}\""
    OBJECT_DEPENDS "${base_header};${declarations}")

# Static and at a fixed address, it starts in 3 ms; on the shared libraries, in 21.
target_link_directories(lanework-compile PRIVATE ${llvm_folder})
target_link_libraries(lanework-compile PRIVATE lw_shims lw_abi $<TARGET_NAME_IF_EXISTS:lw_builtins> ${clang_libraries}
                      ${llvm_libraries} -lSPIRV-Tools -lPolly -lPollyISL -l:libz.a -l:libzstd.a m)
target_link_options(lanework-compile PRIVATE -no-pie -static-libstdc++ -static-libgcc -B${llvm_programs} -fuse-ld=lld
                    -Wl,--gc-sections -Wl,--as-needed)
