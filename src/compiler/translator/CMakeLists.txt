# The translator is of an older LLVM than the compiler, so it is a program of its own.
find_program(LW_TRANSLATOR_LLVM_CONFIG llvm-config-15 REQUIRED)
find_library(LW_TRANSLATOR_LIBRARY libLLVMSPIRVLib.so.15 REQUIRED)
set(LLVM_CONFIG ${LW_TRANSLATOR_LLVM_CONFIG})
ask_llvm(headers --includedir)
ask_llvm(folder --libdir)
ask_llvm(libraries --link-static --libs bitwriter codegen passes)

set(place ${PROJECT_BINARY_DIR}/lib/lanework)
set(detached ${place}/liblanework-spirv.so)
add_custom_command(
    OUTPUT ${detached}
    COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/detach.py ${LW_TRANSLATOR_LIBRARY} ${detached}
    DEPENDS detach.py ${LW_TRANSLATOR_LIBRARY}
    VERBATIM)

add_executable(lanework-spirv main.cpp ${detached})
set_target_properties(lanework-spirv PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${place} LINK_DEPENDS ${detached} INSTALL_RPATH $ORIGIN)
target_include_directories(lanework-spirv SYSTEM PRIVATE ${headers})
target_compile_options(lanework-spirv PRIVATE -O1 -g0 -fno-sanitize=all)
target_link_directories(lanework-spirv PRIVATE ${folder} ${place})
target_link_libraries(lanework-spirv PRIVATE -llanework-spirv ${libraries} -l:libz.a -l:libtinfo.a m)
target_link_options(lanework-spirv PRIVATE ${link_options} -fno-sanitize=all)
