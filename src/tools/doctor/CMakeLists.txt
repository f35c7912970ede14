# The rules for every system call what system.h declares, and do not see the headers in linux/.
lw_add_layer(lw_doctor_rules OBJECT USES lw_base)
lw_add_layer(lw_doctor STATIC FOLDERS linux USES lw_doctor_rules)
target_link_libraries(lw_doctor PRIVATE lw_os_native)
