# The headers here are for every system. The folder that is named after the target system implements them.
find_package(Threads REQUIRED)
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
file(GLOB sources CONFIGURE_DEPENDS ${system}/*.c)
lw_add_layer(lw_os STATIC SOURCES ${sources} USES Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(lw_os PUBLIC LW_SYSTEM_ASSEMBLY="${CMAKE_CURRENT_SOURCE_DIR}/${system}/assembly.h")

# That folder's own headers. Portable layers do not see them.
add_library(lw_os_native INTERFACE)
lw_offer_headers(lw_os_native ${system})
target_link_libraries(lw_os PRIVATE lw_os_native)

# A program that links this has it in place of the C library's malloc.
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/${system}/heap)
    lw_add_layer(lw_brief_heap OBJECT FOLDERS ${system}/heap USES lw_os)
endif()
