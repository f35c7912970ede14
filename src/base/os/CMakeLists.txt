# The headers here are for every system. The folder that is named after the target system implements them.
find_package(Threads REQUIRED)
string(TOLOWER ${CMAKE_SYSTEM_NAME} system)
lw_add_layer(lw_os STATIC FOLDERS . ${system} USES Threads::Threads ${CMAKE_DL_LIBS})
