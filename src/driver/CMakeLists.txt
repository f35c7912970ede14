lw_add_layer(lw_runtime OBJECT FOLDERS runtime USES lw_abi)
# A driver defines the deprecated and the provisional functions too.
set(versions 1_0 1_1 1_2 2_0 2_1 2_2)
list(TRANSFORM versions REPLACE .+ CL_USE_DEPRECATED_OPENCL_\\0_APIS)
target_compile_definitions(lw_runtime PUBLIC CL_ENABLE_BETA_EXTENSIONS ${versions})
lw_add_layer(lw_checker OBJECT FOLDERS cpu/check USES lw_runtime)
lw_add_layer(lw_cpu_device OBJECT FOLDERS cpu cpu/${LW_PROCESSOR} USES lw_checker)
lw_add_layer(lw_cuda_device OBJECT FOLDERS cuda USES lw_runtime)
lw_add_layer(lw_api OBJECT FOLDERS api USES lw_runtime)

# The driver stays loaded once opened, since its threads may still be parked in it.
lw_add_layer(lw_driver SHARED USES lw_api lw_runtime lw_checker lw_cpu_device lw_cuda_device)
set_target_properties(lw_driver PROPERTIES OUTPUT_NAME lanework VERSION ${PROJECT_VERSION} SOVERSION 0)
target_link_options(lw_driver PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--no-undefined LINKER:--as-needed)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/lanework.icd CONTENT "$<TARGET_LINKER_FILE:lw_driver>\n")
