# Links everything against the glibc 2.28 and libstdc++ that make-wheel has put in LW_OLD_GLIBC.
set(sysroot ${LW_OLD_GLIBC}/x86_64-conda-linux-gnu/sysroot)
file(GLOB gcc_libraries ${LW_OLD_GLIBC}/lib/gcc/x86_64-conda-linux-gnu/*)
add_link_options(--sysroot=${sysroot} -B${sysroot}/usr/lib64 -B${gcc_libraries} -L${sysroot}/usr/lib64
                 -L${sysroot}/lib64 -L${gcc_libraries})
add_library(lw_old_glibc STATIC ${CMAKE_CURRENT_LIST_DIR}/old_glibc.c ${CMAKE_CURRENT_LIST_DIR}/single_threaded.c)
link_libraries(lw_old_glibc -Wl,--push-state,--no-as-needed -lpthread -ldl -Wl,--pop-state)
