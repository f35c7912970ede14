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
lw_add_layer(lw_shims OBJECT FOLDERS shims SOURCES ${shims})
target_include_directories(lw_shims SYSTEM PUBLIC ${llvm_headers})
# The shims are glue, and debugging information for Clang's headers doubles the time that they take to compile.
target_compile_options(lw_shims PRIVATE -O1 -g0 -fno-rtti -fno-exceptions -fno-sanitize=all)

# compiler_layer(FOLDER USED_FOLDER...)
function(compiler_layer folder)
    set(names ${folder} ${ARGN})
    list(TRANSFORM names REPLACE / _)
    list(TRANSFORM names PREPEND lw_compiler_)
    list(POP_FRONT names own)
    lw_add_layer(${own} OBJECT FOLDERS ${folder} USES ${names})
    set(layers ${layers} ${own} PARENT_SCOPE)
endfunction()

compiler_layer(ir)
compiler_layer(front ir)
compiler_layer(builtins ir)
compiler_layer(spirv front builtins)
compiler_layer(program spirv)
compiler_layer(analysis ir)
compiler_layer(passes analysis)
compiler_layer(cpu/state passes builtins)
compiler_layer(cpu/${LW_PROCESSOR} cpu/state)
compiler_layer(cpu/check cpu/state)
compiler_layer(cpu/vectorize cpu/state)
compiler_layer(cpu/passes cpu/vectorize)
compiler_layer(cpu cpu/passes cpu/check)
compiler_layer(ptx passes builtins)
target_link_libraries(lw_compiler_ir PUBLIC lw_shims lw_abi)
target_link_libraries(lw_compiler_builtins PUBLIC lw_builtins)

lw_add_layer(lanework-compile EXECUTABLE USES lw_brief_heap lw_shims ${layers})
set_target_properties(lanework-compile PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/lanework)
set(base_header ${llvm_folder}/clang/22/include/opencl-c-base.h)
set(declarations ${PROJECT_SOURCE_DIR}/src/compiler/library/declarations.h)
set_source_files_properties(front/files.c PROPERTIES
    COMPILE_DEFINITIONS "LW_BASE_HEADER_PATH=\"${base_header}\";LW_DECLARATIONS_PATH=\"${declarations}\""
    OBJECT_DEPENDS "${base_header};${declarations}")

# Static and at a fixed address, it starts in 2 ms; on the shared libraries, in 21. Its segments are aligned for huge
# pages, and where it gets none, its constructors at least lie together.
target_link_directories(lanework-compile PRIVATE ${llvm_folder})
target_link_libraries(lanework-compile PRIVATE ${clang_libraries} ${llvm_libraries}
                      -lSPIRV-Tools -lPolly -lPollyISL -l:libz.a -l:libzstd.a m)
set(link_options -no-pie -static-libstdc++ -static-libgcc -B${llvm_programs} -fuse-ld=lld -Wl,--gc-sections
    -Wl,--as-needed)
target_link_options(lanework-compile PRIVATE ${link_options} -Wl,-z,max-page-size=0x200000
                    -Wl,-z,keep-text-section-prefix)

add_subdirectory(translator)
add_dependencies(lanework-compile lanework-spirv)
